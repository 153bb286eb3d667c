#include "scale/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "base/meter.hpp"
#include "sparse/parallel.hpp"

namespace sunder {
namespace {

constexpr Level far = std::numeric_limits<Level>::max() / 4;

/// The *slack* of an entry is how far its scaled level is below 0. The scalings are the dual
/// variables: no slack is ever negative, and that of a matched entry is 0.
class Matcher {
 public:
  explicit Matcher(const LevelMatrix& matrix)
      : matrix_(matrix),
        n_(matrix.size()),
        dense_length_(std::max(10 * std::sqrt(n_), 4.0 * matrix.start.back() / std::max(n_, 1))),
        column_of_(n_, none),
        row_scaling_(n_, 0),
        columns_(n_) {}

  RowMatching run(std::span<const Level> start) && {
    for (std::size_t j = 0; j < start.size(); ++j) columns_[j].scaling = start[j];
    scale_rows();
    scale_columns();
    match_greedily();
    const Meter meter(static_cast<double>(std::ranges::count(column_of_, none)));
    // A search passes only through matched rows, so dense rows, matched last, are rarely read.
    for (const bool dense : {false, true}) {
      for (Index i = 0; i < n_; ++i) {
        if (column_of_[i] != none || is_dense(i) != dense) continue;
        meter.throw_if_stopped();
        augment(i);
        meter.add(1);
      }
    }
    const auto rank = static_cast<Index>(n_ - std::ranges::count(column_of_, none));
    if (rank < n_) {
      scale_columns();
      scale_rows();
      close_chains();
    }
    Buffer<Level> column_scaling(n_);
    std::ranges::transform(columns_, column_scaling.begin(), &Column::scaling);
    return {std::move(column_of_), rank, {std::move(row_scaling_), std::move(column_scaling)}};
  }

 private:
  struct Column {
    Level scaling = 0;
    /// From the root of the search under way. It stays at -1 once a search that failed has reached
    /// the column: no path through it will ever end at a free one.
    Level distance = far;
    Index row = none;
    Index reached_from = none;
  };
  using Queued = std::pair<Level, Index>;

  [[nodiscard]] bool is_dense(Index i) const {
    return static_cast<double>(matrix_.row(i).size()) > dense_length_;
  }
  [[nodiscard]] Level slack(Index i, LevelMatrix::Entry entry) const {
    return -(entry.level + row_scaling_[i] + columns_[entry.column].scaling);
  }
  void match(Index i, Index j) {
    column_of_[i] = j;
    columns_[j].row = i;
  }

  /// These two bring the least slack of each row, or of each column, to 0.
  void scale_rows() {
    for_each_index(n_, matrix_.start.back(), [&](Index i) {
      Level least = far;
      for (const auto entry : matrix_.row(i)) least = std::min(least, slack(i, entry));
      if (least != far) row_scaling_[i] += least;
    });
  }
  void scale_columns() {
    Buffer<Level> least(n_, far);
    for_each_index(n_, matrix_.start.back(), [&](Index i) {
      for (const auto entry : matrix_.row(i)) lower_shared(least[entry.column], slack(i, entry));
    });
    for (Index j = 0; j < n_; ++j) {
      if (least[j] != far) columns_[j].scaling += least[j];
    }
  }

  /// Entries without slack: those of the diagonal, and then the first free one of each row.
  void match_greedily() {
    for_each_index(n_, matrix_.start.back(), [&](Index i) {
      const LevelMatrix::Entry* diagonal = matrix_.find(i, i);
      if (diagonal != nullptr && !is_dense(i) && slack(i, *diagonal) == 0) match(i, i);
    });
    for (Index i = 0; i < n_; ++i) {
      if (column_of_[i] != none || is_dense(i)) continue;
      for (const auto entry : matrix_.row(i)) {
        if (columns_[entry.column].row != none || slack(i, entry) != 0) continue;
        match(i, entry.column);
        break;
      }
    }
  }

  /// Dijkstra's search from a free row to the nearest free column. Its cost is that of the entries
  /// that it reads, whatever the size of the matrix.
  void augment(Index root) {
    shortest_ = far;
    end_ = none;
    reached_.clear();
    settled_.clear();
    heap_.clear();
    relax(root, 0);
    for (std::size_t next = 0; next < settled_.size() || settle_nearest(); ++next) {
      const Column& column = columns_[settled_[next]];
      if (column.distance >= shortest_) break;
      relax(column.row, column.distance);
    }
    if (end_ != none) {
      rescale(root);
      flip_path();
    }
    for (const Index j : reached_) columns_[j].distance = end_ == none ? -1 : far;
  }

  /// Columns as near as the row itself skip the heap, and so are searched breadth first.
  void relax(Index i, Level row_distance) {
    for (const auto entry : matrix_.row(i)) {
      Column& column = columns_[entry.column];
      const Level distance = row_distance + slack(i, entry);
      if (distance >= shortest_ || distance >= column.distance || column.distance < 0) continue;
      if (column.distance == far) reached_.push_back(entry.column);
      column.distance = distance;
      column.reached_from = i;
      if (column.row == none) {
        shortest_ = distance;
        end_ = entry.column;
      } else if (distance == row_distance) {
        settled_.push_back(entry.column);
      } else {
        heap_.emplace_back(distance, entry.column);
        std::ranges::push_heap(heap_, std::greater());
      }
    }
  }

  /// False if no column is left that is nearer than the best free one.
  bool settle_nearest() {
    while (!heap_.empty() && heap_.front().first < shortest_) {
      std::ranges::pop_heap(heap_, std::greater());
      const auto [distance, j] = heap_.back();
      heap_.pop_back();
      if (distance != columns_[j].distance) continue;
      settled_.push_back(j);
      return true;
    }
    return false;
  }

  /// Takes the slack out of the shortest path, and keeps it out of the matched entries.
  void rescale(Index root) {
    row_scaling_[root] += shortest_;
    for (const Index j : settled_) {
      Column& column = columns_[j];
      column.scaling -= shortest_ - column.distance;
      row_scaling_[column.row] += shortest_ - column.distance;
    }
  }

  void flip_path() {
    for (Index j = end_; j != none;) {
      const Index i = columns_[j].reached_from;
      columns_[j].row = i;
      j = std::exchange(column_of_[i], j);
    }
  }

  /// A chain goes from i to `column_of_[i]`. It starts at a free column and ends at a free row.
  void close_chains() {
    for (Index first = 0; first < n_; ++first) {
      if (columns_[first].row != none) continue;
      Index last = first;
      while (column_of_[last] != none) last = column_of_[last];
      match(last, first);
    }
  }

  const LevelMatrix& matrix_;
  Index n_;
  double dense_length_;
  std::vector<Index> column_of_;
  Buffer<Level> row_scaling_;
  std::vector<Column> columns_;

  /// The search under way: the nearest free column so far, and the matched columns whose distance
  /// is final, nearest first. The heap keeps a column's older, longer distances too.
  Level shortest_ = far;
  Index end_ = none;
  std::vector<Index> reached_;
  std::vector<Index> settled_;
  std::vector<Queued> heap_;
};

}  // namespace

RowMatching maximum_product_matching(const LevelMatrix& matrix,
                                     std::span<const Level> column_scaling) {
  return Matcher(matrix).run(column_scaling);
}

}  // namespace sunder
