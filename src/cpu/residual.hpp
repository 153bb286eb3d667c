/// Measures solutions against the factor's copy of the matrix, in double precision.
#pragma once

#include <algorithm>
#include <complex>
#include <type_traits>
#include <vector>

#include "cpu/numbers.hpp"
#include "cpu/slab.hpp"
#include "plan/backend.hpp"

namespace sunder::cpu {

/// ‖A‖∞
template <class Scalar>
double matrix_norm(const Plan& plan, const Numbers<Scalar>& numbers);

inline SolutionErrors worst(const SolutionErrors& a, const SolutionErrors& b) {
  return {std::max(a.backward, b.backward), std::max(a.componentwise, b.componentwise),
          std::max(a.relative_residual, b.relative_residual)};
}

/// One thread's workspace, and the worst errors that it has seen.
template <class Scalar>
class ErrorMeter {
 public:
  ErrorMeter(const Plan& plan, const Numbers<Scalar>& numbers, double norm)
      : plan_(plan), numbers_(numbers), norm_(norm) {}

  /// `b` is in the original order. If `conjugated`, `x` solves for its conjugate.
  void measure(const Slab<Scalar>& x, Strided<const Scalar> b, bool conjugated);
  [[nodiscard]] const SolutionErrors& errors() const { return errors_; }

 private:
  using Wide = std::conditional_t<is_complex<Scalar>, std::complex<double>, double>;

  template <Index Columns>
  void measure_group(const Slab<Scalar>& x, Strided<const Scalar> b, bool conjugated, Index first);

  const Plan& plan_;
  const Numbers<Scalar>& numbers_;
  double norm_;
  /// For a group of columns, row after row: x, b − Ax, |x|, and |b| + |A||x|.
  std::vector<Wide> solution_;
  std::vector<Wide> residual_;
  std::vector<double> sizes_;
  std::vector<double> scales_;
  SolutionErrors errors_;
};

}  // namespace sunder::cpu
