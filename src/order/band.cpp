#include "order/band.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sparse/parallel.hpp"

namespace sunder {

Profile::Profile(const Graph& graph, Order sequence)
    : sequence_(std::move(sequence)), lowest_(graph.size()), crossing_(graph.size() + 1, 0) {
  const Index n = graph.size();
  const Buffer<Index> place = inverse(sequence_);
  for_each_index(n, graph.volume(), [&](Index k) {
    Index lowest = k;
    for (const Index other : graph.neighbours(sequence_[k])) {
      lowest = std::min(lowest, place[other]);
    }
    lowest_[k] = lowest;
  });
  for (Index k = 0; k < n; ++k) {
    ++crossing_[lowest_[k] + 1];
    --crossing_[k + 1];
  }
  double squares = 0;
  for (Index k = 1; k <= n; ++k) {
    crossing_[k] += crossing_[k - 1];
    envelope_ += crossing_[k];
    squares += static_cast<double>(crossing_[k]) * crossing_[k];
  }
  width_ = n == 0 ? 0 : std::sqrt(squares / n);
}

class Profile::Cutter {
 public:
  explicit Cutter(const Profile& profile)
      : profile_(profile), in_separator_(profile.sequence_.size(), 0) {
    order_.reserve(in_separator_.size());
  }

  Order cut_all(int depth) {
    cut(0, static_cast<Index>(in_separator_.size()), depth);
    return std::move(order_);
  }

 private:
  /// The narrowest cut near the one that leaves two equal parts, and the nearest such.
  [[nodiscard]] Index best_cut(Index begin, Index end) const {
    const std::vector<Index>& crossing = profile_.crossing_;
    const Index parts = end - begin - std::min(crossing[begin + (end - begin) / 2], end - begin);
    const Index even = begin + parts / 2;
    Index best = even;
    for (Index step = 1; step <= parts / 16; ++step) {
      if (crossing[even - step] < crossing[best]) best = even - step;
      if (crossing[even + step] < crossing[best]) best = even + step;
    }
    return best;
  }

  /// Recurses at most `depth` deep.
  void cut(Index begin, Index end, int depth) {  // NOLINT(misc-no-recursion)
    while (begin < end && in_separator_[begin] != 0) ++begin;
    const Index middle = depth > 0 && begin < end ? best_cut(begin, end) : begin;
    if (middle == begin) {
      emit_leaf(begin, end);
      return;
    }
    std::vector<Index> separator;
    Index unseen = profile_.crossing_[middle];
    for (Index k = middle; k < end && unseen > 0; ++k) {
      if (profile_.lowest_[k] >= middle) continue;
      --unseen;
      if (std::exchange(in_separator_[k], 1) == 0) separator.push_back(profile_.sequence_[k]);
    }
    cut(begin, middle, depth - 1);
    cut(middle, end, depth - 1);
    order_.insert(order_.end(), separator.begin(), separator.end());
  }

  /// The last leaf runs backward, so that, like the first, it meets a separator only as it ends.
  void emit_leaf(Index begin, Index end) {
    const auto first = std::ssize(order_);
    for (Index k = begin; k < end; ++k) {
      if (in_separator_[k] == 0) order_.push_back(profile_.sequence_[k]);
    }
    if (begin > 0 && end == std::ssize(in_separator_)) {
      std::reverse(order_.begin() + first, order_.end());
    }
  }

  const Profile& profile_;
  std::vector<char> in_separator_;
  Order order_;
};

Order Profile::cut(int depth) const { return Cutter(*this).cut_all(depth); }

}  // namespace sunder
