#include "cpu/row_steps.hpp"

#include <cstdint>

#include "cpu/simd_rows.hpp"

namespace sunder::cpu {
namespace {

struct FourLanes {
  using Vector = double __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(16)));
  using Bits = long long __attribute__((vector_size(32)));

  static SUNDER_INLINE bool all(Bits bits) { return (bits[0] & bits[1] & bits[2] & bits[3]) != 0; }
};

using Vector = FourLanes::Vector;
using Bits = FourLanes::Bits;
constexpr Offset lanes = 4;

bool is_packed(const Columns& array, Offset columns) {
  return !array.single && array.rows == nullptr && array.row_stride == columns &&
         (columns == 1 || array.column_stride == 1);
}

/// Numbers for the rows of a piece.
using PieceNumbers = std::array<double, long_piece_rows>;

/// Returns false if one of them, or its reciprocal, is not a double.
SUNDER_INLINE bool find_powers(Powers powers, Offset first, Offset last, PieceNumbers& found) {
  unsigned widest = 0;
  for (Offset k = first; k < last; ++k) {
    const int exponent = powers.of(k);
    widest = std::max(widest, static_cast<unsigned>(exponent + 1022));
    found[k - first] =
        __builtin_bit_cast(double, static_cast<std::uint64_t>(exponent + 1023) << 52);
  }
  return widest <= 2 * 1022;
}

SUNDER_INLINE Vector reciprocal_of_power(Vector power) {
  return __builtin_bit_cast(Vector, (2046LL << 52) - __builtin_bit_cast(Bits, power));
}

/// Whole vectors of rows of a single column, with their powers.
template <class W>
SUNDER_INLINE void run_down(const AddCorrection& step, Offset first, Offset last,
                            const PieceNumbers& powers) {
  using Rows = simd::Rows<FourLanes, W>;
  typename Rows::LargestSizes solution = {};
  typename Rows::LargestSizes scaled_solution = {};
  for (Offset k = first; k < last; k += lanes) {
    W* const x = static_cast<W*>(step.x.data) + k;
    auto value = Rows::load(static_cast<const W*>(step.correction.data) + k);
    if (!step.first) value = value + Rows::load(x);
    if (step.single) value = Rows::rounded(value);
    Rows::store(x, value);
    const Vector size = Rows::size_of(value);
    solution.keep(size);
    scaled_solution.keep(size * Rows::load(&powers[k - first]));
  }
  solution.give(step.progress.all, 0, &ColumnNorms::solution);
  scaled_solution.give(step.progress.all, 0, &ColumnNorms::scaled_solution);
}

template <class W>
SUNDER_INLINE void run_down(const FindResidual& step, Offset first, Offset last,
                            const PieceNumbers& powers) {
  using Rows = simd::Rows<FourLanes, W>;
  const sunder::Product& of = step.product;
  const auto* const values = static_cast<const double*>(of.values);
  const Offset flipped = of.transposed ? 1 : 0;
  std::array<W, long_piece_rows> products;
  PieceNumbers bounds, norms, lengths;
  for (Offset k = first; k < last; ++k) {
    const Offset begin = of.pattern.row_start[k];
    const Offset end = of.pattern.row_start[k + 1];
    RowSums sums = {0, 0, 0};
    if (is_complex<W> || end - begin > row_part_length) {
      sums = of.row<W>(k, 0);
    } else {
      for (Offset e = begin; e < end; ++e) {
        const double entry = values[of.pattern.slots[e] ^ flipped];
        const double term = entry * static_cast<const double*>(of.x)[of.pattern.columns[e]];
        sums.product.re += term;
        sums.bound += std::fabs(term);
        sums.norm += std::fabs(entry);
      }
    }
    products[k - first] = as<W>(sums.product);
    bounds[k - first] = sums.bound;
    norms[k - first] = sums.norm;
    lengths[k - first] = static_cast<double>(end - begin);
  }

  const ColumnNorms& trial = step.progress.all->trial;
  typename Rows::LaneErrors errors = {};
  errors.start(Rows::repeated(trial.solution.get()), Rows::repeated(trial.scaled_solution.get()));
  for (Offset i = 0; i < last - first; i += lanes) {
    const typename Rows::RowFacts row{Rows::load(&products[i]), Rows::load(&bounds[i]),
                                      Rows::load(&norms[i]), Rows::load(&lengths[i]),
                                      Rows::load(static_cast<const W*>(step.b.data) + first + i)};
    Rows::store(static_cast<W*>(step.r.data) + first + i, row.b - row.product);
    const Vector power = Rows::load(&powers[i]);
    errors.measure(
        row, step.noise, [&](Vector x, int sign) __attribute__((always_inline)) {
          return x * (sign > 0 ? power : reciprocal_of_power(power));
        });
  }
  errors.give(step.progress.all, 0);
}

