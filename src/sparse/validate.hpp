/// Checks of the caller's pattern and permutation. Each throws an `InputError` that names the first
/// bad place, counted from the pattern's base.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/index.hpp"
#include "sunder/views.hpp"

namespace sunder {

/// Checks all that can be known without reading an array, so the arrays may be on a device.
void check_shape(const PatternView& pattern);

/// Checks the offsets and indices of a pattern in host memory that has passed `check_shape`.
void check_indices(const PatternView& pattern);

/// Checks that `permutation` holds each of `n` rows once, and returns it counted from 0.
std::vector<Index> checked_permutation(std::span<const std::int64_t> permutation, Index n,
                                       int base);

/// Calls `body` with the array as a pointer to its own integer type.
template <class Body>
auto with_index_type(Indices indices, const Body& body) {
  if (indices.bits == 64) return body(static_cast<const std::int64_t*>(indices.data));
  return body(static_cast<const std::int32_t*>(indices.data));
}

inline std::int64_t index_at(Indices indices, Offset place) {
  return with_index_type(indices,
                         [place](const auto* data) -> std::int64_t { return data[place]; });
}

}  // namespace sunder
