/// Chooses an ordering in which mates are adjacent pivots of one front.
#pragma once

#include "engine/structure_choice.hpp"
#include "scale/pairs.hpp"

namespace sunder::engine {

/// It refers to `graph` and `pairs`.
class PairedChooser {
 public:
  /// `ordering` is not one that the caller has fixed.
  PairedChooser(const Graph& graph, const Pairs& pairs, Ordering ordering, Reuse reuse);

  Candidate choose(const CostModel& model, Device::Type device);
  [[nodiscard]] double ordering_seconds() const { return chooser_.ordering_seconds(); }

 private:
  const Graph& graph_;
  const Pairs& pairs_;
  PairedGraph paired_;
  OrderingChooser chooser_;
};

}  // namespace sunder::engine
