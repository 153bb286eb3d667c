/// The integer types of the library, and rounding on them.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define SUNDER_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define SUNDER_HOST_DEVICE inline __attribute__((always_inline))
#endif

namespace sunder {

/// A row, a column, a pivot or a front.
using Index = std::int32_t;
/// A count of entries, or a place in an array of them.
using Offset = std::int64_t;

inline constexpr Index none = -1;
/// The largest n. It leaves room to round any count of rows up to whole blocks.
inline constexpr Index max_rows = 2'000'000'000;

template <class T, class U>
SUNDER_HOST_DEVICE constexpr T ceil_div(T value, U step) {
  return static_cast<T>((value + step - 1) / step);
}

template <class T, class U>
SUNDER_HOST_DEVICE constexpr T round_up(T value, U step) {
  return static_cast<T>(ceil_div(value, step) * step);
}

/// How many of the `count` rising values are below `key`. The bisection selects instead of
/// branching, since its branches could not be predicted.
template <class T, class Count, class Key>
SUNDER_HOST_DEVICE Count count_below(const T* values, Count count, Key key) {
  if (count <= 0) return 0;
  Count low = 0;
  for (; count > 1; count -= count / 2) low += values[low + count / 2] < key ? count / 2 : 0;
  return values[low] < key ? low + 1 : low;
}

}  // namespace sunder
