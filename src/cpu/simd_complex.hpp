/// `WideComplex` on vectors, with its roundings.
#pragma once

#include "cpu/kernels.hpp"
#include "plan/wide.hpp"

namespace sunder::cpu::simd {

/// A complex number in each lane. `Set` is as for `Rows`.
template <class Set>
struct ComplexLanes {
  using Vector = typename Set::Vector;
  using Bits = typename Set::Bits;
  static constexpr std::size_t lanes = sizeof(Vector) / sizeof(double);

  Vector re;
  Vector im;

  static SUNDER_INLINE ComplexLanes load(const WideComplex* from) {
    Vector low, high;
    std::memcpy(&low, from, sizeof(Vector));
    std::memcpy(&high, from + lanes / 2, sizeof(Vector));
    return {every_other<0>(low, high, each_lane), every_other<1>(low, high, each_lane)};
  }
  SUNDER_INLINE void store(WideComplex* to) const {
    const Vector low = in_turn<0>(each_lane);
    const Vector high = in_turn<lanes / 2>(each_lane);
    std::memcpy(static_cast<void*>(to), &low, sizeof(Vector));
    std::memcpy(static_cast<void*>(to + lanes / 2), &high, sizeof(Vector));
  }

  SUNDER_INLINE ComplexLanes operator+(const ComplexLanes& other) const {
    return {re + other.re, im + other.im};
  }
  SUNDER_INLINE ComplexLanes operator-(const ComplexLanes& other) const {
    return {re - other.re, im - other.im};
  }
  SUNDER_INLINE ComplexLanes operator*(const ComplexLanes& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

  /// `size_of` each.
  [[nodiscard]] SUNDER_INLINE Vector sizes() const {
    const Vector square = re * re + im * im;
    const Bits safe = (square > least_safe_square) & (square < most_safe_square);
    if (Set::all(safe) || Set::all(safe | ((re == 0) & (im == 0)))) [[likely]] {
      return roots(square, each_lane);
    }
    Vector all = {};
    for (std::size_t lane = 0; lane < lanes; ++lane) all[lane] = size_of({re[lane], im[lane]});
    return all;
  }

 private:
  static constexpr std::make_index_sequence<lanes> each_lane = {};

  template <std::size_t First, std::size_t... Lane>
  static SUNDER_INLINE Vector every_other(Vector low, Vector high,
                                          std::index_sequence<Lane...> /*lanes*/) {
    return Vector{(Lane < lanes / 2 ? low : high)[(2 * Lane + First) % lanes]...};
  }
  template <std::size_t First, std::size_t... Lane>
  [[nodiscard]] SUNDER_INLINE Vector in_turn(std::index_sequence<Lane...> /*lanes*/) const {
    return Vector{(Lane % 2 == 0 ? re : im)[First + Lane / 2]...};
  }
  template <std::size_t... Lane>
  static SUNDER_INLINE Vector roots(Vector square, std::index_sequence<Lane...> /*lanes*/) {
    return Vector{__builtin_sqrt(square[Lane])...};
  }
};

}  // namespace sunder::cpu::simd
