/// Which pivots are stable, and what they add to the determinant and the inertia. Every test is
/// written so that a NaN fails it.
#pragma once

#include "base/scalar.hpp"

namespace sunder {

/// LDLᵀ, LDLᴴ or LDU. A real symmetric matrix may take either of the first two.
enum class Form : std::int32_t { symmetric, hermitian, general };

struct PivotRules {
  Form form = Form::general;
  /// No entry of L is above its reciprocal. The symmetric forms take at most
  /// `most_symmetric_threshold`.
  double threshold = 0.01;
  /// No pivot is this small or smaller. A symmetric column with nothing larger is a zero pivot. So
  /// is what is left of a root, in any form, when it has nothing larger.
  double zero_tolerance = 0;
  /// If positive, nothing is searched or delayed: the pivots are the diagonal in the order of the
  /// analysis, and each goes through `raised_pivot`.
  double static_pivot = 0;
  /// Null, or for each pivot of the analysis the sign that a static pivot must have: 1, -1, or 0
  /// for either.
  const std::int8_t* signs = nullptr;
};

/// Below 1/2 a root always has a stable pivot. The margin is for the rounding of the test.
inline constexpr double most_symmetric_threshold = 0.4999;

/// Starts as its default values.
struct PivotSummary {
  /// Signs of the eigenvalues of D, which mean something for real symmetric and Hermitian matrices.
  Offset positive = 0;
  Offset negative = 0;
  Offset zero = 0;
  /// The columns that fronts passed to their parents; one that passes twice counts twice.
  Offset delayed = 0;
  Offset perturbed = 0;
  /// Of M, without its zero pivots: log |det|, and det / |det| with the parity of the exchanges.
  double logdet = 0;
  double sign_real = 1;
  double sign_imaginary = 0;
  /// Magnitudes of the pivots that are not zero; of a 2×2 block, `PivotBlock::smallest` and
  /// `largest`.
  double smallest = HUGE_VAL;
  double largest = 0;
  /// The elimination overflowed. What is left of a root then counts as zero pivots.
  std::int32_t not_finite = 0;
  std::int32_t out_of_room = 0;
};

/// `others` is the largest magnitude in the rest of the pivot's column, border included.
template <class Real>
SUNDER_HOST_DEVICE bool is_stable(Real pivot, Real others, const PivotRules& rules) {
  return pivot > rules.zero_tolerance && pivot >= rules.threshold * others;
}

/// It equals `pivot` unless that had to be perturbed.
template <class T>
SUNDER_HOST_DEVICE T raised_pivot(T pivot, int sign, const PivotRules& rules) {
  const auto least = static_cast<RealPart<T>>(rules.static_pivot);
  if (sign != 0) return real_part(pivot) * sign >= least ? pivot : T(least * sign);
  if (magnitude(pivot) >= least) return pivot;
  return T(real_part(pivot) < 0 ? -least : least);
}

/// 1/x, without overflow in |x|².
template <class T>
SUNDER_HOST_DEVICE T reciprocal(T x) {
  if constexpr (is_complex<T>) {
    const RealPart<T> scale = 1 / magnitude(x);
    return conjugate(x) * scale * scale;
  } else {
    return 1 / x;
  }
}

/// The pivot [first, above; below, second], where `above` is `below` or its conjugate. It is held
/// divided by |below|, so that its determinant cannot overflow.
template <class T>
class PivotBlock {
  using Real = RealPart<T>;

 public:
  PivotBlock() = default;
  SUNDER_HOST_DEVICE PivotBlock(T first, T below, T second, Form form)
      : size_(magnitude(below)),
        first_(first * (1 / size_)),
        below_(below * (1 / size_)),
        above_(conjugate_if(form == Form::hermitian, below_)),
        second_(second * (1 / size_)),
        determinant_(first_ * second_ - above_ * below_),
        scale_(reciprocal(determinant_) * (1 / size_)) {}

