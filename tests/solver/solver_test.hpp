/// One test body for every back end and scalar type.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <tuple>

#include "sunder/sunder.hpp"
#include "support/arrays.hpp"
#include "support/failure.hpp"
#include "support/reference.hpp"

/// Defines the tests `Solver.name/cpu_float` to `Solver.name/cuda_complex_double`. The body sees
/// `Scalar`, its `field`, and `options` that name the device.
#define SOLVER_TEST(name)                                                                         \
  template <class Scalar>                                                                         \
  void name(Options options, Field field);                                                        \
  TEST_P(Solver, name) {                                                                          \
    const Field field = std::get<Field>(GetParam());                                              \
    const auto real = field.single ? name<float> : name<double>;                                  \
    const auto complex = field.single ? name<std::complex<float>> : name<std::complex<double>>;   \
    (field.complex ? complex : real)({.kind = Kind::spd, .device = std::get<Device>(GetParam())}, \
                                     field);                                                      \
  }                                                                                               \
  template <class Scalar>                                                                         \
  void name([[maybe_unused]] Options options, [[maybe_unused]] Field field)

namespace sunder::test {

class Solver : public testing::TestWithParam<std::tuple<Device, Field>> {
 protected:
  void SetUp() override;
};

/// A backward error that a stable solve stays below. In double precision it is below 1e-14.
inline double stable(Field field) { return 30 * field.epsilon(); }
/// A forward error that a stable solve of a `dominant` matrix stays below.
inline double close(Field field) { return 200 * field.epsilon(); }

template <class Scalar>
Factor<Scalar> factor_of(const Matrix& matrix, const Options& options) {
  return factor(Sparse<Scalar>(matrix).view(), options);
}

/// What `call(input, output)` writes for this input.
template <class Scalar, class Call>
Dense result_of(const Dense& input, const Call& call) {
  Array<Scalar> in(input);
  Array<Scalar> out(input.rows, input.columns);
  call(in.view(), out.view());
  return out.dense();
}

template <class Scalar>
Dense solved(const Factor<Scalar>& f, const Dense& b) {
  return result_of<Scalar>(b, [&](auto in, auto out) { f.solve(in, out); });
}

template <class Scalar>
Dense sampled(const Factor<Scalar>& f, const Dense& z) {
  return result_of<Scalar>(z, [&](auto in, auto out) { f.sample(in, out); });
}

template <class Scalar>
std::vector<std::int64_t> order_of(const Factor<Scalar>& f) {
  std::vector<std::int64_t> order(f.report().n);
  f.row_order(order);
  return order;
}

template <class Scalar>
Dense diagonal_of(const Factor<Scalar>& f) {
  Array<Scalar> pivots(static_cast<int>(f.report().n), 1);
  f.diagonal(pivots.elements);
  return pivots.dense();
}

/// The backward error of a solve with random columns.
template <class Scalar>
double backward_error(const Factor<Scalar>& f, const Matrix& matrix, int columns = 1) {
  const Dense b = random_dense(matrix.n, columns, field_of<Scalar>);
  return errors_of(matrix, b, solved(f, b)).backward;
}

}  // namespace sunder::test
