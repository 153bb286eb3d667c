/// Solvers that stand where Eigen's `SimplicialLLT`, `SimplicialLDLT` and `SparseLU` stood.
///
/// As in Eigen, bad input and numerical failures show in `info()`; the result of a failed solve is
/// NaN. A missing resource throws, and so does a look at a factor that is not there.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sunder/sunder.hpp"

namespace sunder {

/// What the three solvers below share. Its const members may run at once.
template <class Matrix, Kind kind, int uplo>
class EigenFactor : public Eigen::SparseSolverBase<EigenFactor<Matrix, kind, uplo>> {
  static_assert(kind == Kind::general || uplo == Eigen::Lower || uplo == Eigen::Upper,
                "a symmetric solver reads Eigen::Lower or Eigen::Upper");

 public:
  using MatrixType = Matrix;
  using Scalar = typename Matrix::Scalar;
  using RealScalar = typename Matrix::RealScalar;
  using StorageIndex = typename Matrix::StorageIndex;
  using VectorType = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;
  enum { UpLo = uplo, ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };

  EigenFactor() = default;
  explicit EigenFactor(const Matrix& a) { compute(a); }

  /// The next analysis reads them.
  Options& options() { return options_; }
  void setPivotThreshold(RealScalar threshold) {
    options_.pivot_threshold = threshold;
    analysis_.reset();
  }
  /// A hint to `SparseLU` that Sunder does not need.
  void isSymmetric(bool /*symmetric*/) {}
  /// Later factorizations take offset + scale·aᵢᵢ for the diagonal.
  EigenFactor& setShift(RealScalar offset, RealScalar scale = 1) {
    offset_ = offset;
    scale_ = scale;
    return *this;
  }

  EigenFactor& compute(const Matrix& a) {
    analysis_.reset();
    return factorize(a);
  }
  EigenFactor& analyzePattern(const Matrix& a) {
    return phase(a, [&](const Matrix& compressed) { analyze(compressed); });
  }
  /// Analyzes first if the pattern is not the one that was analyzed.
  EigenFactor& factorize(const Matrix& a) {
    return phase(a, [&](const Matrix& compressed) {
      if (!analyzed(compressed)) analyze(compressed);
      const ArrayView<const Scalar> values(compressed.valuePtr(), compressed.nonZeros());
      if (factor_) {
        factor_->refactor(values, offset_);
      } else {
        factor_.emplace(*analysis_, values, offset_);
      }
      factored_ = true;
    });
  }

  /// The first failure since the last analysis or factorization began.
  [[nodiscard]] Eigen::ComputationInfo info() const {
    const std::lock_guard lock(mutex_);
    return info_;
  }
  [[nodiscard]] std::string lastErrorMessage() const {
    const std::lock_guard lock(mutex_);
    return message_;
  }
  [[nodiscard]] Eigen::Index rows() const { return size_; }
  [[nodiscard]] Eigen::Index cols() const { return size_; }

  /// The way to all that Eigen has no name for: the report, samples, the inertia.
  [[nodiscard]] const Factor<Scalar>& factor() const {
    if (!factored_)
      throw NumericalError("there is no factor: compute or factorize must succeed first");
    return *factor_;
  }

  [[nodiscard]] RealScalar logAbsDeterminant() const { return factor().slogdet().logdet; }
  [[nodiscard]] RealScalar absDeterminant() const { return std::exp(factor().slogdet().logdet); }
  [[nodiscard]] Scalar determinant() const { return signDeterminant() * absDeterminant(); }
  [[nodiscard]] Scalar signDeterminant() const {
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
      return Scalar(factor().slogdet().sign);
    } else {
      return factor().slogdet().sign.real();
    }
  }

