/// The numbers of the work around a factor: the matrix, residuals and corrections are in double
/// precision whatever the caller and the factor hold. This code runs on the host and on the device.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/scalar.hpp"

namespace sunder {

/// Laid out as `std::complex<double>`, and multiplied without special cases for infinities.
struct WideComplex {
  using value_type = double;

  double re;
  double im;

  WideComplex() = default;
  SUNDER_HOST_DEVICE constexpr WideComplex(double x, double y = 0) : re(x), im(y) {}

  [[nodiscard]] SUNDER_HOST_DEVICE double real() const { return re; }
  [[nodiscard]] SUNDER_HOST_DEVICE double imag() const { return im; }

  SUNDER_HOST_DEVICE friend WideComplex operator+(WideComplex a, WideComplex b) {
    return {a.re + b.re, a.im + b.im};
  }
  SUNDER_HOST_DEVICE friend WideComplex operator-(WideComplex a, WideComplex b) {
    return {a.re - b.re, a.im - b.im};
  }
  SUNDER_HOST_DEVICE friend WideComplex operator*(WideComplex a, WideComplex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  SUNDER_HOST_DEVICE friend bool operator==(WideComplex a, WideComplex b) {
    return a.re == b.re && a.im == b.im;
  }
};

inline constexpr double least_safe_square = 1e-290;
inline constexpr double most_safe_square = 1e290;

/// |x|, without the cost of `hypot` where the squares are safe.
SUNDER_HOST_DEVICE double size_of(double x) { return std::fabs(x); }
SUNDER_HOST_DEVICE double size_of(WideComplex x) {
  const double square = x.re * x.re + x.im * x.im;
  if (square > least_safe_square && square < most_safe_square) return std::sqrt(square);
  return x == WideComplex(0) ? 0 : std::hypot(x.re, x.im);
}

SUNDER_HOST_DEVICE unsigned long long bits_of(double x) {
  unsigned long long bits = 0;
  std::memcpy(&bits, &x, sizeof(x));
  return bits;
}

/// ⌊log₂ x⌋ of the larger part of a number that is not zero.
SUNDER_HOST_DEVICE int exponent_of(double x) {
  const auto field = static_cast<int>(bits_of(x) >> 52 & 0x7ff);
  return field != 0 ? field - 1023 : static_cast<int>(bits_of(x * 0x1p64) >> 52 & 0x7ff) - 1087;
}
SUNDER_HOST_DEVICE int exponent_of(WideComplex x) {
  return exponent_of(std::fabs(x.re) > std::fabs(x.im) ? x.re : x.im);
}

/// x·2^exponent
SUNDER_HOST_DEVICE double scaled(double x, int exponent) {
  if (exponent < -1022 || exponent > 1023) return std::ldexp(x, exponent);
  const auto bits = static_cast<unsigned long long>(exponent + 1023) << 52;
  double power = 0;
  std::memcpy(&power, &bits, sizeof(power));
  return x * power;
}
SUNDER_HOST_DEVICE WideComplex scaled(WideComplex x, int exponent) {
  return {scaled(x.re, exponent), scaled(x.im, exponent)};
}

SUNDER_HOST_DEVICE double rounded_if(bool single, double x) {
  if (!single) return x;
#ifdef __CUDA_ARCH__
  return static_cast<float>(x);
#else
  // GCC 12 drops the two conversions once it has vectorized them for a complex number.
  const volatile auto narrow = static_cast<float>(x);
  return narrow;
#endif
}
SUNDER_HOST_DEVICE WideComplex rounded_if(bool single, WideComplex x) {
  return {rounded_if(single, x.re), rounded_if(single, x.im)};
}

/// A dense matrix in either precision. Whether it is complex is for the reader to know.
struct Columns {
  void* data = nullptr;
  bool single = false;
  Offset row_stride = 1;
  Offset column_stride = 0;
  /// If set, row k is row `rows[k]` of the array.
  const Index* rows = nullptr;

  [[nodiscard]] SUNDER_HOST_DEVICE Offset row(Offset k) const {
    return rows == nullptr ? k : rows[k];
  }
  [[nodiscard]] Columns through(const Index* map) const {
    return {data, single, row_stride, column_stride, map};
  }

