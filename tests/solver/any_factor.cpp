#include "solver/any_factor.hpp"

#include <algorithm>

namespace sunder::test {
namespace {

constexpr Storage coordinates{.format = Format::coo};

template <class Scalar>
class TypedFactor final : public AnyFactor {
 public:
  TypedFactor(int n, const std::vector<Entry>& entries, const Options& options, bool with_values)
      : n_(n),
        entries_(entries),
        stored_(n, entries, coordinates),
        f_(with_values ? analyze(stored_.view(), options) : analyze(stored_.pattern(), options),
           stored_.values) {}

  void refactor(const Dense& a, double shift) override {
    for (Entry& entry : entries_) entry.value = a(entry.row, entry.column);
    f_.refactor(Sparse<Scalar>(n_, entries_, coordinates).values,
                static_cast<RealOf<Scalar>>(shift));
  }

  Dense solve(const Dense& b, Trans trans, Layout layout) override {
    Array<Scalar> x(b, layout, 3);
    last = f_.solve(x.view(), x.view(), {.trans = trans});
    EXPECT_TRUE(x.padding_is_untouched());
    return x.dense();
  }

  [[nodiscard]] Dense solve(Part part, const Dense& b, Trans trans) const override {
    Array<Scalar> in(b);
    Array<Scalar> out(b.rows, b.columns, Layout::row_major);
    if (part == Part::L) f_.solve_L(in.view(), out.view(), trans);
    if (part == Part::D) f_.solve_D(in.view(), out.view());
    if (part == Part::U) f_.solve_U(in.view(), out.view(), trans);
    return out.dense();
  }

  [[nodiscard]] Dense sample(const Dense& z) const override { return sampled(f_, z); }

  [[nodiscard]] Dense matrix(Part part) const override {
    const CscMatrix<Scalar> own = f_.matrix(part);
    CscMatrix<Scalar> copy{std::vector<std::int64_t>(n_ + 1),
                           std::vector<std::int32_t>(f_.entries(part)),
                           std::vector<Scalar>(f_.entries(part))};
    f_.matrix(part, {copy.column_start, copy.rows, copy.values});
    EXPECT_TRUE(own.column_start == copy.column_start && own.rows == copy.rows &&
                own.values == copy.values);
    Dense dense(n_, n_);
    for (int j = 0; j < n_; ++j) {
      const auto rows = own.rows.begin();
      EXPECT_TRUE(std::is_sorted(rows + own.column_start[j], rows + own.column_start[j + 1]));
      for (auto k = own.column_start[j]; k < own.column_start[j + 1]; ++k) {
        dense(rows[k], j) += Complex(own.values[k]);
      }
    }
    return dense;
  }

  [[nodiscard]] Dense diagonal() const override { return diagonal_of(f_); }

  [[nodiscard]] Dense null_space(int columns) const override {
    Array<Scalar> z(n_, columns);
    f_.null_space(z.view());
    return z.dense();
  }

  [[nodiscard]] std::vector<std::int64_t> order(bool of_columns) const override {
    std::vector<std::int64_t> order = order_of(f_);
    if (of_columns) f_.column_order(order);
    return order;
  }

  [[nodiscard]] double logdet() const override { return f_.logdet(); }
  [[nodiscard]] SignedLogdet slogdet() const override { return f_.slogdet(); }
  [[nodiscard]] double condition() const override { return f_.condition(); }
  [[nodiscard]] std::vector<double> error_bound(const Dense& b, const Dense& x,
                                                Trans trans) const override {
    return f_.error_bound(Array<Scalar>(b).view(), Array<Scalar>(x).view(), trans);
  }
  [[nodiscard]] const Report& report() const override { return f_.report(); }

 private:
  int n_;
  std::vector<Entry> entries_;
  Sparse<Scalar> stored_;
  Factor<Scalar> f_;
};

}  // namespace

Held factor_entries(int n, const std::vector<Entry>& entries, const Options& options, Field field,
                    bool with_values) {
  const auto make = [&]<class Scalar>(Scalar) -> Held {
    return std::make_unique<TypedFactor<Scalar>>(n, entries, options, with_values);
  };
  if (!field.complex) return field.single ? make(float{}) : make(double{});
  return field.single ? make(std::complex<float>{}) : make(std::complex<double>{});
}

Held factor_dense(const Dense& a, const Options& options, Field field) {
  return factor_entries(a.rows, nonzeros(a, options.triangle), options, field);
}

Dense under(Trans trans, const Dense& a) {
  return trans == Trans::N ? a : trans == Trans::T ? transposed(a) : adjoint(a);
}

testing::AssertionResult solves(AnyFactor& f, const Dense& a, Field field, int columns) {
  for (const Trans trans : {Trans::N, Trans::T, Trans::H}) {
    const Dense op = under(trans, a);
    const Dense b = times(product(op, random_dense(a.rows, columns, field, 7)), 1, field);
    const Errors errors = errors_of(op, b, f.solve(b, trans));
    if (!(errors.backward <= stable(field) && errors.componentwise <= 10 * stable(field))) {
      return testing::AssertionFailure()
             << "trans " << static_cast<int>(trans) << ": backward error " << errors.backward
             << ", componentwise " << errors.componentwise;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace sunder::test
