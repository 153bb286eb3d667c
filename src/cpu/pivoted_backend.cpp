#include "cpu/pivoted_backend.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "cpu/pivoted_factorize.hpp"
#include "cpu/pivoted_sweep.hpp"

namespace sunder::cpu {
namespace {

/// Every call does its work at once, so nothing is ever deferred.
template <class Scalar>
class HostPivotedBackend final : public PivotedBackend<Scalar> {
 public:
  explicit HostPivotedBackend(std::shared_ptr<const PivotedPlan> plan)
      : plan_(std::move(plan)), numbers_(*plan_, fastest_kernels<Scalar>()) {}

  std::optional<PivotSummary> factor(const Scalar* lower, const Scalar* upper,
                                     const PivotRules& rules, Offset memory_limit,
                                     Timing /*timing*/) override {
    numbers_.ledger.set_limit(memory_limit);
    factorize(*plan_, numbers_, lower, upper, rules);
    return numbers_.summary;
  }

  void sweep(const PivotedSweep<Scalar>& sweep, Stream /*stream*/) const override {
    run_sweep(*plan_, numbers_, sweep);
  }

  [[nodiscard]] PivotArrays<Scalar> arrays() const override {
    return {numbers_.pivot_order(0), numbers_.pivot_order(1), numbers_.diagonal.data(),
            numbers_.below.data(), &numbers_.summary};
  }

  void copy_panels(const std::function<void(const PanelCopy<Scalar>&)>& visit,
                   Stream /*stream*/) const override {
    if (!numbers_.complete) return;
    std::array<std::vector<Scalar>, 2> packed;
    for (const PivotedFront<Scalar>& front : numbers_.fronts) {
      const auto rows = static_cast<std::size_t>(front.shape.rows);
      for (int side = 0; side < plan_->sides; ++side) {
        packed[side].assign(rows * front.pivots, Scalar{});
        for (Index j = 0; j < front.pivots; ++j) {
          std::copy_n(front.at(side, j, j), rows - j, &packed[side][j * rows + j]);
        }
      }
      visit({.first_pivot = front.first_pivot,
             .pivots = front.pivots,
             .lower_rows = {front.rows[0], rows},
             .upper_rows = {front.rows[1], plan_->sides == 2 ? rows : 0},
             .lower = packed[0],
             .upper = packed[1]});
    }
  }

  [[nodiscard]] Offset bytes() const override { return numbers_.ledger.bytes(); }

 private:
  std::shared_ptr<const PivotedPlan> plan_;
  PivotedNumbers<Scalar> numbers_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend(
    std::shared_ptr<const PivotedPlan> plan) {
  return std::make_unique<HostPivotedBackend<Scalar>>(std::move(plan));
}

#define SUNDER_INSTANTIATE(Scalar)                                       \
  template std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend( \
      std::shared_ptr<const PivotedPlan>);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