  /// With P of the rows and Q of the columns, PAQ⁻¹ is LLᴴ, LDLᴴ or LU.
  [[nodiscard]] PermutationType rowsPermutation() const { return order(false).inverse(); }
  [[nodiscard]] PermutationType colsPermutation() const { return order(true).inverse(); }
  [[nodiscard]] PermutationType permutationP() const { return rowsPermutation(); }
  [[nodiscard]] PermutationType permutationPinv() const { return order(false); }
  /// Views of copies that last until the next analysis or factorization.
  [[nodiscard]] auto matrixL() const {
    return copy(Part::L).template triangularView<Eigen::Lower>();
  }
  [[nodiscard]] auto matrixU() const {
    return copy(Part::U).template triangularView<Eigen::Upper>();
  }
  /// The entries of those copies, diagonal included.
  [[nodiscard]] Eigen::Index nnzL() const { return copy(Part::L).nonZeros(); }
  [[nodiscard]] Eigen::Index nnzU() const { return copy(Part::U).nonZeros(); }
  /// Throws if D has a 2×2 block.
  [[nodiscard]] VectorType vectorD() const {
    VectorType d(size_);
    factor().diagonal({d.data(), size_});
    return d;
  }

  /// Solves with the transpose or the adjoint, for as long as its solver lives.
  class Transposed : public Eigen::SparseSolverBase<Transposed> {
   public:
    using Scalar = EigenFactor::Scalar;
    using StorageIndex = EigenFactor::StorageIndex;
    enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };

    Transposed(const EigenFactor& solver, Trans trans) : solver_(solver), trans_(trans) {
      this->m_isInitialized = true;
    }
    [[nodiscard]] Eigen::Index rows() const { return solver_.rows(); }
    [[nodiscard]] Eigen::Index cols() const { return solver_.cols(); }

    using Eigen::SparseSolverBase<Transposed>::_solve_impl;
    template <class B, class X>
    void _solve_impl(const Eigen::MatrixBase<B>& b, Eigen::MatrixBase<X>& x) const {
      x = solver_.solved(b, trans_);
    }

