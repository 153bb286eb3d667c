/// What LAPACK finds of a dense matrix, in complex double precision.
#pragma once

#include <optional>

#include "sunder/report.hpp"
#include "support/matrices.hpp"

namespace sunder::test::property {

struct Truth {
  explicit Truth(const Dense& a);

  bool symmetric = true;
  bool hermitian = true;
  /// The larger of those in the 1-norm and the ∞-norm. Infinite if the matrix is singular.
  double condition = 1;
  /// Both are the largest sum along a row or a column.
  double norm = 0;
  double inverse_norm = 0;
  Dense inverse;
  double logdet = 0;
  Complex sign = 1;
  /// The rank is exact: no floating-point method can give that, so it is found modulo a prime.
  int rank;
  /// For a singular matrix, its largest singular value over the least that is not zero.
  double condition_of_range = 1;
  std::optional<Inertia> inertia;

  /// LAPACK's solution, where `trans` is its letter. The matrix must be regular.
  [[nodiscard]] Dense solve(Dense b, char trans) const;

 private:
  void invert();

  Dense lu_;
  std::vector<int> pivots_;
};

}  // namespace sunder::test::property
