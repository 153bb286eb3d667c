#include "scale/pairs.hpp"

#include <algorithm>
#include <array>
#include <iterator>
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
    if (choose_links(0, length - 1, taken_) < choose_links(1, length - 1, other_)) {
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
  /// Link k joins member k of a cycle to the next. Takes the links of most worth that share no
  /// member, out of `count` in a row from `first`, and returns their worth.
  double choose_links(std::size_t first, std::size_t count, std::vector<std::size_t>& taken) {
    best_.assign(count + 2, 0);
    for (std::size_t k = 0; k < count; ++k) {
      best_[k + 2] = std::max(best_[k + 1], best_[k] + worth_[first + k]);
    }
    taken.clear();
    for (std::size_t k = count + 1; k >= 2; --k) {
      if (best_[k] > best_[k - 1]) taken.push_back(first + k-- - 2);
    }
    return best_.back();
  }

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
  /// Element k + 1 is the most that the first k links give.
  std::vector<double> best_;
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
  std::vector<Index> members;
  std::vector<Index> cycle_start = {0};
  for (Index first = 0; first < matrix.size(); ++first) {
    if (seen[first] || matching.columns[first] == first) continue;
    for (Index i = first; !seen[i]; i = matching.columns[i]) {
      seen[i] = true;
      members.push_back(i);
    }
    cycle_start.push_back(static_cast<Index>(members.size()));
  }
  for_pieces(std::ssize(cycle_start) - 1, matrix.start.back(), [&](Offset begin, Offset end) {
    Pairer pairer(matrix, matching.scaling);
    for (Offset k = begin; k < end; ++k) {
      pairer.cut({members.data() + cycle_start[k], members.data() + cycle_start[k + 1]}, pairs);
    }
  });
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

  const auto size = static_cast<Index>(leaders_.size());
  const auto list_of = [&](Index row) {
    return row == none ? std::span<const Index>() : whole.neighbours(row);
  };
  const Buffer<Offset> room = list_starts(size, size, [&](Index vertex) {
    return std::ssize(list_of(leaders_[vertex])) + std::ssize(list_of(mates[leaders_[vertex]]));
  });
  Buffer<Index> lists(room.back());
  Buffer<Index> length(size);
  for_pieces(size, whole.volume(), [&](Index begin, Index end) {
    std::vector<Index> rows;
    // Vertices rise with their leaders, so only those reached through a mate need sorting.
    std::array<std::vector<Index>, 2> reached;
    for (Index vertex = begin; vertex < end; ++vertex) {
      rows.clear();
      std::ranges::set_union(list_of(leaders_[vertex]), list_of(mates[leaders_[vertex]]),
                             std::back_inserter(rows));
      for (std::vector<Index>& vertices : reached) vertices.clear();
      for (const Index row : rows) {
        const Index other = vertex_of[row];
        if (other != vertex) reached[leaders_[other] == row ? 0 : 1].push_back(other);
      }
      std::ranges::sort(reached[1]);
      Index* const list = lists.data() + room[vertex];
      length[vertex] =
          static_cast<Index>(std::ranges::set_union(reached[0], reached[1], list).out - list);
    }
  });
  graph_.start = list_starts(size, size, [&](Index vertex) { return length[vertex]; });
  graph_.adjacent.resize(graph_.arcs());
  for_each_index(size, graph_.volume(), [&](Index vertex) {
    std::copy_n(lists.data() + room[vertex], length[vertex],
                graph_.adjacent.data() + graph_.start[vertex]);
  });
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
