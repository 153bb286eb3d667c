/// Chooses an ordering in which the two rows of each pair are adjacent pivots of one front.
#pragma once

#include <span>

#include "engine/structure_choice.hpp"
#include "scale/pairs.hpp"

namespace sunder::engine {

/// It refers to `graph` and `mates`.
class PairedChooser {
 public:
  /// `ordering` is not one that the caller has fixed.
  PairedChooser(const Graph& graph, std::span<const Index> mates, Ordering ordering, Reuse reuse);

  Candidate choose(const CostModel& model);

 private:
  const Graph& graph_;
  std::span<const Index> mates_;
  PairedGraph paired_;
  OrderingChooser chooser_;
};

}  // namespace sunder::engine
