/// The memory of one factor that pivots. Delays never change an update, so only a front's own
/// blocks grow. Every size is remembered: the same values again allocate nothing.
#pragma once

#include <atomic>
#include <vector>

#include "cpu/pivoted_front.hpp"
#include "cpu/pivoted_plan.hpp"
#include "cpu/room.hpp"
#include "dense/pivot_rules.hpp"

namespace sunder::cpu {

/// The sums over a run of consecutive fronts.
struct FrontTally {
  static constexpr Index fronts = 128;

  Offset delayed = 0;
  Index pivots = 0;
  Index perturbed = 0;
  /// In final order, while the fronts are numbered.
  Index next_pivot = 0;
  bool overflowed = false;
  /// The parity of the lone exchanges.
  bool odd = false;
};

template <class Scalar>
class PivotedNumbers {
 public:
  PivotedNumbers(const PivotedPlan& plan, const Kernels<Scalar>& table);

  /// Gives front f its size and its memory. Different fronts may call these at once.
  PivotedFront<Scalar>& open_front(Index f, Index summed);
  /// Once the parent has taken the delayed columns: gives up what only they needed.
  void close_front(Index f);
  /// The calling thread's own.
  Scalar* window(const PivotedFront<Scalar>& front);
  [[nodiscard]] Scalar* scratch() const {
    return scratch_.data() + slot() * (plan_.kernel_scratch + plan_.operand_scratch);
  }
  [[nodiscard]] Scalar* updates(int side) const {
    return updates_.data() + side * plan_.update_elements;
  }
  /// After a factorization, makes room for another like it on any threads, and for its sweeps.
  void settle();

  /// For each side, the analysis's number of each pivot in final order, and the inverse of that.
  [[nodiscard]] Index* pivot_order(int side) const {
    return orders_.data() + Offset{plan_.tree().size()} * 2 * (side % plan_.sides);
  }
  [[nodiscard]] Index* final_numbers(int side) const {
    return pivot_order(side) + plan_.tree().size();
  }

  const Kernels<Scalar>& kernels;
  Ledger ledger;
  Form form = Form::general;
  /// False until a factorization has run to its end.
  bool complete = false;
  std::vector<PivotedFront<Scalar>> fronts;
  /// D as `PivotArrays` has it, and D⁻¹ likewise, with zeros for zero pivots.
  Buffer<Scalar> diagonal;
  Buffer<Scalar> below;
  Buffer<Scalar> inverse_diagonal;
  Buffer<Scalar> inverse_below;
  PivotSummary summary;
  /// The summary of each `pivots_in_a_summary` pivots.
  static constexpr Index pivots_in_a_summary = 2048;
  std::vector<PivotSummary> summaries;
  std::vector<FrontTally> tallies;
  /// The rows of a sweep's workspace that hold what each front hands its parent.
  Placement border_rows;
  std::vector<std::atomic<Index>> arrivals;

 private:
  struct FrontRooms {
    Room<Scalar> kept;
    Room<Index> lists;
    /// A front that is mostly delayed columns is factored here, and keeps only those that it
    /// eliminates. Otherwise a line of such fronts would keep a copy each.
    Room<Scalar> passing;
  };

  [[nodiscard]] int slot() const { return plan_.factor_threads > 1 ? Workers::slot() : 0; }
  void point(PivotedFront<Scalar>& front, Scalar* block, Index columns) const;
  void place_passing_fronts();

  const PivotedPlan& plan_;
  Buffer<Scalar> updates_;
  Buffer<Scalar> scratch_;
  Buffer<Index> lists_;
  Buffer<Index> orders_;
  Room<Scalar> small_fronts_;
  Room<Scalar> passing_fronts_;
  std::vector<FrontRooms> rooms_;
  std::vector<Room<Scalar>> windows_;
  /// The most that each front has needed, with a margin.
  std::vector<Offset> passing_sizes_;
  std::vector<Offset> border_sizes_;
  std::atomic<bool> passing_outgrown_ = false;
};

}  // namespace sunder::cpu
