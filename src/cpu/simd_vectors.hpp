/// The kernels that pass once over consecutive elements.
#pragma once

#include "cpu/simd_tile.hpp"

namespace sunder::cpu::simd {

template <class L>
class Vectors {
 public:
  using Scalar = typename L::Scalar;
  using Real = typename L::Real;
  using Vector = typename L::Vector;

  /// Zero times a value is zero, unless the value is not finite.
  static bool all_finite(const Scalar* values, Offset count) {
    constexpr int streams = 4;
    Vector probes[streams] = {};
    Offset i = 0;
    for (; i + streams * L::count <= count; i += streams * L::count) {
      SUNDER_UNROLL
      for (int s = 0; s < streams; ++s) probes[s] += L::load(values + i + s * L::count) * Real{0};
    }
    Scalar probe = L::total(probes[0] + probes[1] + probes[2] + probes[3]);
    for (; i < count; ++i) probe += values[i] * Real{0};
    return is_finite(probe);
  }

  /// Squares serve wherever the largest neither overflows nor underflows.
  static Real largest(const Scalar* values, Index count) {
    Vector most[2] = {};
    Vector sums[2] = {};
    const auto take = [&](int stream, Vector vector) __attribute__((always_inline)) {
      Vector size = vector > -vector ? vector : -vector;
      if constexpr (L::complex) size = vector * vector + L::swapped(vector * vector);
      most[stream] = size > most[stream] ? size : most[stream];
      sums[stream] += size * Real{0};
    };
    if (count < L::count) {
      take(0, padded(values, count));
    } else {
      for (Index i = 0; i < count; i += 2 * L::count) {
        take(0, L::load(values + std::min(i, count - L::count)));
        take(1, L::load(values + std::min(i + L::count, count - L::count)));
      }
    }
    const Vector both = most[0] > most[1] ? most[0] : most[1];
    Real result = 0;
    SUNDER_UNROLL
    for (int i = 0; i < L::count * L::parts; i += L::parts)
      result = std::max(result, Real{both[i]});
    result += real_part(L::total(sums[0] + sums[1]));
    if constexpr (L::complex) {
      constexpr Real least_square = sizeof(Real) == 4 ? 1e-30 : 1e-290;
      return result >= least_square ? std::sqrt(result) : largest_by_hypot(values, count);
    }
    return result;
  }

  static void combine(const Combination<Scalar>& terms, Scalar* to, Index count) {
    const Combination<Scalar> minus{terms.x, -terms.a, terms.y, -terms.b, terms.conjugated};
    if (count < L::count) {
      const Vector sum = combined(minus, padded(minus.x, count),
                                  minus.y == nullptr ? Vector{} : padded(minus.y, count));
      SUNDER_UNROLL
      for (int i = 0; i < L::count - 1; ++i) {
        if (i < count) to[i] = L::lane(sum, i);
      }
      return;
    }
    for (Index next = 0; next < count; next += L::count) {
      const Index i = std::min(next, count - L::count);
      L::store(to + i, combined(minus, L::load(minus.x + i),
                                minus.y == nullptr ? Vector{} : L::load(minus.y + i)));
    }
  }

 private:
  static SUNDER_INLINE Vector padded(const Scalar* values, Index count) {
    Vector vector = {};
    SUNDER_UNROLL
    for (int i = 0; i < (L::count - 1) * L::parts; ++i) {
      if (i < count * L::parts) vector[i] = reinterpret_cast<const Real*>(values)[i];
    }
    return vector;
  }

  static SUNDER_INLINE Vector combined(const Combination<Scalar>& minus, Vector x, Vector y) {
    Vector sum = L::minus_product(Vector{}, x, minus.a);
    if (minus.y != nullptr) sum = L::minus_product(sum, y, minus.b);
    if constexpr (L::complex) {
      if (minus.conjugated) sum = -L::times_i(L::swapped(sum));
    }
    return sum;
  }

  static Real largest_by_hypot(const Scalar* values, Index count) {
    Real result = 0;
    for (Index i = 0; i < count; ++i) {
      if (values[i].real() == 0 && values[i].imag() == 0) continue;
      const Real size = magnitude(values[i]);
      if (!is_finite(size)) return size;
      result = std::max(result, size);
    }
    return result;
  }
};

}  // namespace sunder::cpu::simd
