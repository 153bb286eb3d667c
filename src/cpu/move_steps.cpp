/// `MoveColumns` on real numbers in double precision. A block of rows is moved first and checked
/// afterwards, and the step itself moves it again if a number was not finite.
#include "cpu/row_steps.hpp"

namespace sunder::cpu {
namespace {

constexpr Offset block_rows = 32;
constexpr Offset line = 8;

bool move_column(const MoveColumns& shared, Offset first, Offset last) {
  const Columns from = shared.from;
  const Columns to = shared.to;
  const Powers powers = shared.powers;
  FiniteWatch watch;
  for (Offset k = first; k < last; ++k) {
    const double moved = *row_of(from, k) * power_or_nan(powers.of(k));
    watch.see(moved);
    *row_of(to, k) = moved;
  }
  return watch.all_finite();
}

/// Rows that a permutation scatters are prefetched, up to `end`.
bool move_rows(const MoveColumns& step, StepRange block, Offset end) {
  constexpr Offset ahead = 8;
  FiniteWatch watch;
  for (Offset k = block.begin; k < block.end; ++k) {
    for (Offset j = 0; j < block.columns && k + ahead < end; j += line) {
      __builtin_prefetch(row_of(step.from, k + ahead) + j);
      __builtin_prefetch(row_of(step.to, k + ahead) + j, 1);
    }
    const double* __restrict const from = row_of(step.from, k);
    double* __restrict const to = row_of(step.to, k);
    const double power = power_or_nan(step.powers.of(k));
    for (Offset j = 0; j < block.columns; ++j) watch.see(to[j] = from[j] * power);
  }
  return watch.all_finite();
}

/// Between layouts: a few columns at a time, so that each cache line of both sides is used whole.
bool move_across(const MoveColumns& step, StepRange block, Offset end) {
  std::array<const double*, 2 * block_rows> from;
  std::array<double*, 2 * block_rows> to;
  std::array<double, block_rows> powers;
  const Offset rows = block.end - block.begin;
  for (Offset i = 0; i < 2 * block_rows; ++i) {
    from[i] = row_of(step.from, std::min(block.begin + i, end - 1));
    to[i] = row_of(step.to, std::min(block.begin + i, end - 1));
    if (i < rows) powers[i] = power_or_nan(step.powers.of(block.begin + i));
  }
  const Offset from_stride = step.from.column_stride;
  const Offset to_stride = step.to.column_stride;
  FiniteWatch watch;
  const auto move = [&](Offset i, Offset j) {
    watch.see(to[i][j * to_stride] = from[i][j * from_stride] * powers[i]);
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
void move_in_place(const MoveColumns& step, StepRange range) {
  for (Offset k = range.begin; k < range.end; ++k) {
    const double* const from = row_of(step.from, k);
    double* const to = row_of(step.to, k);
    const double power = power_or_nan(step.powers.of(k));
    for (Offset j = 0; j < range.columns; ++j) {
      const double moved = from[j * step.from.column_stride] * power;
      if (is_finite(moved)) [[likely]] {
        to[j * step.to.column_stride] = moved;
      } else {
        step.run<double>(k, j);
      }
    }
  }
}

}  // namespace

bool run_across(const MoveColumns& step, StepRange range, InstructionSet /*set*/) {
  if (step.from.single || step.to.single || step.column_sign != 0 || step.spoiled != nullptr) {
    return false;
  }
  if (step.from.data == step.to.data) {
    move_in_place(step, range);
    return true;
  }
  const bool whole_rows = step.from.column_stride == 1 && step.to.column_stride == 1;
  const Offset rows = range.columns == 1 ? 32 * block_rows : block_rows;
  for (Offset first = range.begin; first < range.end; first += rows) {
    const StepRange block{first, std::min(range.end, first + rows), range.columns};
    const bool finite = range.columns == 1 ? move_column(step, block.begin, block.end)
                        : whole_rows       ? move_rows(step, block, range.end)
                                           : move_across(step, block, range.end);
    if (!finite) run_plainly<double>(step, block);
  }
  return true;
}

}  // namespace sunder::cpu
