/// The steps around a factorization, in forms for a few threads: those lose more
/// to an atomic or to a branch that they cannot foresee than to many additions. Each leaves what
/// the step's own `run` leaves.
#pragma once

#include "cpu/host_steps.hpp"
#include "plan/probe_steps.hpp"
#include "plan/scaling_steps.hpp"

namespace sunder::cpu {

/// `FindLargest` for each line, in place of each entry. Not for a round that is uniform.
struct FindLargestOfLines {
  FindLargest step;

  [[nodiscard]] bool idle() const { return step.idle(); }
};

void run_range(const GatherEntries& step, bool complex, StepRange range);
void run_range(const ExamineSlots& step, bool complex, StepRange range);
void run_range(const FindLargestOfLines& lines, bool complex, StepRange range);
void run_range(const Rescale& step, bool complex, StepRange range);
void run_range(const ScaleEntries& step, bool complex, StepRange range);
void run_range(const FindCancellation& step, bool complex, StepRange range);
void run_range(const FillProbe& step, bool complex, StepRange range);

}  // namespace sunder::cpu