  template <class W>
  [[nodiscard]] SUNDER_HOST_DEVICE W get(Offset k, Offset column = 0) const {
    const Offset at = row(k) * row_stride + column * column_stride;
    if constexpr (is_complex<W>) {
      return {part(2 * at), part(2 * at + 1)};
    } else {
      return part(at);
    }
  }
  template <class W>
  SUNDER_HOST_DEVICE void set(Offset k, Offset column, W value) const {
    const Offset at = row(k) * row_stride + column * column_stride;
    if constexpr (is_complex<W>) {
      set_part(2 * at, value.re);
      set_part(2 * at + 1, value.im);
    } else {
      set_part(at, value);
    }
  }

 private:
  [[nodiscard]] SUNDER_HOST_DEVICE double part(Offset at) const {
    return single ? static_cast<const float*>(data)[at] : static_cast<const double*>(data)[at];
  }
  SUNDER_HOST_DEVICE void set_part(Offset at, double value) const {
    if (single) {
      static_cast<float*>(data)[at] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[at] = value;
    }
  }
};

/// The member of a batch that each row belongs to. A lone matrix is member 0.
struct Members {
  const Index* of_row = nullptr;
  Index count = 1;

  [[nodiscard]] SUNDER_HOST_DEVICE Offset of(Offset row) const {
    return of_row == nullptr ? 0 : of_row[row];
  }
};

/// Threads share only maxima and sums of integers, which do not depend on their order. A maximum
/// is never negative.
template <class Integer>
SUNDER_HOST_DEVICE void raise_to(Integer* largest, Integer value) {
#ifdef __CUDA_ARCH__
  if (!(value > __ldcg(largest))) return;
#if __CUDA_ARCH__ >= 800
  // Atomics on one place run one after another, so the lanes that share it send only their largest.
  const unsigned lanes = __activemask();
  int shared = 0;
  __match_all_sync(lanes, reinterpret_cast<unsigned long long>(largest), &shared);
  if (shared != 0) {
    const auto bits = static_cast<unsigned long long>(value);
    const unsigned long long high = __reduce_max_sync(lanes, static_cast<unsigned>(bits >> 32));
    const unsigned low =
        __reduce_max_sync(lanes, static_cast<unsigned>(bits >> 32 == high ? bits : 0));
    if (threadIdx.x % 32 + 1 != __ffs(lanes)) return;
    value = static_cast<Integer>(high << 32 | low);
  }
#endif
  atomicMax(largest, value);
#else
  Integer seen = __atomic_load_n(largest, __ATOMIC_RELAXED);
  while (value > seen && !__atomic_compare_exchange_n(largest, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

SUNDER_HOST_DEVICE void add_to(long long* sum, long long value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(value));
#else
  __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
#endif
}

/// Each of these three starts as zero bytes. A NaN counts as larger than any number.
struct LargestSize {
  unsigned long long bits;

  SUNDER_HOST_DEVICE void take(double size) { raise_to(&bits, bits_of(std::fabs(size))); }
  /// The same for one that no other thread sees.
  SUNDER_HOST_DEVICE void keep(double size) {
    const unsigned long long other = bits_of(std::fabs(size));
    bits = other > bits ? other : bits;
  }
  [[nodiscard]] SUNDER_HOST_DEVICE double get() const {
    double size = 0;
    std::memcpy(&size, &bits, sizeof(size));
    return size;
  }
};

struct LargestExponent {
  static constexpr int bias = 1 << 30;
  int biased;

  SUNDER_HOST_DEVICE void take(int exponent) { raise_to(&biased, exponent + bias); }
  /// 0 if none was taken.
  [[nodiscard]] SUNDER_HOST_DEVICE int get() const { return biased == 0 ? 0 : biased - bias; }
};

struct FirstPlace {
  unsigned long long inverted;

  SUNDER_HOST_DEVICE void take(Offset place) {
    raise_to(&inverted, ~static_cast<unsigned long long>(place));
  }
  [[nodiscard]] SUNDER_HOST_DEVICE bool found() const { return inverted != 0; }
  [[nodiscard]] SUNDER_HOST_DEVICE Offset get() const { return static_cast<Offset>(~inverted); }
};

}  // namespace sunder
