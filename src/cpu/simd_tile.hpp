/// Vectors, and the tile of registers in which every matrix product is summed.
///
/// All of `simd` is a template on a `Set`, which gives `vector_bytes` and `tile_columns`. Each
/// instruction set so has symbols of its own, and the linker cannot mix them.
#pragma once

#include "cpu/kernels.hpp"

#define SUNDER_UNROLL _Pragma("GCC unroll 16")

namespace sunder::cpu::simd {

/// Consecutive scalars in one register; complex ones as (real, imaginary) pairs.
template <class Set, class ScalarParameter>
struct Lanes {
  using Scalar = ScalarParameter;
  using Real = RealPart<Scalar>;
  using Vector __attribute__((vector_size(Set::vector_bytes))) = Real;

  static constexpr bool complex = is_complex<Scalar>;
  static constexpr int parts = complex ? 2 : 1;
  static constexpr int count = Set::vector_bytes / sizeof(Scalar);
  /// A full tile: the sums, one step of the left operand and one broadcast fill the registers.
  static constexpr int tile_vectors = 3;
  static constexpr int tile_rows = tile_vectors * count;
  static constexpr int tile_columns = Set::tile_columns / parts;

  static SUNDER_INLINE Vector load(const Scalar* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static SUNDER_INLINE void store(Scalar* to, Vector vector) {
    std::memcpy(static_cast<void*>(to), &vector, sizeof vector);
  }
  static SUNDER_INLINE Scalar lane(Vector vector, int index) {
    if constexpr (complex) {
      return {vector[2 * index], vector[2 * index + 1]};
    } else {
      return vector[index];
    }
  }
  static SUNDER_INLINE Scalar total(Vector vector) {
    Scalar sums[count];
    SUNDER_UNROLL
    for (int i = 0; i < count; ++i) sums[i] = lane(vector, i);
    SUNDER_UNROLL
    for (int i = 0; i < count - 1; ++i) sums[(count - 2 - i) / 2] += sums[count - 1 - i];
    return sums[0];
  }

  /// (−imaginary, real) for each pair.
  static SUNDER_INLINE Vector times_i(Vector vector) {
    return times_i(vector, std::make_index_sequence<count * parts>{});
  }
  /// (imaginary, real) for each pair.
  static SUNDER_INLINE Vector swapped(Vector vector) {
    return swapped(vector, std::make_index_sequence<count * parts>{});
  }

  /// from − vector·factor
  static SUNDER_INLINE Vector minus_product(Vector from, Vector vector, Scalar factor) {
    if constexpr (complex) {
      return from - vector * factor.real() - times_i(vector) * factor.imag();
    } else {
      return from - vector * factor;
    }
  }

 private:
  template <std::size_t... Part>
  static SUNDER_INLINE Vector swapped(Vector vector, std::index_sequence<Part...> /*parts*/) {
    return Vector{vector[Part ^ 1]...};
  }
  template <std::size_t... Part>
  static SUNDER_INLINE Vector times_i(Vector vector, std::index_sequence<Part...> /*parts*/) {
    return swapped(vector) * Vector{Real(Part % 2 == 0 ? -1 : 1)...};
  }
};

/// Σₖ a(k)·b(k, j) for j < `Columns`, where a(k) is `Vectors` vectors and b(k, j) one scalar. Each
/// sum runs over rising k. The real and the imaginary parts of b are summed apart, so that the
/// inner loop is the real one.
template <class L, int Vectors, int Columns>
class Tile {
 public:
  using Scalar = typename L::Scalar;
  using Real = typename L::Real;
  using Vector = typename L::Vector;

  SUNDER_INLINE Tile(Index depth, const Scalar* a, Offset a_step, const Scalar* b, Offset b_step,
                     Offset b_stride) {
    SUNDER_UNROLL
    for (int j = 0; j < Columns * L::parts; ++j) {
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) sums_[j][v] = Vector{};
    }
    _Pragma("GCC unroll 2") for (Index k = 0; k < depth; ++k) {
      Vector left[Vectors];
      SUNDER_UNROLL
      for (int v = 0; v < Vectors; ++v) left[v] = L::load(a + k * a_step + v * L::count);
      SUNDER_UNROLL
      for (int j = 0; j < Columns * L::parts; ++j) {
        const Real right =
            reinterpret_cast<const Real*>(b + k * b_step + j / L::parts * b_stride)[j % L::parts];
        SUNDER_UNROLL
        for (int v = 0; v < Vectors; ++v) sums_[j][v] += left[v] * right;
      }
    }
  }

  /// With `sign` −1, the sum for the conjugate of b.
  [[nodiscard]] SUNDER_INLINE Vector sum(int column, int vector, Real sign) const {
    if constexpr (L::complex) {
      return sums_[2 * column][vector] + L::times_i(sums_[2 * column + 1][vector]) * sign;
    } else {
      return sums_[column][vector];
    }
  }

 private:
  Vector sums_[Columns * L::parts][Vectors];
};

}  // namespace sunder::cpu::simd
