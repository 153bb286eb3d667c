/// `MoveColumns` in double precision. A block of rows is moved first and checked
/// afterwards, and the step itself moves it again if a number was not finite.
#include "cpu/row_steps.hpp"

namespace sunder::cpu {
namespace {

constexpr Offset block_rows = 32;
constexpr Offset line_bytes = 64;

/// What each part of a number in row k is multiplied by.
template <class W>
SUNDER_INLINE W multipliers(const MoveColumns& step, Offset k) {
  const double power = power_or_nan(step.powers.of(k));
  return as<W>({power, step.conjugated ? -power : power});
}

SUNDER_INLINE double by_parts(double x, double by) { return x * by; }
SUNDER_INLINE WideComplex by_parts(WideComplex x, WideComplex by) {
  return {x.re * by.re, x.im * by.im};
}

template <class W>
bool move_column(const MoveColumns& shared, Offset first, Offset last) {
  const MoveColumns step = shared;
  FiniteWatch watch;
  for (Offset k = first; k < last; ++k) {
    const W moved = by_parts(*row_of<W>(step.from, k), multipliers<W>(step, k));
    watch.see(moved);
    *row_of<W>(step.to, k) = moved;
  }
  return watch.all_finite();
}

/// Rows that a permutation scatters are prefetched, up to `end`.
template <class W>
bool move_rows(const MoveColumns& step, StepRange block, Offset end) {
  constexpr Offset ahead = 8;
  constexpr Offset line = line_bytes / sizeof(W);
  FiniteWatch watch;
  for (Offset k = block.begin; k < block.end; ++k) {
    for (Offset j = 0; j < block.columns && k + ahead < end; j += line) {
      __builtin_prefetch(row_of<W>(step.from, k + ahead) + j);
      __builtin_prefetch(row_of<W>(step.to, k + ahead) + j, 1);
    }
    const W* __restrict const from = row_of<W>(step.from, k);
    W* __restrict const to = row_of<W>(step.to, k);
    const W power = multipliers<W>(step, k);
    for (Offset j = 0; j < block.columns; ++j) watch.see(to[j] = by_parts(from[j], power));
  }
  return watch.all_finite();
}

/// Between layouts: a few columns at a time, so that each cache line of both sides is used whole.
template <class W>
bool move_across(const MoveColumns& step, StepRange block, Offset end) {
  constexpr Offset line = line_bytes / sizeof(W);
  std::array<const W*, 2 * block_rows> from;
  std::array<W*, 2 * block_rows> to;
  std::array<W, block_rows> powers;
  const Offset rows = block.end - block.begin;
  for (Offset i = 0; i < 2 * block_rows; ++i) {
    from[i] = row_of<W>(step.from, std::min(block.begin + i, end - 1));
    to[i] = row_of<W>(step.to, std::min(block.begin + i, end - 1));
    if (i < rows) powers[i] = multipliers<W>(step, block.begin + i);
  }
  const Offset from_stride = step.from.column_stride;
  const Offset to_stride = step.to.column_stride;
  FiniteWatch watch;
  const auto move = [&](Offset i, Offset j) {
    watch.see(to[i][j * to_stride] = by_parts(from[i][j * from_stride], powers[i]));
  };
  Offset j = 0;
  for (; j + line <= block.columns; j += line) {
    for (Offset i = 0; i < rows; ++i) {
      __builtin_prefetch(from[i + block_rows] + (j + i % line) * from_stride);
      __builtin_prefetch(to[i + block_rows] + (j + i % line) * to_stride, 1);
      for (Offset k = 0; k < line; ++k) move(i, j + k);
    }
  }
  for (; j < block.columns; ++j) {
    for (Offset i = 0; i < rows; ++i) move(i, j);
  }
  return watch.all_finite();
}

/// In place nothing can be moved again.
template <class W>
void move_in_place(const MoveColumns& step, StepRange range) {
  for (Offset k = range.begin; k < range.end; ++k) {
    const W* const from = row_of<W>(step.from, k);
    W* const to = row_of<W>(step.to, k);
    const W power = multipliers<W>(step, k);
    for (Offset j = 0; j < range.columns; ++j) {
      const W moved = by_parts(from[j * step.from.column_stride], power);
      if (is_finite(moved)) [[likely]] {
        to[j * step.to.column_stride] = moved;
      } else {
        step.run<W>(k, j);
      }
    }
  }
}

}  // namespace

template <class W>
bool run_across(const MoveColumns& step, StepRange range, InstructionSet /*set*/) {
  if (step.from.single || step.to.single || step.column_sign != 0 || step.spoiled != nullptr) {
    return false;
  }
  if (step.from.data == step.to.data) {
    move_in_place<W>(step, range);
    return true;
  }
  const bool whole_rows = step.from.column_stride == 1 && step.to.column_stride == 1;
  const Offset rows = range.columns == 1 ? 32 * block_rows : block_rows;
  for (Offset first = range.begin; first < range.end; first += rows) {
    const StepRange block{first, std::min(range.end, first + rows), range.columns};
    const bool finite = range.columns == 1 ? move_column<W>(step, block.begin, block.end)
                        : whole_rows       ? move_rows<W>(step, block, range.end)
                                           : move_across<W>(step, block, range.end);
    if (!finite) run_plainly<W>(step, block);
  }
  return true;
}

template bool run_across<double>(const MoveColumns&, StepRange, InstructionSet);
template bool run_across<WideComplex>(const MoveColumns&, StepRange, InstructionSet);

}  // namespace sunder::cpu
