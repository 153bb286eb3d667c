/// The Cholesky factorization of a diagonal block: the one place that tests a pivot.
#pragma once

#include <algorithm>
#include <cmath>

#include "cpu/kernels.hpp"

namespace sunder::cpu {

/// A column at a time. Returns how many pivots were positive and finite before the first that was
/// not; `pivots` holds those and that one.
template <class Scalar>
Index cholesky_unblocked(Block<Scalar> a, Index size, RealPart<Scalar>* pivots) {
  for (Index j = 0; j < size; ++j) {
    const RealPart<Scalar> pivot = pivots[j] = real_part(a(j, j));
    if (!(pivot > 0 && std::isfinite(pivot))) return j;
    const RealPart<Scalar> root = std::sqrt(pivot);
    const RealPart<Scalar> reciprocal = 1 / root;
    a(j, j) = root;
    Scalar* __restrict const column = &a(0, j);
    for (Index i = j + 1; i < size; ++i) column[i] *= reciprocal;
    for (Index k = j + 1; k < size; ++k) {
      Scalar* __restrict const later = &a(0, k);
      const Scalar factor = conjugate(column[k]);
      for (Index i = k; i < size; ++i) later[i] -= multiply(column[i], factor);
    }
  }
  return size;
}

/// The same for up to `widest_block` columns, left-looking.
template <class Scalar>
Index cholesky_block(const Kernels<Scalar>& kernels, Block<Scalar> a, Index size,
                     RealPart<Scalar>* pivots, Scalar* scratch) {
  constexpr Index step = 16;
  for (Index j = 0; j < size; j += step) {
    const Index columns = std::min(step, size - j);
    if (j > 0) {
      kernels.subtract_product({.c = a.from(j, j),
                                .a = a.from(j, 0),
                                .b = a.from(j, 0),
                                .rows = size - j,
                                .columns = columns,
                                .depth = j,
                                .lower = true},
                               scratch);
    }
    const Index good = cholesky_unblocked(a.from(j, j), columns, pivots + j);
    if (good < columns) return j + good;
    if (j + step < size) {
      kernels.solve_rows(a.from(j, j), step, a.from(j + step, j), size - j - step, scratch);
    }
  }
  return size;
}

}  // namespace sunder::cpu
