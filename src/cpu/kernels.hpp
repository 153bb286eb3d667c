/// The dense kernels of the CPU, as a table of functions for each instruction set.
///
/// A kernel is serial, allocates nothing, and touches no element outside its operands. The bits of
/// an element that it writes do not depend on addresses, nor on where the caller cut the rows and
/// columns of the result, provided that the cuts fall on multiples of `cut_alignment`.
#pragma once

// The `simd_` headers are compiled for one instruction set each, and include nothing from outside.
// What they need comes from here, so that no shared inline function is built for that set.
#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/scalar.hpp"

#define SUNDER_INLINE inline __attribute__((always_inline))

namespace sunder::cpu {

inline constexpr Index cut_alignment = 16;
/// The most columns of a block column.
inline constexpr Index widest_block = 256;
/// Rows of the left operand that are packed at a time: a whole number of register tiles, and about
/// half of a small L2 cache.
inline constexpr Index packed_rows = 144;

/// Part of a column-major matrix.
template <class T>
struct Block {
  T* data = nullptr;
  Offset leading = 0;

  SUNDER_INLINE T& operator()(Offset row, Offset column) const {
    return data[row + column * leading];
  }
  [[nodiscard]] SUNDER_INLINE Block from(Offset row, Offset column) const {
    return {data + row + column * leading, leading};
  }
  template <std::same_as<const T> Constant>
  SUNDER_INLINE operator Block<Constant>() const {
    return {data, leading};
  }
};

/// a·b by the schoolbook rule, without the standard's rescue of infinities.
template <class T>
SUNDER_INLINE T multiply(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// C −= ABᴴ, where A is `rows` by `depth` and B is `columns` by `depth`. `columns` and `depth` are
/// at most `widest_block`.
template <class Scalar>
struct Product {
  Block<Scalar> c;
  Block<const Scalar> a;
  Block<const Scalar> b;
  Index rows = 0;
  Index columns = 0;
  Index depth = 0;
  /// Only the lower part of C is wanted; what lies above its diagonal may be spoiled.
  bool lower = false;
  /// C holds nothing yet, and counts as zero.
  bool overwrite = false;
};

/// a·x + b·y, or its conjugate. `y` is null where there is no second term.
template <class Scalar>
struct Combination {
  const Scalar* x = nullptr;
  Scalar a = {};
  const Scalar* y = nullptr;
  Scalar b = {};
  bool conjugated = false;
};

/// The columns of a small front are padded to a multiple of this many elements.
template <class Scalar>
inline constexpr Index small_front_line = 64 / sizeof(Scalar);

/// One pivot of a small square front: its columns times `inverse` are written to `lower`, below the
/// pivot, and their product with its rows is subtracted from the later columns. Both blocks are
/// padded, and zeros may be written to `lower` above that part.
template <class Scalar>
struct SmallPivot {
  Block<Scalar> front;
  Block<Scalar> lower;
  Index rows = 0;
  Index first = 0;
  /// 1, or 2 if `symmetric`.
  Index size = 1;
  /// Only the lower part of the front counts. The pivot's rows are its columns, transposed.
  bool symmetric = false;
  bool hermitian = false;
  Scalar inverse[2][2] = {{1, 0}, {0, 1}};
};

/// The scratch elements that a kernel needs, for operands of at most these sizes.
inline Offset scratch_elements(Index rows, Index depth) {
  constexpr Index tile_rows = 48;
  return (std::min(round_up(Offset{rows}, tile_rows), Offset{packed_rows}) +
          std::min(round_up(Offset{rows}, cut_alignment), Offset{widest_block})) *
         round_up(depth, cut_alignment);
}

/// Kernels on right-hand sides, which are stored row after row, `width` elements each. L is lower
/// triangular with a real diagonal, or rectangular.
template <class Scalar>
struct SweepKernels {
  /// x = L⁻¹x
  void (*solve_lower)(Block<const Scalar> l, Index size, Scalar* x, Index width);
  /// x = L⁻ᴴx
  void (*solve_adjoint)(Block<const Scalar> l, Index size, Scalar* x, Index width);
  /// y −= Lx
  void (*subtract)(Block<const Scalar> l, Index rows, Index columns, const Scalar* x, Scalar* y,
                   Index width);
  /// x −= Lᴴy
  void (*subtract_adjoint)(Block<const Scalar> l, Index rows, Index columns, const Scalar* y,
                           Scalar* x, Index width);
  /// Adds row i of `from` to row `places[i]` of the `split` rows of `top` and then those of `rest`.
  void (*add_rows)(const Scalar* from, Index count, const Index* places, Index split, Scalar* top,
                   Scalar* rest, Index width);
  /// Copies row `places[i]` of `from` to row i of `to`.
  void (*gather_rows)(const Scalar* from, Index count, const Index* places, Scalar* to,
                      Index width);
};

/// `scratch` is aligned to 64 bytes.
template <class Scalar>
struct Kernels {
  /// Elements in a vector.
  Index lanes;
  void (*subtract_product)(const Product<Scalar>& product, Scalar* scratch);
  /// X = XL⁻ᴴ, where X is `rows` by `size`, and `size` is at most `widest_block`.
  void (*solve_rows)(Block<const Scalar> l, Index size, Block<Scalar> x, Index rows,
                     Scalar* scratch);
  bool (*all_finite)(const Scalar* values, Offset count);
  /// The largest magnitude, or 0 of none. It is not finite if a value is not.
  RealPart<Scalar> (*largest)(const Scalar* values, Index count);
  /// `to` overlaps neither term.
  void (*combine)(const Combination<Scalar>& terms, Scalar* to, Index count);
  void (*eliminate_small)(const SmallPivot<Scalar>& pivot);
  /// For a width of 1, and for multiples of `lanes`.
  SweepKernels<Scalar> one_column;
  SweepKernels<Scalar> many_columns;
};

enum class InstructionSet { baseline, avx2, avx512 };

/// Null if this processor lacks the set.
template <class Scalar>
const Kernels<Scalar>* kernels_for(InstructionSet set);

InstructionSet widest_instruction_set();

template <class Scalar>
const Kernels<Scalar>& fastest_kernels();

/// The tables themselves. Only `kernels_for` knows whether one may be called.
template <class Scalar>
const Kernels<Scalar>& baseline_kernels();
template <class Scalar>
const Kernels<Scalar>& avx2_kernels();
template <class Scalar>
const Kernels<Scalar>& avx512_kernels();

}  // namespace sunder::cpu
