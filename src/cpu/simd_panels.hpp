/// The kernels of the factorization. Both first pack their operands into slivers: a few rows, all
/// the columns, contiguous and padded with zeros, so that a tile reads each as one stream.
#pragma once

#include "cpu/simd_tile.hpp"

namespace sunder::cpu::simd {

template <class L>
class Panels {
 public:
  using Scalar = typename L::Scalar;
  using Real = typename L::Real;
  using Vector = typename L::Vector;

  static void subtract_product(const Product<Scalar>& product, Scalar* scratch) {
    const Index depth = product.depth;
    Scalar* const left = scratch;
    Scalar* const right = scratch + left_elements(product.rows, depth);
    const bool same = product.a.data == product.b.data && product.a.leading == product.b.leading &&
                      product.columns <= product.rows && product.rows <= packed_rows;
    if (!same) pack<tile_columns>(product.b, product.columns, depth, right);

    for (Index top = 0; top < product.rows; top += packed_rows) {
      const Index bottom = top + std::min(packed_rows, product.rows - top);
      pack<tile_rows>(product.a.from(top, 0), bottom - top, depth, left);
      const Index columns = product.lower ? std::min(product.columns, bottom) : product.columns;
      for (Index j = 0; j < columns; j += tile_columns) {
        const Scalar* const b =
            same ? left + j / tile_rows * tile_rows * depth + j % tile_rows : right + j * depth;
        const Offset b_step = same ? tile_rows : tile_columns;
        Index i = product.lower ? std::max(top, j / L::count * L::count) : top;
        while (i < bottom) {
          const Index skipped = (i - top) % tile_rows;
          const Index rows = std::min(tile_rows - skipped, bottom - i);
          const Scalar* const a = left + (i - top - skipped) * depth + skipped;
          if (rows > 2 * L::count) {
            subtract_tile<3>(product, i, j, rows, a, b, b_step);
          } else if (rows > L::count) {
            subtract_tile<2>(product, i, j, rows, a, b, b_step);
          } else {
            subtract_tile<1>(product, i, j, rows, a, b, b_step);
          }
          i += rows;
        }
      }
    }
  }

  static void solve_rows(Block<const Scalar> l, Index size, Block<Scalar> x, Index rows,
                         Scalar* scratch) {
    Triangle triangle{scratch + left_elements(rows, size), size};
    pack<tile_columns>(l, size, size, triangle.packed);
    for (Index j = 0; j < size; ++j) triangle.reciprocals[j] = 1 / real_part(l(j, j));

    for (Index top = 0; top < rows; top += packed_rows) {
      const Index bottom = top + std::min(packed_rows, rows - top);
      pack<tile_rows>(x.from(top, 0), bottom - top, size, scratch);
      for (Index i = top; i < bottom; i += tile_rows) {
        Scalar* const sliver = scratch + (i - top) * size;
        const Index height = std::min(tile_rows, bottom - i);
        if (height > 2 * L::count) {
          solve_sliver<3>(triangle, sliver, x.from(i, 0), height);
        } else if (height > L::count) {
          solve_sliver<2>(triangle, sliver, x.from(i, 0), height);
        } else {
          solve_sliver<1>(triangle, sliver, x.from(i, 0), height);
        }
      }
    }
  }

 private:
  static constexpr Index tile_rows = L::tile_rows;
  static constexpr Index tile_columns = L::tile_columns;
  static_assert(packed_rows % tile_rows == 0 && tile_rows % tile_columns == 0);

  struct Triangle {
    SUNDER_INLINE Triangle(Scalar* room, Index columns) : packed(room), size(columns) {}

    Scalar* packed;
    Index size;
    Real reciprocals[widest_block];
  };

  static SUNDER_INLINE Offset left_elements(Index rows, Index depth) {
    return round_up(std::min(rows, packed_rows), tile_rows) * depth;
  }

  /// A few columns at a time, so that both the reads and the writes are runs of whole cache lines.
  template <Index Rows>
  static void pack(Block<const Scalar> from, Index rows, Index depth, Scalar* to) {
    constexpr Index columns_at_a_time = 8;
    const Index whole = rows / Rows * Rows;
    for (Index first = 0; first < depth; first += columns_at_a_time) {
      const Index last = std::min(depth, first + columns_at_a_time);
      for (Index i = 0; i < whole; i += Rows) {
        for (Index k = first; k < last; ++k) copy<Rows>(&from(i, k), to + i * depth + k * Rows);
      }
      if (whole == rows) continue;
      for (Index k = first; k < last; ++k) {
        copy_padded<Rows>(&from(whole, k), rows - whole, to + whole * depth + k * Rows);
      }
    }
  }

  template <Index Rows>
  static SUNDER_INLINE void copy(const Scalar* from, Scalar* to) {
    if constexpr (Rows % L::count == 0) {
      SUNDER_UNROLL
      for (Index i = 0; i < Rows; i += L::count) L::store(to + i, L::load(from + i));
    } else {
      std::memcpy(to, from, Rows * sizeof(Scalar));
    }
  }

