/// The kernels of a sweep on many columns. Vectors run across the right-hand sides and each element
/// of L is broadcast, so L is read where it lies and a front of any size fills the vectors.
#pragma once

#include "cpu/simd_tile.hpp"

namespace sunder::cpu::simd {

template <class L>
class ManyColumns {
 public:
  using Scalar = typename L::Scalar;
  using Real = typename L::Real;
  using Vector = typename L::Vector;

  static void solve_lower(Block<const Scalar> l, Index size, Scalar* x, Index width) {
    solve({l.data, 1, l.leading, 1}, size, x, width, width);
  }

  /// Lᴴ with its rows and columns reversed is lower triangular.
  static void solve_adjoint(Block<const Scalar> l, Index size, Scalar* x, Index width) {
    solve({&l(size - 1, size - 1), -l.leading, -1, -1}, size, x + Offset{size - 1} * width, -width,
          width);
  }

  static void subtract(Block<const Scalar> l, Index rows, Index columns, const Scalar* x, Scalar* y,
                       Index width) {
    subtract_product({l.data, 1, l.leading, 1}, rows, columns, x, y, width, width);
  }

  static void subtract_adjoint(Block<const Scalar> l, Index rows, Index columns, const Scalar* y,
                               Scalar* x, Index width) {
    subtract_product({l.data, l.leading, 1, -1}, columns, rows, y, x, width, width);
  }

  static void add_rows(const Scalar* from, Index count, const Index* places, Index split,
                       Scalar* top, Scalar* rest, Index width) {
    for (Offset i = 0; i < count; ++i) {
      const Offset place = places[i];
      Scalar* const row = place < split ? top + place * width : rest + (place - split) * width;
      for (Index v = 0; v < width; v += L::count) {
        L::store(row + v, L::load(row + v) + L::load(from + i * width + v));
      }
    }
  }

  static void gather_rows(const Scalar* from, Index count, const Index* places, Scalar* to,
                          Index width) {
    for (Offset i = 0; i < count; ++i) {
      const Scalar* const row = from + Offset{places[i]} * width;
      for (Index v = 0; v < width; v += L::count) L::store(to + i * width + v, L::load(row + v));
    }
  }

 private:
  /// L or Lᴴ. `sign` is −1 if its elements are to be conjugated.
  struct Operator {
    const Scalar* data;
    Offset row_stride;
    Offset column_stride;
    Real sign;

    [[nodiscard]] SUNDER_INLINE Operator from(Offset row, Offset column) const {
      return {data + row * row_stride + column * column_stride, row_stride, column_stride, sign};
    }
    SUNDER_INLINE Scalar operator()(Offset row, Offset column) const {
      return conjugate_if(sign < 0, *from(row, column).data);
    }
  };

  /// The rows of `source` that stay in the L1 cache while all of `target` passes by.
  static constexpr Index source_rows = 64;

  /// target −= m·source. The rows of both are `step` apart.
  static void subtract_product(Operator m, Index rows, Index depth, const Scalar* source,
                               Scalar* target, Offset step, Index width) {
    for (Index k = 0; k < depth; k += source_rows) {
      subtract_rows<L::tile_columns>(m.from(0, k), rows, std::min(source_rows, depth - k),
                                     source + k * step, target, step, width);
    }
  }

  template <int Rows>
  static void subtract_rows(Operator m, Index rows, Index depth, const Scalar* source,
                            Scalar* target, Offset step, Index width) {
    Index i = 0;
    for (; i + Rows <= rows; i += Rows) {
      prefetch_ahead<Rows>(m, i, rows, depth);
      // Four vectors go as two and two, since one alone has too few sums to hide their latency.
      Index v = 0;
      for (; v + 3 * L::count <= width && v + 4 * L::count != width; v += 3 * L::count) {
        subtract_tile<3, Rows>(m.from(i, 0), depth, source + v, target + i * step + v, step);
      }
      for (; v + 2 * L::count <= width; v += 2 * L::count) {
        subtract_tile<2, Rows>(m.from(i, 0), depth, source + v, target + i * step + v, step);
      }
      if (v < width) {
        subtract_tile<1, Rows>(m.from(i, 0), depth, source + v, target + i * step + v, step);
      }
    }
    if constexpr (Rows > 1) {
      if (i == rows) return;
      subtract_rows<Rows / 2>(m.from(i, 0), rows - i, depth, source, target + i * step, step,
                              width);
    }
  }

  /// The runs of L that a tile reads are too many, or too short, for the processor to foresee.
  template <int Rows>
  static SUNDER_INLINE void prefetch_ahead(Operator m, Index row, Index rows, Index depth) {
    constexpr Index line = 64 / sizeof(Scalar);
    if (m.row_stride == 1) {
      if (row % line != 0 || row + 2 * line >= rows) return;
      for (Index k = 0; k < depth; ++k) __builtin_prefetch(m.from(row + 2 * line, k).data, 0, 2);
    } else if (row + 2 * Rows <= rows) {
      for (Index i = row + Rows; i < row + 2 * Rows; ++i) {
        for (Index k = 0; k < depth; k += line) __builtin_prefetch(m.from(i, k).data, 0, 2);
      }
    }
  }

  template <int Vectors, int Rows>
  static SUNDER_INLINE void subtract_tile(Operator m, Index depth, const Scalar* source,
                                          Scalar* target, Offset step) {
    const Tile<L, Vectors, Rows> tile(depth, source, step, m.data, m.column_stride, m.row_stride);
    SUNDER_UNROLL
    for (int i = 0; i < Rows; ++i) {
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        Scalar* const place = target + i * step + v * L::count;
        L::store(place, L::load(place) - tile.sum(i, v, m.sign));
      }
    }
  }

  /// Blocks of `source_rows` rows are brought up to date at once, then solved four rows at a time.
  static void solve(Operator m, Index size, Scalar* x, Offset step, Index width) {
    for (Index top = 0; top < size; top += source_rows) {
      const Index bottom = std::min(size, top + source_rows);
      subtract_product(m.from(top, 0), bottom - top, top, x, x + top * step, step, width);
      for (Index i = top; i < bottom; i += 4) {
        const Index rows = std::min(4, bottom - i);
        subtract_product(m.from(i, top), rows, i - top, x + top * step, x + i * step, step, width);
        constexpr std::array by_size = {substitute<1>, substitute<2>, substitute<3>, substitute<4>};
        by_size[rows - 1](m.from(i, i), x + i * step, step, width);
      }
    }
  }

  template <int Size>
  static void substitute(const Operator& m, Scalar* x, Offset step, Index width) {
    Real reciprocals[Size];
    Scalar below[Size][Size];
    SUNDER_UNROLL
    for (int i = 0; i < Size; ++i) {
      reciprocals[i] = 1 / real_part(m(i, i));
      SUNDER_UNROLL
      for (int k = 0; k < i; ++k) below[i][k] = m(i, k);
    }
    for (Index v = 0; v < width; v += L::count) {
      Vector solved[Size];
      SUNDER_UNROLL
      for (int i = 0; i < Size; ++i) {
        Vector rest = L::load(x + i * step + v);
        SUNDER_UNROLL
        for (int k = 0; k < i; ++k) rest = L::minus_product(rest, solved[k], below[i][k]);
        solved[i] = rest * reciprocals[i];
        L::store(x + i * step + v, solved[i]);
      }
    }
  }
};

}  // namespace sunder::cpu::simd
