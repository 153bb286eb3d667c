/// Errors, computed outside the solver. *In the core* means with a step's scales taken out, so that
/// a large row or unknown hides nothing.
#pragma once

#include "property/observe.hpp"
#include "support/reference.hpp"

namespace sunder::test::property {

/// Keeps a NaN, which `std::max` may drop.
inline void raise(double& largest, double value) {
  if (value > largest || std::isnan(value)) largest = value;
}
inline double ratio(double top, double bottom) { return top == 0 ? 0 : top / bottom; }

/// Those of the worst column, with r = b − Ax summed in extended precision.
struct Residual : Errors {
  /// max |rᵢ| / (‖Aᵢ‖₁‖x‖∞ + |bᵢ|)
  double rowwise = 0;
  /// `backward`, in the core.
  double in_core = 0;
  /// ‖|A||x| + |b|‖∞ / ‖b‖∞
  double cancellation = 0;
  /// Whether |A||x| + |b| is so small in some row that underflow may matter.
  bool underflows = false;
};

Residual residual_of(const Step& step, Trans trans, const Dense& b, const Dense& x);

/// The factors beside A, in the core and as they act on a random column.
struct Reconstruction {
  /// ‖A − LDU‖ / ‖|L||D||U|‖
  double error = 0;
  /// ‖|L||D||U|‖ / ‖A‖
  double growth = 1;
};

Reconstruction reconstruction_of(const Step& step, const Observed& seen);

/// Row i is multiplied by `scales[i]`, or divided by it.
Dense times_rows(Dense a, const std::vector<double>& scales);
Dense over_rows(Dense a, const std::vector<double>& scales);

/// Whether A and its transpose, conjugated or not, are equal by the rule of docs/accuracy.md,
/// with or without the shift.
bool equals_mirror(const Step& step, bool conjugated, double epsilon);

}  // namespace sunder::test::property
