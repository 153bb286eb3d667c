/// The memory of a factor that pivots: a block that stays, and the room that delays can outgrow.
#pragma once

#include "cuda/pivoted_kernels.hpp"
#include "cuda/pivoted_plan.hpp"

namespace sunder::cuda {

template <class T>
class PivotedStorage {
 public:
  /// With the plan, before any growth.
  static Offset first_bytes(const PivotedPlan& plan);

  /// `plan` must outlive it, and its device must be current in every call.
  PivotedStorage(const PivotedPlan& plan, Stream stream);

  /// Takes more room, after a factorization that used `usage` before it stopped. If this throws,
  /// the next `begin` takes the room that it had.
  void grow(const Usage& usage, Offset memory_limit, Stream stream);

  /// Enqueues the zeros that a factorization starts from.
  void begin(const T* lower, const T* upper, const PivotRules& rules, Stream stream);

  [[nodiscard]] const PivotedView<T>& view() const { return view_; }
  [[nodiscard]] Offset bytes() const { return bytes_with(plan_, room_); }
  /// No sweep has more tasks.
  [[nodiscard]] Offset task_room() const { return tasks_in(plan_, room_); }

 private:
  /// Beyond what the plan needs.
  struct Room {
    Offset elements;
    Offset slots;
  };

  static Room first_room(const PivotedPlan& plan);
  static Offset tasks_in(const PivotedPlan& plan, Room room);
  static Offset bytes_with(const PivotedPlan& plan, Room room);
  static Offset cut_fixed(const PivotedPlan& plan, void* block, PivotedView<T>& view);
  static Offset cut_room(const PivotedPlan& plan, Room room, void* block, PivotedView<T>& view);
  void take(Room room, Stream stream);

  const PivotedPlan& plan_;
  Room room_;
  PivotedView<T> view_ = {};
  LastingBlock fixed_;
  std::optional<LastingBlock> growing_;
};

}  // namespace sunder::cuda