   private:
    const EigenFactor& solver_;
    Trans trans_;
  };
  [[nodiscard]] Transposed transpose() const { return {*this, Trans::T}; }
  [[nodiscard]] Transposed adjoint() const { return {*this, Trans::H}; }

  /// What Eigen's `solve` calls.
  using Eigen::SparseSolverBase<EigenFactor>::_solve_impl;
  template <class B, class X>
  void _solve_impl(const Eigen::MatrixBase<B>& b, Eigen::MatrixBase<X>& x) const {
    x = solved(b, Trans::N);
  }

 private:
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
  using Sparse = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex>;
  using StoredIndex = std::conditional_t<(sizeof(StorageIndex) > 4), std::int64_t, std::int32_t>;

  /// Runs `work`, and says whether it succeeded.
  template <class Work>
  bool attempt(const Work& work) const {
    const auto fail = [&](Eigen::ComputationInfo info, const Error& error) {
      const std::lock_guard lock(mutex_);
      if (info_ != Eigen::Success) return;
      info_ = info;
      message_ = error.what();
    };
    try {
      work();
      return true;
    } catch (const NumericalError& error) {
      fail(Eigen::NumericalIssue, error);
    } catch (const InputError& error) {
      fail(Eigen::InvalidInput, error);
    }
    return false;
  }

  /// Forgets the last results, and gives `work` the matrix compressed and with its diagonal scaled.
  template <class Work>
  EigenFactor& phase(const Matrix& a, const Work& work) {
    this->m_isInitialized = true;
    size_ = a.rows();
    factored_ = false;
    info_ = Eigen::Success;
    message_.clear();
    lower_.reset();
    upper_.reset();
    attempt([&] {
      if (a.isCompressed() && scale_ == 1) return work(a);
      Matrix changed = a;
      changed.makeCompressed();
      for (Eigen::Index line = 0; line < changed.outerSize(); ++line) {
        for (typename Matrix::InnerIterator entry(changed, line); entry; ++entry) {
          if (entry.row() == entry.col()) entry.valueRef() *= scale_;
        }
      }
      work(changed);
    });
    return *this;
  }

  [[nodiscard]] bool analyzed(const Matrix& a) const {
    const StorageIndex* starts = a.outerIndexPtr();
    return analysis_ && a.rows() == a.cols() &&
           std::equal(starts_.begin(), starts_.end(), starts, starts + a.outerSize() + 1) &&
           std::equal(indices_.begin(), indices_.end(), a.innerIndexPtr());
  }

  void analyze(const Matrix& a) {
    factor_.reset();
    analysis_.reset();
    starts_.assign(a.outerIndexPtr(), a.outerIndexPtr() + a.outerSize() + 1);
    indices_.assign(a.innerIndexPtr(), a.innerIndexPtr() + a.nonZeros());
    PatternView pattern{Format::csr,  a.rows(),       a.cols(),
                        a.nonZeros(), starts_.data(), indices_.data()};
    if (!Matrix::IsRowMajor) {
      pattern.format = Format::csc;
      std::swap(pattern.row_indices, pattern.column_indices);
    }
    // Values guide the matching, but Eigen lets them be anything at this stage.
    if (a.coeffs().allFinite()) {
      analysis_.emplace(SparseView<Scalar>{pattern, a.valuePtr()}, options_);
    } else {
      analysis_.emplace(pattern, options_);
    }
  }

  [[nodiscard]] Dense solved(Dense x, Trans trans) const {
    const DenseView<Scalar> view{x.data(), x.rows(), x.cols()};
    if (!attempt([&] { factor().solve(view, view, {.trans = trans}); })) {
      x.setConstant(size_, x.cols(), std::numeric_limits<RealScalar>::quiet_NaN());
    }
    return x;
  }

  [[nodiscard]] PermutationType order(bool of_columns) const {
    Eigen::Matrix<std::int64_t, Eigen::Dynamic, 1> found(size_);
    const ArrayView<std::int64_t> out(found.data(), size_);
    of_columns ? factor().column_order(out) : factor().row_order(out);
    return PermutationType(found.template cast<StorageIndex>());
  }

  [[nodiscard]] const Sparse& copy(Part part) const {
    const std::lock_guard lock(mutex_);
    std::optional<Sparse>& kept = part == Part::L ? lower_ : upper_;
    if (kept) return *kept;
    const CscMatrix<Scalar> found = factor().matrix(part);
    if (std::ssize(found.row_indices) > std::numeric_limits<StorageIndex>::max()) {
      throw InputError("the factor has more entries than the matrix's StorageIndex can count");
    }
    Sparse result(size_, size_);
    result.resizeNonZeros(std::ssize(found.row_indices));
    std::ranges::copy(found.column_starts, result.outerIndexPtr());
    std::ranges::copy(found.row_indices, result.innerIndexPtr());
    std::ranges::copy(found.values, result.valuePtr());
    // Where Cholesky served an LDLT, its diagonal belongs to D.
    if (kind != Kind::spd && factor().report().kind == "spd") {
      const VectorType pivots = result.diagonal();
      for (Eigen::Index column = 0; column < size_; ++column) {
        for (typename Sparse::InnerIterator entry(result, column); entry; ++entry) {
          entry.valueRef() /= pivots[part == Part::L ? column : entry.row()];
        }
      }
    }
    kept.emplace().swap(result);
    return *kept;
  }

  Options options_{.kind = kind,
                   .triangle = uplo == Eigen::Lower   ? Triangle::lower
                               : uplo == Eigen::Upper ? Triangle::upper
                                                      : Triangle::full};
  RealScalar offset_ = 0;
  RealScalar scale_ = 1;
  Eigen::Index size_ = 0;
  /// The pattern that was analyzed.
  std::vector<StoredIndex> starts_, indices_;
  std::optional<Analysis> analysis_;
  std::optional<Factor<Scalar>> factor_;
  bool factored_ = false;

  /// Guards what const members write.
  mutable std::mutex mutex_;
  mutable Eigen::ComputationInfo info_ = Eigen::Success;
  mutable std::string message_;
  mutable std::optional<Sparse> lower_, upper_;
};

// Each takes the template arguments of Eigen's class, and ignores the ordering among them.

template <class Matrix, int uplo = Eigen::Lower, class IgnoredOrdering = void>
using EigenLLT = EigenFactor<Matrix, Kind::spd, uplo>;

/// A real matrix that is positive definite gets the speed of Cholesky.
template <class Matrix, int uplo = Eigen::Lower, class IgnoredOrdering = void>
using EigenLDLT = EigenFactor<
    Matrix,
    Eigen::NumTraits<typename Matrix::Scalar>::IsComplex ? Kind::hermitian : Kind::automatic, uplo>;

template <class Matrix, class IgnoredOrdering = void>
using EigenLU = EigenFactor<Matrix, Kind::general, Eigen::Lower | Eigen::Upper>;

}  // namespace sunder
