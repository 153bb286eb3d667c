/// The steps of refinement on vectors that run across whole rows.
#pragma once

#include "cpu/row_steps.hpp"
#include "cpu/simd_complex.hpp"

namespace sunder::cpu::simd {

SUNDER_INLINE double length_of_row(const MatrixPattern& pattern, Offset k) {
  return static_cast<double>(pattern.row_start[k + 1] - pattern.row_start[k]);
}

/// `Set` has a `Vector` of doubles, as many `Floats`, its `Bits` as integers, and says whether
/// `all` of those are set. `W` is `double` or `WideComplex`. No member has an initializer, since
/// GCC builds implicit constructors without the set's target.
template <class Set, class W>
struct Rows {
  using Vector = typename Set::Vector;
  using Bits = typename Set::Bits;
  static constexpr Offset lanes = sizeof(Vector) / sizeof(double);
  using Complex = ComplexLanes<Set>;
  /// A `W` in each lane.
  using Numbers = std::conditional_t<is_complex<W>, Complex, Vector>;
  static constexpr Offset line = 64 / sizeof(W);

  static SUNDER_INLINE Vector load(const double* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof(vector));
    return vector;
  }
  static SUNDER_INLINE void store(double* to, Vector vector) {
    std::memcpy(to, &vector, sizeof(vector));
  }
  static SUNDER_INLINE Vector repeated(double x) { return x - Vector{}; }
  static SUNDER_INLINE Vector either(Bits first, Vector a, Vector b) { return first != 0 ? a : b; }

  static SUNDER_INLINE Complex load(const WideComplex* from) { return Complex::load(from); }
  static SUNDER_INLINE void store(WideComplex* to, const Complex& x) { x.store(to); }
  static SUNDER_INLINE Complex repeated(WideComplex x) { return {repeated(x.re), repeated(x.im)}; }
  static SUNDER_INLINE Complex either(Bits first, const Complex& a, const Complex& b) {
    return {either(first, a.re, b.re), either(first, a.im, b.im)};
  }

  /// These do in each lane what their namesakes in `plan` do.
  static SUNDER_INLINE Vector size_of(Vector x) {
    return __builtin_bit_cast(Vector, __builtin_bit_cast(Bits, x) & LLONG_MAX);
  }
  static SUNDER_INLINE Vector size_of(const Complex& x) { return x.sizes(); }
  /// To single precision. It is volatile for the reason that `rounded_if` gives.
  static SUNDER_INLINE Vector rounded(Vector x) {
    const volatile auto narrow = __builtin_convertvector(x, typename Set::Floats);
    return __builtin_convertvector(narrow, Vector);
  }
  static SUNDER_INLINE Complex rounded(const Complex& x) { return {rounded(x.re), rounded(x.im)}; }
  static SUNDER_INLINE Vector capped(Vector sum) { return sum > DBL_MAX ? repeated(DBL_MAX) : sum; }
  static SUNDER_INLINE Vector ratio(Vector above, Vector below) {
    return above == 0 ? Vector{} : above / capped(below);
  }
  static SUNDER_INLINE Vector scaled(Vector x, int exponent) {
    if (exponent >= -1022 && exponent <= 1023) return x * sunder::scaled(1.0, exponent);
    for (int lane = 0; lane < lanes; ++lane) x[lane] = std::ldexp(x[lane], exponent);
    return x;
  }
  /// `std::fmin`, of numbers that are not negative: there a NaN has the larger bits.
  static SUNDER_INLINE Vector smaller(Vector a, Vector b) {
    return __builtin_bit_cast(Bits, size_of(b)) < __builtin_bit_cast(Bits, size_of(a)) ? b : a;
  }

  struct LargestSizes {
    Bits bits;

    SUNDER_INLINE void keep(Vector sizes) {
      const auto other = __builtin_bit_cast(Bits, size_of(sizes));
      bits = other > bits ? other : bits;
    }
    /// Hands each lane to one of the trial's norms of its column, if that is active. With a
    /// `stride` of 0 all lanes have the same column.
    SUNDER_INLINE void give(ColumnProgress* progress, Offset stride,
                            LargestSize ColumnNorms::*norm) const {
      for (int lane = 0; lane < lanes; ++lane) {
        ColumnProgress& column = progress[lane * stride];
        if (column.active) (column.trial.*norm).take(__builtin_bit_cast(Vector, bits)[lane]);
      }
    }
  };

  static SUNDER_INLINE Bits active_lanes(const ColumnProgress* progress) {
    Bits active = {};
    for (int lane = 0; lane < lanes; ++lane) active[lane] = progress[lane].active;
    return active != 0;
  }
  static SUNDER_INLINE Vector norms_of(const ColumnProgress* progress,
                                       LargestSize ColumnNorms::*norm) {
    Vector norms = {};
    for (int lane = 0; lane < lanes; ++lane) norms[lane] = (progress[lane].trial.*norm).get();
    return norms;
  }

