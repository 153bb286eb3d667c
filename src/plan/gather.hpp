/// Copies the caller's values into a factor's own order and checks them, on the host or the device.
#pragma once

#include "base/scalar.hpp"
#include "plan/front.hpp"
#include "symbolic/entry_map.hpp"

namespace sunder {

/// The arrays of an `EntryMap` and of its fronts, in the memory of whoever runs the code below.
struct EntryView {
  const Offset* column_start;
  const Index* positions;
  const Source* sources;
  /// Null when one triangle is read.
  const Source* mirrors;
  const Offset* repeat_start;
  const Source* repeat_list;
  const Index* first_pivot;
  const Offset* border_start;
  const Index* border_list;
  Index size;
  Index fronts;
};

inline EntryView host_view(const EntryMap& map, const FrontTree& tree) {
  return {map.column_start.data(),
          map.positions.data(),
          map.sources.data(),
          map.mirrors.empty() ? nullptr : map.mirrors.data(),
          map.repeat_start.data(),
          map.repeat_list.data(),
          tree.first_pivot.data(),
          tree.border_start.data(),
          tree.border_list.data(),
          tree.size(),
          tree.fronts()};
}

/// A row and a column, as pivot numbers.
struct EntryPlace {
  Index row;
  Index column;
};

/// Two binary searches: for rare paths only.
SUNDER_HOST_DEVICE EntryPlace locate(const EntryView& view, Offset entry) {
  const Index column = count_below(view.column_start, view.size, entry + 1) - 1;
  const Index front = count_below(view.first_pivot, view.fronts, column + 1) - 1;
  const Index row = view.first_pivot[front] + view.positions[entry];
  const Index past_pivots = row - view.first_pivot[front + 1];
  return {past_pivots < 0 ? row : view.border_list[view.border_start[front] + past_pivots], column};
}

/// For a source that is one stored entry.
template <class T>
SUNDER_HOST_DEVICE T stored_value(const T* values, Source source) {
  return conjugate_if((source & 1) != 0, values[source >> 1]);
}

template <class T>
SUNDER_HOST_DEVICE T source_value(const EntryView& view, const T* values, Source source) {
  if (source >= 0) return stored_value(values, source);
  T sum{};
  if (source == no_source) return sum;
  const Offset list = -2 - source;
  for (Offset k = view.repeat_start[list]; k < view.repeat_start[list + 1]; ++k) {
    sum += stored_value(values, view.repeat_list[k]);
  }
  return sum;
}

/// An entry and its mirror agree when they differ by at most this many roundings of the larger of
/// |aᵢⱼ| and `symmetry_scale`.
inline constexpr int symmetry_roundings = 64;

/// From |aᵢᵢ| and |aⱼⱼ|. Their geometric mean forgives entries that are the residue of a
/// cancellation. The cap keeps a huge diagonal entry, such as a penalty, from hiding a difference
/// that matters to the other row.
template <class Real>
SUNDER_HOST_DEVICE Real symmetry_scale(Real one, Real other) {
  const Real mean = std::sqrt(one) * std::sqrt(other);
  const Real cap = 16 * (one < other ? one : other);
  return mean < cap ? mean : cap;
}

enum class EntryState { good, not_finite, asymmetric };

template <class T>
struct GatheredEntry {
  T value;
  EntryState state;
};

/// One entry of the factor's copy, without the shift. Pass `diagonal` for the first of a column.
template <class T>
SUNDER_HOST_DEVICE GatheredEntry<T> gather_entry(const EntryView& view, const T* values,
                                                 Offset entry, bool diagonal) {
  const T value = source_value(view, values, view.sources[entry]);
  T mirror = value;
  if (diagonal) {
    mirror = conjugate(value);
  } else if (view.mirrors != nullptr) {
    mirror = source_value(view, values, view.mirrors[entry]);
  }
  if (!is_finite(value) || !is_finite(mirror)) return {value, EntryState::not_finite};
  const T kept = diagonal ? T(real_part(value)) : value;
  if (value == mirror) return {kept, EntryState::good};

  const RealPart<T> gap = magnitude(value - mirror);
  const RealPart<T> tolerance = symmetry_roundings * epsilon<T>;
  if (gap <= tolerance * magnitude(value)) return {kept, EntryState::good};
  const EntryPlace place = locate(view, entry);
  const T in_row = source_value(view, values, view.sources[view.column_start[place.row]]);
  const T in_column = source_value(view, values, view.sources[view.column_start[place.column]]);
  const RealPart<T> scale = symmetry_scale(magnitude(in_row), magnitude(in_column));
  return {kept, gap <= tolerance * scale ? EntryState::good : EntryState::asymmetric};
}

}  // namespace sunder
