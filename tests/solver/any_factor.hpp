/// A `Factor` of whichever scalar type a field names, with dense matrices in and out. A test that
/// uses it is compiled once for all four types.
#pragma once

#include <memory>

#include "solver/solver_test.hpp"
#include "support/square.hpp"

/// As `SOLVER_TEST`, without `Scalar`, and with the default kind.
#define KIND_TEST(name)                                                          \
  void name(Options options, Field field);                                       \
  TEST_P(Solver, name) {                                                         \
    name({.device = std::get<Device>(GetParam())}, std::get<Field>(GetParam())); \
  }                                                                              \
  void name([[maybe_unused]] Options options, [[maybe_unused]] Field field)

namespace sunder::test {

class AnyFactor {
 public:
  virtual ~AnyFactor() = default;

  /// `a` has no entry outside the pattern that was analyzed.
  virtual void refactor(const Dense& a, double shift = 0) = 0;
  /// Keeps its report in `last`.
  virtual Dense solve(const Dense& b, Trans trans = Trans::N,
                      Layout layout = Layout::column_major) = 0;
  [[nodiscard]] virtual Dense solve(Part part, const Dense& b, Trans trans = Trans::N) const = 0;
  [[nodiscard]] virtual Dense sample(const Dense& z) const = 0;
  /// Fails the test unless the rows rise, and both forms of `Factor::matrix` agree.
  [[nodiscard]] virtual Dense matrix(Part part) const = 0;
  [[nodiscard]] virtual Dense diagonal() const = 0;
  [[nodiscard]] virtual Dense null_space(int columns) const = 0;
  [[nodiscard]] virtual std::vector<std::int64_t> order(bool of_columns) const = 0;
  [[nodiscard]] virtual double logdet() const = 0;
  [[nodiscard]] virtual SignedLogdet slogdet() const = 0;
  [[nodiscard]] virtual double condition() const = 0;
  [[nodiscard]] virtual std::vector<double> error_bound(const Dense& b, const Dense& x,
                                                        Trans trans) const = 0;
  [[nodiscard]] virtual const Report& report() const = 0;
  [[nodiscard]] virtual Dense inverse_diagonal() const = 0;
  /// The stored entries, each with its element of the selected inverse as its value.
  [[nodiscard]] virtual std::vector<Entry> selected_inverse() const = 0;
  virtual void update(const Dense& w) = 0;
  virtual void downdate(const Dense& w) = 0;
  [[nodiscard]] virtual std::string saved() const = 0;
  /// What `saved` gives, loaded.
  [[nodiscard]] virtual std::unique_ptr<AnyFactor> reloaded(
      Device device, std::int64_t memory_limit = 0) const = 0;

  SolveReport last;
};

using Held = std::unique_ptr<AnyFactor>;

/// Stores exactly these entries. Without `with_values`, the analysis sees only their pattern.
Held factor_entries(int n, const std::vector<Entry>& entries, const Options& options, Field field,
                    bool with_values = true);
/// Stores the entries of `options.triangle` that are not zero.
Held factor_dense(const Dense& a, const Options& options, Field field);

/// Calls `use` with a zero of the field's scalar type.
template <class Use>
auto with_scalar(Field field, const Use& use) {
  if (!field.complex) return field.single ? use(float{}) : use(double{});
  return field.single ? use(std::complex<float>{}) : use(std::complex<double>{});
}

/// Symmetric, Hermitian and general matrices, and options under which their pivots are delayed.
std::vector<Dense> with_weak_diagonals(Field field);
Options delaying(Options options);
/// A factor on the small fronts of the CPU's analysis whatever its device.
Held factor_on_small_fronts(const Dense& a, const Options& options, Field field);

/// A, Aᵀ or Aᴴ.
Dense under(Trans trans, const Dense& a);

/// Whether solves with A, Aᵀ and Aᴴ are stable, normwise and componentwise, in this field.
testing::AssertionResult solves(AnyFactor& f, const Dense& a, Field field, int columns = 2);

inline Options with(Options options, Kind kind) {
  options.kind = kind;
  return options;
}
/// Owners that all share the one device of `options`.
inline Options among(int owners, Options options) {
  options.device.others.assign(owners - 1, options.device.index);
  return options;
}
/// The kind of an indefinite matrix that equals its adjoint.
inline Kind self_adjoint(Field field) { return field.complex ? Kind::hermitian : Kind::symmetric; }
inline const char* self_adjoint_name(Field field) {
  return field.complex ? "hermitian" : "symmetric";
}

}  // namespace sunder::test