  /// Rows [`first`, `last`) of `Vectors` vectors of columns, from `column` on.
  template <int Vectors>
  static SUNDER_INLINE void run_tile(const AddCorrection& step, Offset first, Offset last,
                                     Offset column) {
    ColumnProgress* const progress = step.progress.all + column;
    struct Part {
      Bits active;
      LargestSizes solution;
      LargestSizes scaled_solution;
    };
    Part parts[Vectors] = {};  // NOLINT(modernize-avoid-c-arrays)
    for (int v = 0; v < Vectors; ++v) parts[v].active = active_lanes(progress + v * lanes);
    for (Offset k = first; k < last; ++k) {
      const int power = step.solution_powers.of(k);
#pragma GCC unroll 6
      for (int v = 0; v < Vectors; ++v) {
        W* const x = row_of<W>(step.x, k) + column + v * lanes;
        Numbers value = load(row_of<W>(step.correction, k) + column + v * lanes);
        if (!step.first) value = value + load(x);
        if (step.single) value = rounded(value);
        store(x, either(parts[v].active, value, load(x)));
        const Vector size = size_of(value);
        parts[v].solution.keep(size);
        parts[v].scaled_solution.keep(scaled(size, power));
      }
    }
    for (int v = 0; v < Vectors; ++v) {
      parts[v].solution.give(progress + v * lanes, 1, &ColumnNorms::solution);
      parts[v].scaled_solution.give(progress + v * lanes, 1, &ColumnNorms::scaled_solution);
    }
  }

  /// What `FindResidual` knows of the element in each lane.
  struct RowFacts {
    Numbers product;
    Vector bound;
    Vector norm;
    Vector length;
    Numbers b;
  };

  /// The errors in each lane.
  class LaneErrors {
   public:
    SUNDER_INLINE void start(Vector solution, Vector scaled_solution) {
      solution_ = solution;
      scaled_solution_ = scaled_solution;
    }

    /// `scale(x, sign)` multiplies by the right side's powers, or with a `sign` of -1 divides.
    template <class Scale>
    SUNDER_INLINE void measure(const RowFacts& row, double noise, const Scale& scale) {
      const Vector r_size = size_of(row.b - row.product);
      const Vector b_size = size_of(row.b);
      const Vector row_scale = capped(row.norm) * solution_;
      const Vector least_scale = smaller(row_scale, scale(2 * row.length * scaled_solution_, -1));
      const Vector componentwise = ratio(r_size, row.bound + b_size);
      const Bits sound = row.bound + b_size > noise * (least_scale + b_size);
      omega1_.keep(sound ? componentwise : Vector{});
      if (!Set::all(sound)) {
        omega2_.keep(sound ? Vector{} : ratio(r_size, row.bound + least_scale));
      }
      componentwise_.keep(componentwise);
      rowwise_.keep(ratio(r_size, row_scale + b_size));
      residual_.keep(r_size);
      right_side_.keep(b_size);
      matrix_.keep(capped(row.norm));
      scaled_right_side_.keep(scale(b_size, 1));
    }

    SUNDER_INLINE void give(ColumnProgress* progress, Offset stride) const {
      omega1_.give(progress, stride, &ColumnNorms::omega1);
      omega2_.give(progress, stride, &ColumnNorms::omega2);
      componentwise_.give(progress, stride, &ColumnNorms::componentwise);
      rowwise_.give(progress, stride, &ColumnNorms::rowwise);
      residual_.give(progress, stride, &ColumnNorms::residual);
      right_side_.give(progress, stride, &ColumnNorms::right_side);
      matrix_.give(progress, stride, &ColumnNorms::matrix);
      scaled_right_side_.give(progress, stride, &ColumnNorms::scaled_right_side);
    }

   private:
    Vector solution_;
    Vector scaled_solution_;
    LargestSizes omega1_, omega2_, componentwise_, rowwise_;
    LargestSizes residual_, right_side_, matrix_, scaled_right_side_;
  };

  /// The errors of one vector of columns.
  class ResidualNorms {
   public:
    SUNDER_INLINE void start(ColumnProgress* progress) {
      progress_ = progress;
      active_ = active_lanes(progress);
      errors_.start(norms_of(progress, &ColumnNorms::solution),
                    norms_of(progress, &ColumnNorms::scaled_solution));
    }

