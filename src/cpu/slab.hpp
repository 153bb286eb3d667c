/// A few right-hand sides in the form that sweeps work on, and their way in and out of it.
#pragma once

#include <algorithm>

#include "base/scalar.hpp"
#include "base/strided.hpp"
#include "cpu/buffer.hpp"

namespace sunder::cpu {

/// Rows in the order of the pivots, one after another. Each has `columns` right-hand sides, and is
/// padded with zeros to `width`.
template <class Scalar>
struct Slab {
  Scalar* data = nullptr;
  Index columns = 0;
  Index width = 0;

  [[nodiscard]] Scalar* row(Offset index) const { return data + index * width; }
};

inline Index slab_width(Index columns, Index lanes) {
  return columns == 1 ? 1 : round_up(columns, lanes);
}

/// For threads that share a pass over a slab.
inline constexpr Index slab_rows_per_task = 8192;

/// Calls `move(in_slab, in_array)` on the elements of rows [`first`, `last`) of the caller's array,
/// in an order that uses each cache line of both sides whole. The slab's rows come in the order of
/// a permutation, so they are prefetched.
template <class Scalar, class Element, class Move>
void pair_elements(Slab<Scalar> slab, Strided<Element> array, const Index* pivot_of_row,
                   Index first, Index last, const Move& move) {
  constexpr Index line = cache_line / sizeof(Scalar);
  const auto row = [&](Index i) { return slab.row(pivot_of_row[i]); };
  if (slab.columns == 1) {
    for (Index i = first; i < last; ++i) move(*row(i), array(i, 0));
    return;
  }
  if (array.column_stride == 1) {
    constexpr Index ahead = 4;
    for (Index i = first; i < last; ++i) {
      for (Index j = 0; i + ahead < last && j < slab.columns; j += line) {
        __builtin_prefetch(row(i + ahead) + j);
        __builtin_prefetch(&array(i + ahead, j));
      }
      Scalar* const ours = row(i);
      Element* const theirs = &array(i, 0);
      for (Index j = 0; j < slab.columns; ++j) move(ours[j], theirs[j]);
    }
    return;
  }
  constexpr Index rows_at_a_time = 512;
  constexpr Index group = 8;
  constexpr Index ahead = 32;
  for (Index top = first; top < last; top += rows_at_a_time) {
    const Index bottom = std::min(last, top + rows_at_a_time);
    Index j = 0;
    for (; j + group <= slab.columns; j += group) {
      for (Index i = top; i < bottom; ++i) {
        if (i + ahead < bottom) {
          __builtin_prefetch(row(i + ahead) + j);
          __builtin_prefetch(&array(i + ahead, j + i % group));
        }
        Scalar* const ours = row(i) + j;
        Element* const theirs = &array(i, j);
        for (Index k = 0; k < group; ++k) move(ours[k], theirs[k * array.column_stride]);
      }
    }
    for (; j < slab.columns; ++j) {
      for (Index i = top; i < bottom; ++i) move(row(i)[j], array(i, j));
    }
  }
}

template <class Scalar>
void load_rows(const Slab<Scalar>& slab, Strided<const Scalar> input, const Index* pivot_of_row,
               Index first, Index last, bool conjugated) {
  pair_elements(slab, input, pivot_of_row, first, last, [=](Scalar& ours, const Scalar& theirs) {
    ours = conjugate_if(conjugated, theirs);
  });
  for (Index j = slab.columns; j < slab.width; ++j) {
    for (Index i = first; i < last; ++i) slab.row(pivot_of_row[i])[j] = Scalar{};
  }
}

template <class Scalar>
void store_rows(const Slab<Scalar>& slab, Strided<Scalar> output, const Index* pivot_of_row,
                Index first, Index last, bool conjugated) {
  pair_elements(slab, output, pivot_of_row, first, last, [=](const Scalar& ours, Scalar& theirs) {
    theirs = conjugate_if(conjugated, ours);
  });
}

}  // namespace sunder::cpu
