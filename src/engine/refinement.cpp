#include "engine/refinement.hpp"

#include <algorithm>
#include <utility>

#include "engine/gmres.hpp"

namespace sunder::engine {

Refinement::Refinement(const ScaledFactor& first, const RefinementGoal& goal, Offset columns,
                       const Work& work)
    : first_(first), goal_(goal), columns_(columns), work_(work) {
  block_ = work.workspace([&](Carver& carver) { cut_arrays(carver); });
  work.clear(progress_.all, progress_.count());
}

void Refinement::restart(Offset columns) {
  columns_ = columns;
  attempts_ = 0;
  Carver carver(block_.get(), work_.complex);
  cut_arrays(carver);
  work_.clear(progress_.all, progress_.count());
}

void Refinement::cut_arrays(Carver& carver) {
  const MatrixPattern& pattern = first_.matrix().pattern();
  for (Columns* array : {&b_, &trial_, &best_, &correction_}) {
    *array = carver.columns(pattern.size, columns_);
  }
  part_sums_ = carver.take<RowSums>(pattern.parts * columns_);
  progress_ = {nullptr, goal_.members, columns_};
  progress_.all = carver.take<ColumnProgress>(progress_.count());
}

const Sweeper& Refinement::sweeper_for(const ScaledFactor& factor) {
  if (!sweeper_ || &sweeper_->factor() != &factor) sweeper_.emplace(factor, columns_, work_);
  return *sweeper_;
}

void Refinement::attempt(const ScaledFactor& factor, Corrections corrections, double level) {
  const Sweeper& sweeper = sweeper_for(factor);
  work_.run(BeginAttempt{progress_.all, attempts_, level}, progress_.count());
  for (int step = 0; step <= goal_.most_steps; ++step) {
    if (corrections == Corrections::gmres && step > 0) {
      correct_by_gmres(sweeper, goal_.transposed, correction_, columns_, work_);
    } else {
      sweeper.solve({.transposed = goal_.transposed}, step == 0 ? b_ : correction_, correction_,
                    columns_);
    }
    take_step(step == 0);
    seen_ = work_.fetch(progress_.all, progress_.count());
    const bool last = std::ranges::none_of(seen_, &ColumnProgress::active);
    if (last && std::ranges::all_of(seen_, &ColumnProgress::trial_is_best)) {
      std::swap(trial_, best_);
    } else {
      keep_best();
    }
    if (last) break;
  }
  ++attempts_;
}

void Refinement::enqueue(const ScaledFactor& factor) {
  const Sweeper& sweeper = sweeper_for(factor);
  work_.run(BeginAttempt{progress_.all, 0, 0}, progress_.count());
  for (int step = 0; step <= goal_.most_steps; ++step) {
    sweeper.solve({.transposed = goal_.transposed}, step == 0 ? b_ : correction_, correction_,
                  columns_);
    take_step(step == 0);
    keep_best();
  }
}

void Refinement::solve_once(const ScaledFactor& factor) {
  sweeper_for(factor).solve({.transposed = goal_.transposed}, b_, best_, columns_);
}

void Refinement::take_step(bool first) const {
  const Matrix& matrix = first_.matrix();
  const Offset n = matrix.size();
  // The threshold of Arioli, Demmel and Duff, kept below 1 for large n in single precision.
  const double noise = std::min(1000 * static_cast<double>(n) * goal_.epsilon, 1e-3);
  const int* rows = first_.scaling().rows;
  const int* others = first_.scaling().columns;
  if (goal_.transposed) std::swap(rows, others);

  // A piece must lie in one member, and enough pieces must be left to fill a card.
  const Offset longest = goal_.members.count > 1 ? 1 : std::min<Offset>(columns_, 32);
  const RowPieces pieces{n, std::clamp<Offset>(n * columns_ >> 18, 1, longest)};
  work_.run(AddCorrection{correction_, trial_, first, matrix.single(), Powers{others, nullptr, -1},
                          progress_, pieces},
            pieces.count(), columns_);
  work_.run(FindResidual{matrix.product(goal_.transposed, trial_, columns_, part_sums_, work_), b_,
                         correction_, noise, Powers{rows, nullptr, 1}, progress_, pieces},
            pieces.count(), columns_);
  work_.run(JudgeTrial{progress_.all, attempts_, first, goal_.target}, progress_.count());
}

void Refinement::keep_best() const {
  work_.run(KeepBest{trial_, best_, progress_}, first_.matrix().size(), columns_);
}

}  // namespace sunder::engine