    SUNDER_INLINE void measure(const FindResidual& step, Offset k, Offset column, Numbers product,
                               Vector bound, double norm) {
      const Numbers b = load(row_of<W>(step.b, k) + column);
      store(row_of<W>(step.r, k) + column, either(active_, b - product, Numbers{}));
      const int power = step.right_side_powers.of(k);
      errors_.measure(
          {product, bound, repeated(norm), repeated(length_of_row(step.product.pattern, k)), b},
          step.noise, [&](Vector x, int sign) __attribute__((always_inline)) {
            return scaled(x, sign * power);
          });
    }

    /// For a row that was summed in parts.
    SUNDER_INLINE void measure_long(const FindResidual& step, Offset k, Offset column) {
      W products[lanes];  // NOLINT(modernize-avoid-c-arrays)
      Vector bound = {};
      RowSums sums = {};
      for (int lane = 0; lane < lanes; ++lane) {
        sums = step.product.row<W>(k, column + lane);
        products[lane] = as<W>(sums.product);
        bound[lane] = sums.bound;
      }
      measure(step, k, column, load(products), bound, sums.norm);
    }

    SUNDER_INLINE void finish() const { errors_.give(progress_, 1); }

   private:
    ColumnProgress* progress_;
    Bits active_;
    LaneErrors errors_;
  };

  template <int Vectors>
  static SUNDER_INLINE void run_tile(const FindResidual& step, Offset first, Offset last,
                                     Offset column) {
    ResidualNorms norms[Vectors] = {};  // NOLINT(modernize-avoid-c-arrays)
    for (int v = 0; v < Vectors; ++v) norms[v].start(step.progress.all + column + v * lanes);
    const sunder::Product& of = step.product;
    const auto* const values = static_cast<const W*>(of.values);
    const W* const x = static_cast<const W*>(of.x) + column;
    constexpr Offset entries_ahead = 32;
    const Offset last_entry = of.pattern.row_start[last] - 1;
    for (Offset k = first; k < last; ++k) {
      const Offset begin = of.pattern.row_start[k];
      const Offset end = of.pattern.row_start[k + 1];
      if (end - begin > row_part_length) {
        for (int v = 0; v < Vectors; ++v) norms[v].measure_long(step, k, column + v * lanes);
        continue;
      }
      // A tile's part of a row is too short for the processor to foresee the next.
      constexpr Offset ahead = 4;
      for (Offset j = 0; j < Vectors * lanes && k + ahead < last; j += line) {
        __builtin_prefetch(row_of<W>(step.b, k + ahead) + column + j);
        __builtin_prefetch(row_of<W>(step.r, k + ahead) + column + j, 1);
      }
      Numbers product[Vectors] = {};  // NOLINT(modernize-avoid-c-arrays)
      Vector bound[Vectors] = {};     // NOLINT(modernize-avoid-c-arrays)
      double norm = 0;
      for (Offset e = begin; e < end; ++e) {
        const W entry = values[of.pattern.slots[e] ^ (of.transposed ? 1 : 0)];
        const W* const row = x + of.pattern.columns[e] * of.columns;
        const W* const later =
            x + of.pattern.columns[std::min(e + entries_ahead, last_entry)] * of.columns;
        for (Offset j = 0; j < Vectors * lanes; j += line) __builtin_prefetch(later + j);
        const double size = sunder::size_of(entry);
        norm += size;
#pragma GCC unroll 6
        for (int v = 0; v < Vectors; ++v) {
          const Numbers element = load(row + v * lanes);
          const Numbers term = repeated(entry) * element;
          product[v] = product[v] + term;
          bound[v] += is_complex<W> ? size * size_of(element) : size_of(term);
        }
      }
#pragma GCC unroll 6
      for (int v = 0; v < Vectors; ++v) {
        norms[v].measure(step, k, column + v * lanes, product[v], bound[v], norm);
      }
    }
    for (const ResidualNorms& part : norms) part.finish();
  }

  /// Takes the whole vectors of columns from `column` on, in tiles of up to `Most`. Returns the
  /// first column that is left.
  template <int Most, class Step>
  static SUNDER_INLINE Offset run_tiles(const Step step, StepRange range, Offset column) {
    const Offset end = range.columns - (range.columns - column) % lanes;
    for (Offset piece = range.begin; piece < range.end && column < end; ++piece) {
      const Offset first = step.pieces.first(piece);
      const Offset last = step.pieces.end(piece);
      Offset j = column;
      for (; j + Most * lanes <= end; j += Most * lanes) run_tile<Most>(step, first, last, j);
      for (; j + 2 * lanes <= end; j += 2 * lanes) run_tile<2>(step, first, last, j);
      if (j < end) run_tile<1>(step, first, last, j);
    }
    return end;
  }
};

}  // namespace sunder::cpu::simd
