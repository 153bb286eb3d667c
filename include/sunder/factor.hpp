/// A numeric factorization A[row_order][:, column_order] = LLᴴ, LDLᵀ, LDLᴴ or LU, and all that it
/// can give. The factors are those of the caller's matrix, with any scaling folded in.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sunder/analysis.hpp"
#include "sunder/export.hpp"

namespace sunder {

namespace engine {
template <class Scalar>
class Chosen;
}

/// Solve with the matrix, its transpose or its conjugate transpose.
enum class Trans { N, T, H };

struct SolveOptions {
  Trans trans = Trans::N;
  /// Fill in the errors of the report, at the price of a product with A and a wait for the stream.
  /// A solve that is refined or has a tolerance fills them in anyway.
  bool measure_errors = false;
  Stream stream = {};
};

struct SignedLogdet {
  std::complex<double> sign;
  double logdet;
};

/// L has a unit diagonal, except in Cholesky's factor. D is the identity for Cholesky and LU, and U
/// is Lᴴ or Lᵀ for the symmetric kinds.
enum class Part { L, D, U };

/// Compressed columns with rising rows, counted from 0.
template <ScalarType Scalar>
struct CscMatrix {
  std::vector<std::int64_t> column_starts;
  std::vector<std::int32_t> row_indices;
  std::vector<Scalar> values;
};

/// The same in the caller's arrays, which may be on the device.
template <ScalarType Scalar>
struct CscOutput {
  ArrayView<std::int64_t> column_starts;
  ArrayView<std::int32_t> row_indices;
  ArrayView<Scalar> values;
};

/// The const members may run at once, from any threads and on any streams; the others may not run
/// beside another call. Work on the GPU is ordered on the stream given.
///
/// Any array may be in host or device memory, whichever device the factor is on. An output is
/// either the very same view as the input, or does not overlap it.
template <ScalarType Scalar>
class SUNDER_API Factor {
 public:
  using Real = RealOf<Scalar>;
  using Input = DenseView<const Scalar>;
  using Output = DenseView<Scalar>;

  /// Factors A + shift·I. `values` are laid out as the entries of the pattern that was analyzed.
  Factor(const Analysis& analysis, ArrayView<const Scalar> values, Real shift = 0,
         Stream stream = {});
  Factor(Factor&&) noexcept;
  Factor& operator=(Factor&&) noexcept;
  ~Factor();

  /// Factors new values on the same pattern. It allocates only for a kind that it has not run, for
  /// more delayed pivots than ever before, or if it spills to the host. If it fails, the calls that
  /// need the factor are refused until a later one succeeds.
  void refactor(ArrayView<const Scalar> values, Real shift = 0, Stream stream = {});

  /// Waits for `stream`, then throws the first failure that `Check::deferred` held back.
  void check(Stream stream = {});

  SolveReport solve(Input b, Output x, const SolveOptions& options = {}) const;

  /// Solves with one factor alone. Both `b` and `x` are in pivot order. See `Part`.
  void solve_L(Input b, Output x, Trans trans = Trans::N, Stream stream = {}) const;
  void solve_D(Input b, Output x, Stream stream = {}) const;
  void solve_U(Input b, Output x, Trans trans = Trans::N, Stream stream = {}) const;

  /// x = PᵀL⁻ᴴz, whose covariance is A⁻¹ when z is white noise. Cholesky only.
  void sample(Input z, Output x, Stream stream = {}) const;

  /// log det A, which is refused unless the determinant is positive or zero. This form returns it
  /// to the host, and so waits for `stream`.
  [[nodiscard]] double logdet(Stream stream = {}) const;
  /// This form writes it to an array of one element, which may be on the device.
  void logdet(ArrayView<double> out, Stream stream = {}) const;
  [[nodiscard]] SignedLogdet slogdet(Stream stream = {}) const;

  /// The n pivots in their order: Lᵢᵢ², Dᵢᵢ or Uᵢᵢ. Refused if D has a 2×2 block.
  void diagonal(ArrayView<Scalar> out, Stream stream = {}) const;

  /// The row and the column of A, counted from 0, that each of the n pivots stands in.
  void row_order(ArrayView<std::int64_t> out, Stream stream = {}) const;
  void column_order(ArrayView<std::int64_t> out, Stream stream = {}) const;

  /// One factor without its zeros, in pivot order. `entries` is the length of its `values`.
  [[nodiscard]] CscMatrix<Scalar> matrix(Part part, Stream stream = {}) const;
  void matrix(Part part, const CscOutput<Scalar>& out, Stream stream = {}) const;
  [[nodiscard]] std::int64_t entries(Part part, Stream stream = {}) const;

  /// An estimate of ‖A‖₁‖A⁻¹‖₁ from below, at the price of a few solves.
  [[nodiscard]] double condition(Stream stream = {}) const;
  /// For each column, an estimated bound on ‖x − A⁻¹b‖∞ / ‖x‖∞.
  [[nodiscard]] std::vector<double> error_bound(Input b, Input x, Trans trans = Trans::N,
                                                Stream stream = {}) const;
  /// Writes n − rank independent columns z with Az = 0. See `Options::allow_singular`.
  void null_space(Output out, Stream stream = {}) const;

  /// The diagonal of A⁻¹. This call and the next five always wait for `stream`.
  void inverse_diagonal(ArrayView<Scalar> out, Stream stream = {}) const;
  /// A⁻¹ on the pattern of Aᵀ: for the stored entry k at row i and column j, `out[k]` is (A⁻¹)ⱼᵢ,
  /// which is also the derivative of log det A by that value. Entries that are not read get 0.
  void selected_inverse(ArrayView<Scalar> out, Stream stream = {}) const;

  /// Makes a Cholesky factor that of A + WWᴴ or of A − WWᴴ, with the same order of pivots. W has n
  /// rows and any pattern. If the result would not be positive definite, the factor stays as it is.
  void update(const SparseView<Scalar>& w, Stream stream = {});
  void downdate(const SparseView<Scalar>& w, Stream stream = {});

  /// As `Analysis::save`, with the matrix and its factors too.
  void save(const std::filesystem::path& path, Stream stream = {}) const;
  void save(std::ostream& output, Stream stream = {}) const;

  /// Under `Check::deferred` the numeric fields are those of the last `check`.
  [[nodiscard]] const Report& report() const;
  [[nodiscard]] const Analysis& analysis() const;

 private:
  Factor(const Analysis& analysis, const std::function<void(engine::Chosen<Scalar>&)>& fill);
  engine::Chosen<Scalar>& chosen();

  friend struct engine::Inside;
  class State;
  std::unique_ptr<State> state_;
};

/// Analyzes and factors.
template <ScalarType Scalar>
Factor<Scalar> factor(const SparseView<Scalar>& matrix, const Options& options = {},
                      Stream stream = {}) {
  return Factor<Scalar>(analyze(matrix, options, stream),
                        {matrix.values, matrix.pattern.entries, matrix.pattern.memory}, 0, stream);
}

/// Analyzes for this one system, factors, solves AX = B, and measures the errors of X.
template <ScalarType Scalar>
SolveReport solve(const SparseView<Scalar>& matrix, typename Factor<Scalar>::Input b,
                  typename Factor<Scalar>::Output x, Options options = {}, Stream stream = {}) {
  options.reuse = Reuse::once;
  options.right_hand_sides = b.columns < 0 ? 0 : b.columns;
  return factor(matrix, options, stream).solve(b, x, {.measure_errors = true, .stream = stream});
}

}  // namespace sunder