Powers powers_of(const AddCorrection& step) { return step.solution_powers; }
Powers powers_of(const FindResidual& step) { return step.right_side_powers; }

/// The step itself takes the rows past the last whole vector.
template <class W, class Step>
SUNDER_INLINE void run_column(const Step& step, StepRange range) {
  Step by_rows = step;
  by_rows.pieces.length = 1;
  for (Offset piece = range.begin; piece < range.end; ++piece) {
    const Offset first = step.pieces.first(piece);
    const Offset last = step.pieces.end(piece);
    Offset whole = last - (last - first) % lanes;
    PieceNumbers powers;
    if (find_powers(powers_of(step), first, whole, powers)) {
      run_down<W>(step, first, whole, powers);
    } else {
      whole = first;
    }
    if (whole < last) run_plainly<W>(by_rows, {whole, last, 1});
  }
}

/// Returns the first column that is left, of those from `column` on.
template <class W, class Step>
SUNDER_INLINE Offset run_vectors(const Step step, StepRange range, Offset column) {
  constexpr int most = is_complex<W> ? 2 : 4;
  if (range.columns > 1)
    return simd::Rows<FourLanes, W>::template run_tiles<most>(step, range, column);
  run_column<W>(step, range);
  return 1;
}

template <class W, class Step>
#ifdef __x86_64__
__attribute__((target("avx2")))
#endif
Offset
run_with_avx2(const Step& step, StepRange range, Offset column) {
  return run_vectors<W>(step, range, column);
}

template <class W, class Step>
bool run_pieces(const Step& step, StepRange range, InstructionSet set) {
  const bool down =
      range.columns == 1 && step.pieces.length <= long_piece_rows && step.progress.all->active;
  if ((range.columns < lanes && !down) || step.progress.members.count > 1) return false;
  Offset j = 0;
#ifdef __x86_64__
  if (set == InstructionSet::avx512) j = run_with_avx512<W>(step, range);
#endif
  j = set == InstructionSet::baseline ? run_vectors<W>(step, range, j)
                                      : run_with_avx2<W>(step, range, j);
  for (; j < range.columns; ++j) {
    for (Offset piece = range.begin; piece < range.end; ++piece) {
      step.template run<W>(piece, j);
    }
  }
  return true;
}

}  // namespace

template <class W>
bool run_across(const KeepBest& step, StepRange range, InstructionSet /*set*/) {
  const ColumnProgress* const progress = step.progress.all;
  if (!is_packed(step.trial, range.columns) || !is_packed(step.best, range.columns) ||
      step.progress.members.count > 1 ||
      !std::all_of(progress, progress + range.columns,
                   [](const ColumnProgress& column) { return column.trial_is_best; })) {
    return false;
  }
  std::copy(row_of<W>(step.trial, range.begin), row_of<W>(step.trial, range.end),
            row_of<W>(step.best, range.begin));
  return true;
}

template <class W>
bool run_across(const AddCorrection& step, StepRange range, InstructionSet set) {
  return is_packed(step.correction, range.columns) && is_packed(step.x, range.columns) &&
         run_pieces<W>(step, range, set);
}

template <class W>
bool run_across(const FindResidual& step, StepRange range, InstructionSet set) {
  return is_packed(step.b, range.columns) && is_packed(step.r, range.columns) &&
         run_pieces<W>(step, range, set);
}

SUNDER_INSTANTIATE_ACROSS(KeepBest)
SUNDER_INSTANTIATE_ACROSS(AddCorrection)
SUNDER_INSTANTIATE_ACROSS(FindResidual)

}  // namespace sunder::cpu
