/// All that the CPU back end fixes before it sees a number.
#pragma once

#include <memory>
#include <vector>

#include "cpu/schedule.hpp"
#include "cpu/workers.hpp"
#include "cpu/workspace.hpp"
#include "plan/front.hpp"
#include "plan/structure.hpp"

namespace sunder::cpu {

class Plan {
 public:
  Plan(std::shared_ptr<const Structure> analyzed, int scalar_size, int threads);

  [[nodiscard]] const FrontTree& tree() const { return structure->tree; }
  [[nodiscard]] std::span<const Index> children(const Front& front) const {
    return {tree().child_list.data() + front.child_start, static_cast<std::size_t>(front.children)};
  }
  /// Where a front's border rows lie in its parent.
  [[nodiscard]] const Index* positions(const Front& front) const {
    return tree().position_list.data() + front.border_start;
  }

  std::shared_ptr<const Structure> structure;
  int scalar_bytes;
  Workers workers;
  Workspaces workspaces;
  Schedule schedule;
  /// The threads that a factorization uses.
  int factor_threads = 1;

  std::vector<Front> fronts;
  Offset factor_elements = 0;
  Offset update_elements = 0;
  /// For each thread.
  Offset scratch_elements = 0;

  /// The rows of a sweep's workspace that hold each front's border.
  Placement border_rows;
  /// The pivot that each row of the caller's array belongs to, for each `RowOrder`.
  std::vector<Index> pivot_of_original;
  std::vector<Index> pivot_of_shown;
};

}  // namespace sunder::cpu
