#include "order/cuthill_mckee.hpp"

#include <algorithm>
#include <utility>

namespace sunder {
namespace {

class Searcher {
 public:
  Searcher(const Graph& graph, Index widest_level)
      : graph_(graph), widest_level_(widest_level), seen_(graph.size(), false) {
    order_.reserve(graph.size());
  }

  std::optional<Order> order_all() {
    for (Index vertex = 0; vertex < graph_.size(); ++vertex) {
      if (seen_[vertex]) continue;
      // The first search only finds an end of the component for the second to start from.
      const auto first = std::ssize(order_);
      const Index end = search(vertex);
      if (end == none) return std::nullopt;
      for (; std::ssize(order_) > first; order_.pop_back()) seen_[order_.back()] = false;
      if (search(end) == none) return std::nullopt;
    }
    std::ranges::reverse(order_);
    return std::move(order_);
  }

 private:
  /// Appends a component, the new neighbours of each vertex by rising degree. Returns the vertex of
  /// least degree in the last level, or `none` if a level is too wide.
  Index search(Index root) {
    const auto by_degree = [&](Index vertex) { return std::pair(graph_.degree(vertex), vertex); };
    auto level = std::ssize(order_);
    order_.push_back(root);
    seen_[root] = true;
    while (true) {
      const auto next_level = std::ssize(order_);
      for (auto k = level; k < next_level; ++k) {
        const auto first_new = std::ssize(order_);
        for (const Index other : graph_.neighbours(order_[k])) {
          if (seen_[other]) continue;
          seen_[other] = true;
          order_.push_back(other);
        }
        if (std::ssize(order_) - next_level > widest_level_) return none;
        std::ranges::sort(order_.begin() + first_new, order_.end(), {}, by_degree);
      }
      if (std::ssize(order_) == next_level) {
        return *std::ranges::min_element(order_.begin() + level, order_.end(), {}, by_degree);
      }
      level = next_level;
    }
  }

  const Graph& graph_;
  Index widest_level_;
  std::vector<bool> seen_;
  Order order_;
};

}  // namespace

std::optional<Order> reverse_cuthill_mckee(const Graph& graph, Index widest_level) {
  return Searcher(graph, widest_level).order_all();
}

}  // namespace sunder
