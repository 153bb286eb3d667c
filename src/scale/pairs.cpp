#include "scale/pairs.hpp"

#include <algorithm>
#include <utility>

#include "scale/weak_diagonal.hpp"
#include "sparse/parallel.hpp"

namespace sunder {
namespace {

/// The share of the columns of either row that both have, from 0 to 1.
double overlap(const LevelMatrix& matrix, Index one, Index other) {
  const auto left = matrix.row(one);
  const auto right = matrix.row(other);
  std::size_t shared = 0;
  for (std::size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    const Index gap = left[i].column - right[j].column;
    shared += static_cast<std::size_t>(gap == 0);
    i += static_cast<std::size_t>(gap <= 0);
    j += static_cast<std::size_t>(gap >= 0);
  }
  return static_cast<double>(shared) / static_cast<double>(left.size() + right.size() - shared);
}

/// Link k joins member k of a cycle to the next. Takes the links of most worth that share no
/// member, out of `count` in a row from `first`, and returns their worth.
double choose_links(std::span<const double> worth, std::size_t first, std::size_t count,
                    std::vector<std::size_t>& taken) {
  // best[k + 1] is the most that the first k links give.
  std::vector<double> best(count + 2, 0);
  for (std::size_t k = 0; k < count; ++k) {
    best[k + 2] = std::max(best[k + 1], best[k] + worth[first + k]);
  }
  taken.clear();
  for (std::size_t k = count + 1; k >= 2; --k) {
    if (best[k] > best[k - 1]) taken.push_back(first + k-- - 2);
  }
  return best.back();
}

class Pairer {
 public:
  Pairer(const LevelMatrix& matrix, const LevelScaling& scaling)
      : matrix_(matrix), scaling_(scaling) {}

  void cut(std::span<const Index> cycle, Pairs& pairs) {
    const std::size_t length = cycle.size();
    worth_.resize(length);
    for (std::size_t k = 0; k < length; ++k) {
      worth_[k] = link_worth(cycle[k], cycle[(k + 1) % length], length);
    }
    // The first link and the last share a member, so one of them is left out.
    if (choose_links(worth_, 0, length - 1, taken_) < choose_links(worth_, 1, length - 1, other_)) {
      taken_.swap(other_);
    }
    for (const std::size_t k : taken_) {
      Index weak = cycle[k];
      Index other = cycle[(k + 1) % length];
      if (!is_weak(weak)) std::swap(weak, other);
      if (!is_weak(other) && 3 * degree(other) <= 2 * degree(weak)) {
        pairs.follows[weak] = other;
      } else {
        pairs.mates[weak] = other;
        pairs.mates[other] = weak;
      }
    }
  }

 private:
  [[nodiscard]] Offset degree(Index i) const {
    return std::ssize(matrix_.row(i)) - (matrix_.find(i, i) == nullptr ? 0 : 1);
  }

  [[nodiscard]] bool is_weak(Index i) const {
    const LevelMatrix::Entry* diagonal = matrix_.find(i, i);
    return diagonal == nullptr ||
           diagonal->level + scaling_.rows[i] + scaling_.columns[i] < -weak_gap;
  }

  /// All the overlaps of a cycle together are worth less than one weak row.
  [[nodiscard]] double link_worth(Index one, Index other, std::size_t length) const {
    const int weak = static_cast<int>(is_weak(one)) + static_cast<int>(is_weak(other));
    if (weak == 0 || matrix_.find(one, other) == nullptr) return 0;
    return weak + (overlap(matrix_, one, other) - 1) / static_cast<double>(length);
  }

  const LevelMatrix& matrix_;
  const LevelScaling& scaling_;
  std::vector<double> worth_;
  std::vector<std::size_t> taken_;
  std::vector<std::size_t> other_;
};

}  // namespace

bool Pairs::empty() const {
  const auto is_none = [](Index row) { return row == none; };
  return std::ranges::all_of(mates, is_none) && std::ranges::all_of(follows, is_none);
}

Pairs find_pairs(const LevelMatrix& matrix, const RowMatching& matching) {
  Pairs pairs = {Order(matrix.size(), none), Order(matrix.size(), none)};
  std::vector<bool> seen(matrix.size(), false);
  std::vector<Index> cycle;
  Pairer pairer(matrix, matching.scaling);
  for (Index first = 0; first < matrix.size(); ++first) {
    cycle.clear();
    for (Index i = first; !seen[i]; i = matching.columns[i]) {
      seen[i] = true;
      cycle.push_back(i);
    }
    if (cycle.size() > 1) pairer.cut(cycle, pairs);
  }
  return pairs;
}

PairedGraph::PairedGraph(const Graph& whole, const Pairs& pairs) : pairs_(pairs) {
  const std::vector<Index>& mates = pairs.mates;
  Buffer<Index> vertex_of(whole.size());
  for (Index i = 0; i < whole.size(); ++i) {
    const bool leads = mates[i] == none || mates[i] > i;
    vertex_of[i] = leads ? static_cast<Index>(leaders_.size()) : vertex_of[mates[i]];
    if (!leads) continue;
    leaders_.push_back(i);
    graph_.weights.push_back(mates[i] == none ? 1 : 2);
  }

  // Each vertex enters itself in the lists of its neighbours, which therefore rise.
  const auto size = static_cast<Index>(leaders_.size());
  const auto for_each_arc = [&](const auto& body) {
    std::vector<Index> last_entered(size, none);
    for (Index vertex = 0; vertex < size; ++vertex) {
      last_entered[vertex] = vertex;
      for (const Index i : {leaders_[vertex], mates[leaders_[vertex]]}) {
        if (i == none) continue;
        for (const Index j : whole.neighbours(i)) {
          if (std::exchange(last_entered[vertex_of[j]], vertex) != vertex)
            body(vertex_of[j], vertex);
        }
      }
    }
  };
  std::vector<Offset> next(size, 0);
  for_each_arc([&](Index from, Index /*to*/) { ++next[from]; });
  graph_.start = list_starts(size, size, [&](Index vertex) { return next[vertex]; });
  graph_.adjacent.resize(graph_.arcs());
  next.assign(graph_.start.begin(), graph_.start.end());
  for_each_arc([&](Index from, Index to) { graph_.adjacent[next[from]++] = to; });
}

Order PairedGraph::expanded(std::span<const Index> order) const {
  std::vector<Index> next = pairs_.mates;
  std::vector<bool> placed(next.size(), false);
  Order all;
  all.reserve(next.size());
  for (const Index vertex : order) {
    const Index row = leaders_[vertex];
    if (const Index first = pairs_.follows[row]; first != none && !placed[first]) {
      next[first] = row;
      continue;
    }
    placed[row] = true;
    all.push_back(row);
    if (next[row] != none) all.push_back(next[row]);
  }
  return all;
}

}  // namespace sunder
