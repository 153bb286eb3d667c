/// A few right-hand sides in the form that sweeps work on, and their way in and out of it.
#pragma once

#include <algorithm>

#include "base/scalar.hpp"
#include "base/strided.hpp"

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

/// Calls `move(in_slab, in_array)` on the elements of rows [`first`, `last`) of the caller's array,
/// in an order that uses each cache line of both sides whole.
template <class Scalar, class Element, class Move>
void pair_elements(const Slab<Scalar>& slab, Strided<Element> array, const Index* pivot_of_row,
                   Index first, Index last, const Move& move) {
  if (slab.columns == 1) {
    for (Index i = first; i < last; ++i) move(*slab.row(pivot_of_row[i]), array(i, 0));
    return;
  }
  if (array.column_stride == 1) {
    for (Index i = first; i < last; ++i) {
      Scalar* const row = slab.row(pivot_of_row[i]);
      Element* const theirs = &array(i, 0);
      for (Index j = 0; j < slab.columns; ++j) move(row[j], theirs[j]);
    }
    return;
  }
  constexpr Index rows_at_a_time = 256;
  constexpr Index group = 8;
  for (Index top = first; top < last; top += rows_at_a_time) {
    const Index bottom = std::min(last, top + rows_at_a_time);
    Index j = 0;
    for (; j + group <= slab.columns; j += group) {
      for (Index i = top; i < bottom; ++i) {
        Scalar* const ours = slab.row(pivot_of_row[i]) + j;
        Element* const theirs = &array(i, j);
        for (Index k = 0; k < group; ++k) move(ours[k], theirs[k * array.column_stride]);
      }
    }
    for (; j < slab.columns; ++j) {
      for (Index i = top; i < bottom; ++i) move(slab.row(pivot_of_row[i])[j], array(i, j));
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
