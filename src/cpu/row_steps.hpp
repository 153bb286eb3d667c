/// The busiest steps of a solve, run on vectors: across whole rows, or down a single column. Each
/// gives the bits that the step's own `run<W>` gives.
#pragma once

#include <array>
#include <climits>

#include "cpu/host_steps.hpp"
#include "cpu/kernels.hpp"
#include "plan/column_steps.hpp"

namespace sunder::cpu {

/// The most rows in a piece of a single column that these take.
inline constexpr Offset long_piece_rows = 128;

template <class W>
SUNDER_INLINE W* row_of(const Columns& array, Offset k) {
  return static_cast<W*>(array.data) + array.row(k) * array.row_stride;
}

/// Each returns false, having done nothing, if the step is not of the plain sort that it takes.
/// `set` must be one that the processor has.
template <class W>
bool run_across(const MoveColumns& step, StepRange range, InstructionSet set);
template <class W>
bool run_across(const FindColumnExponents& step, StepRange range, InstructionSet set);
template <class W>
bool run_across(const KeepBest& step, StepRange range, InstructionSet set);
template <class W>
bool run_across(const AddCorrection& step, StepRange range, InstructionSet set);
template <class W>
bool run_across(const FindResidual& step, StepRange range, InstructionSet set);

#define SUNDER_INSTANTIATE_ACROSS(Step)                                     \
  template bool run_across<double>(const Step&, StepRange, InstructionSet); \
  template bool run_across<WideComplex>(const Step&, StepRange, InstructionSet);

/// The part of those that has whole vectors of eight columns. Returns how many columns that is.
template <class W, class Step>
Offset run_with_avx512(const Step& step, StepRange range);

}  // namespace sunder::cpu
