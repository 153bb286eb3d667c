/// The caller's pattern in one form, whatever its format, index type, base and order.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/index.hpp"
#include "sunder/views.hpp"

namespace sunder {

/// A *line* is a row, or a column if the caller's format is CSC. Each holds rising, distinct
/// indices from 0. Indices that came in that form are not copied, so the caller's arrays must
/// outlive this.
struct SortedPattern {
  bool lines_are_rows = true;
  Buffer<Offset> start = {0};
  const Index* indices = nullptr;
  /// For each place, the caller's entry k, or `-2 - d` for the entries in list d of `repeat_list`.
  /// Empty if each place is the caller's entry of the same number.
  Buffer<Offset> origins;
  /// The entries that share a row and a column, in the caller's order.
  std::vector<Offset> repeat_start = {0};
  std::vector<Offset> repeat_list;
  /// What `indices` points into, unless that is the caller's array.
  Buffer<Index> storage;

  SortedPattern() = default;
  SortedPattern(SortedPattern&&) = default;
  SortedPattern& operator=(SortedPattern&&) = default;

  [[nodiscard]] Index size() const { return static_cast<Index>(start.size() - 1); }
  [[nodiscard]] Offset entries() const { return start.back(); }
  [[nodiscard]] std::span<const Index> line(Index i) const {
    return {indices + start[i], indices + start[i + 1]};
  }
  [[nodiscard]] Offset origin(Offset place) const {
    return origins.empty() ? place : origins[place];
  }
};

/// `pattern` has passed `check_indices`.
SortedPattern sort_pattern(const PatternView& pattern);

/// Looks entries up, in constant time when a line is asked for a neighbour of its last answer.
class EntryFinder {
 public:
  explicit EntryFinder(const SortedPattern& pattern)
      : start_(pattern.start.data()), indices_(pattern.indices) {}

  /// The place of `index` in `line`, or `none`.
  Offset find(Index line, Index index) {
    const Index* first = indices_ + start_[line];
    const auto length = static_cast<Index>(start_[line + 1] - start_[line]);
    Index& last = last_answer_[static_cast<std::size_t>(line) % last_answer_.size()];
    const auto holds = [&](Index k) { return k >= 0 && k < length && first[k] == index; };
    if (holds(last + 1)) return start_[line] + ++last;
    if (holds(last - 1)) return start_[line] + --last;
    last = count_below(first, length, index);
    return holds(last) ? start_[line] + last : none;
  }

 private:
  const Offset* start_;
  const Index* indices_;
  /// Lines share these slots, so each is only a guess.
  std::array<Index, 2048> last_answer_ = {};
};

}  // namespace sunder