  template <Index Rows>
  static SUNDER_INLINE void copy_padded(const Scalar* from, Index rows, Scalar* to) {
    constexpr Index step = Rows % L::count == 0 ? L::count : Rows;
    SUNDER_UNROLL
    for (Index i = 0; i < Rows; i += step) {
      if (i + step <= rows) {
        copy<step>(from + i, to + i);
        continue;
      }
      std::memset(static_cast<void*>(to + i), 0, step * sizeof(Scalar));
      SUNDER_UNROLL
      for (Index lane = 0; lane < step - 1; ++lane) {
        if (i + lane < rows) to[i + lane] = from[i + lane];
      }
    }
  }

  /// Subtracts `sum` from the first `lanes` elements of `to`.
  static SUNDER_INLINE void subtract_lanes(Scalar* to, Vector sum, Index lanes, bool overwrite) {
    if (lanes >= L::count) {
      L::store(to, (overwrite ? Vector{} : L::load(to)) - sum);
      return;
    }
    SUNDER_UNROLL
    for (int i = 0; i < L::count - 1; ++i) {
      if (i < lanes) to[i] = (overwrite ? Scalar{} : to[i]) - L::lane(sum, i);
    }
  }

  static SUNDER_INLINE void store_lanes(Scalar* to, Vector vector, Index lanes) {
    if (lanes >= L::count) {
      L::store(to, vector);
      return;
    }
    SUNDER_UNROLL
    for (int i = 0; i < L::count - 1; ++i) {
      if (i < lanes) to[i] = L::lane(vector, i);
    }
  }

  template <int Vectors>
  static __attribute__((noinline)) void subtract_tile(const Product<Scalar>& product, Index row,
                                                      Index column, Index rows, const Scalar* a,
                                                      const Scalar* b, Offset b_step) {
    const Block<Scalar> c = product.c.from(row, column);
    const Index columns = product.columns - column;
    const bool overwrite = product.overwrite;
    SUNDER_UNROLL
    for (int j = 0; j < tile_columns; ++j) {
      if (j >= columns) break;
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) __builtin_prefetch(&c(v * L::count, j));
      __builtin_prefetch(&c(rows - 1, j));
    }
    const Tile<L, Vectors, tile_columns> tile(product.depth, a, tile_rows, b, b_step, 1);
    SUNDER_UNROLL
    for (int j = 0; j < tile_columns; ++j) {
      if (j >= columns) break;
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Index lanes = v + 1 < Vectors ? L::count : rows - v * L::count;
        subtract_lanes(&c(v * L::count, j), tile.sum(j, v, -1), lanes, overwrite);
      }
    }
  }

  template <int Vectors>
  static void solve_sliver(const Triangle& triangle, Scalar* sliver, Block<Scalar> x, Index rows) {
    for (Index first = 0; first < triangle.size; first += tile_columns) {
      if (first > 0) subtract_solved<Vectors>(triangle, sliver, first);
      substitute<Vectors>(triangle, sliver, first, x, rows);
    }
  }

  /// Takes the columns before `first` from the tile of columns that starts there. A function of its
  /// own, like `subtract_tile`, because the sums need every register.
  template <int Vectors>
  static __attribute__((noinline)) void subtract_solved(const Triangle& triangle, Scalar* sliver,
                                                        Index first) {
    const Tile<L, Vectors, tile_columns> tile(
        first, sliver, tile_rows, triangle.packed + first * triangle.size, tile_columns, 1);
    SUNDER_UNROLL
    for (int j = 0; j < tile_columns; ++j) {
      if (first + j >= triangle.size) break;
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        Scalar* const place = sliver + (first + j) * tile_rows + v * L::count;
        L::store(place, L::load(place) - tile.sum(j, v, -1));
      }
    }
  }

  /// Solves within one tile of columns. The answer goes to both `sliver` and `x`.
  template <int Vectors>
  static SUNDER_INLINE void substitute(const Triangle& triangle, Scalar* sliver, Index first,
                                       Block<Scalar> x, Index rows) {
    const Index columns = std::min(tile_columns, triangle.size - first);
    const Block<const Scalar> l{triangle.packed + first * (triangle.size + tile_columns),
                                tile_columns};
    Scalar* const tile = sliver + first * tile_rows;
    for (Index j = 0; j < columns; ++j) {
      Vector rest[Vectors];
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) rest[v] = L::load(tile + j * tile_rows + v * L::count);
      for (Index k = 0; k < j; ++k) {
        SUNDER_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          rest[v] = L::minus_product(rest[v], L::load(tile + k * tile_rows + v * L::count),
                                     conjugate(l(j, k)));
        }
      }
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Vector solved = rest[v] * triangle.reciprocals[first + j];
        L::store(tile + j * tile_rows + v * L::count, solved);
        store_lanes(&x(v * L::count, first + j), solved,
                    v + 1 < Vectors ? L::count : rows - v * L::count);
      }
    }
  }
};

}  // namespace sunder::cpu::simd