  /// The test of Duff and Reid, given the largest magnitudes in the two columns outside the block.
  /// A determinant that is mostly cancellation fails too, and so does one that could overflow,
  /// because `below` is nothing beside the diagonal.
  [[nodiscard]] SUNDER_HOST_DEVICE bool is_stable(Real first_others, Real second_others,
                                                  const PivotRules& rules) const {
    const Real first = magnitude(first_);
    const Real second = magnitude(second_);
    const Real determinant = magnitude(determinant_);
    const Real room = determinant * size_;
    return smallest() > rules.zero_tolerance && 2 * determinant >= 1 &&
           2 * determinant >= first * second && determinant * epsilon<T> * epsilon<T> <= 1 &&
           rules.threshold * (second * first_others + second_others) <= room &&
           rules.threshold * (first_others + first * second_others) <= room;
  }

  /// The row [x, y] becomes [x, y]·D⁻¹.
  SUNDER_HOST_DEVICE void divide_row(T& x, T& y) const {
    const T left = (x * second_ - y * below_) * scale_;
    y = (y * first_ - x * above_) * scale_;
    x = left;
  }
  /// The column [x; y] becomes D⁻¹·[x; y].
  SUNDER_HOST_DEVICE void divide_column(T& x, T& y) const {
    const T top = (x * second_ - y * above_) * scale_;
    y = (y * first_ - x * below_) * scale_;
    x = top;
  }

  /// Each is within a factor of 2 of a singular value.
  [[nodiscard]] SUNDER_HOST_DEVICE Real largest() const {
    return size_ * std::fmax(Real{1}, std::fmax(magnitude(first_), magnitude(second_)));
  }
  [[nodiscard]] SUNDER_HOST_DEVICE Real smallest() const {
    return magnitude(determinant_) * size_ * (size_ / largest());
  }

  [[nodiscard]] SUNDER_HOST_DEVICE T scaled_determinant() const { return determinant_; }
  [[nodiscard]] SUNDER_HOST_DEVICE Real size() const { return size_; }
  [[nodiscard]] SUNDER_HOST_DEVICE int positive_eigenvalues() const {
    if (real_part(determinant_) < 0) return 1;
    return real_part(first_) > 0 ? 2 : 0;
  }

 private:
  Real size_;
  T first_;
  T below_;
  T above_;
  T second_;
  T determinant_;
  T scale_;
};

/// `sum` takes in the pivots of `part`.
SUNDER_HOST_DEVICE void add_summary(PivotSummary& sum, const PivotSummary& part) {
  sum.positive += part.positive;
  sum.negative += part.negative;
  sum.zero += part.zero;
  sum.delayed += part.delayed;
  sum.perturbed += part.perturbed;
  sum.logdet += part.logdet;
  const double real = sum.sign_real * part.sign_real - sum.sign_imaginary * part.sign_imaginary;
  sum.sign_imaginary = sum.sign_real * part.sign_imaginary + sum.sign_imaginary * part.sign_real;
  sum.sign_real = real;
  sum.smallest = std::fmin(sum.smallest, part.smallest);
  sum.largest = std::fmax(sum.largest, part.largest);
  sum.not_finite |= part.not_finite;
  sum.out_of_room |= part.out_of_room;
}

/// The share of pivot k, given D as `PivotArrays` has it. A block counts at its first pivot.
template <class T>
SUNDER_HOST_DEVICE PivotSummary summary_of_pivot(const T* diagonal, const T* below, Index k,
                                                 Form form) {
  PivotSummary part;
  if (k > 0 && !(below[k - 1] == T{})) return part;
  T determinant = diagonal[k];
  if (!(below[k] == T{})) {
    const PivotBlock<T> block(diagonal[k], below[k], diagonal[k + 1], form);
    determinant = block.scaled_determinant();
    part.positive = block.positive_eigenvalues();
    part.negative = 2 - part.positive;
    part.logdet = 2 * std::log(static_cast<double>(block.size()));
    part.smallest = block.smallest();
    part.largest = block.largest();
  } else if (determinant == T{}) {
    part.zero = 1;
    return part;
  } else {
    (real_part(determinant) > 0 ? part.positive : part.negative) = 1;
    part.smallest = part.largest = magnitude(determinant);
  }
  const double real = real_part(determinant);
  double imaginary = 0;
  if constexpr (is_complex<T>) imaginary = form == Form::hermitian ? 0 : determinant.imag();
  const double size = std::hypot(real, imaginary);
  part.logdet += std::log(size);
  part.sign_real = real / size;
  part.sign_imaginary = imaginary / size;
  part.not_finite = std::isfinite(part.logdet) ? 0 : 1;
  return part;
}

}  // namespace sunder
