/// The memory of one factor. All of it is taken at once, so a factorization allocates nothing.
#pragma once

#include <atomic>
#include <vector>

#include "cpu/buffer.hpp"
#include "cpu/kernels.hpp"
#include "cpu/plan.hpp"

namespace sunder::cpu {

template <class Scalar>
struct Numbers {
  Numbers(const Plan& plan, const Kernels<Scalar>& table)
      : kernels(table),
        values(std::ssize(plan.structure->entries.positions)),
        panels(plan.factor_elements),
        updates(plan.update_elements),
        scratch(plan.scratch_elements * plan.factor_threads),
        pivots(plan.tree().size()),
        arrivals(plan.schedule.tasks.size()) {}

  /// A panel or an update from an element on, as far as the end of its block column.
  [[nodiscard]] Block<Scalar> panel(const Front& front, Index row, Index column) const {
    return {panels.data() + front.panel.at(row, column), front.panel.leading(column)};
  }
  [[nodiscard]] Block<Scalar> update(const Front& front, Index row, Index column) const {
    return {updates.data() + front.update.at(row, column), front.update.leading(column)};
  }

  const Kernels<Scalar>& kernels;
  /// A + shift·I, in the order of the `EntryMap`.
  Buffer<Scalar> values;
  Buffer<Scalar> panels;
  Buffer<Scalar> updates;
  Buffer<Scalar> scratch;
  /// Each pivot before its square root is taken.
  Buffer<RealPart<Scalar>> pivots;
  std::vector<std::atomic<Index>> arrivals;
};

/// The bytes of the buffers above. Pivots count as whole scalars, as the plan knows only a size.
inline Offset bytes_of_numbers(const Plan& plan) {
  return plan.scalar_bytes *
         (std::ssize(plan.structure->entries.positions) + plan.factor_elements +
          plan.update_elements + plan.scratch_elements * plan.factor_threads + plan.tree().size());
}

}  // namespace sunder::cpu
