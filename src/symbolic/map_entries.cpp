#include <algorithm>

#include "sparse/parallel.hpp"
#include "sparse/sort_runs.hpp"
#include "symbolic/build_tree.hpp"
#include "symbolic/positions.hpp"

namespace sunder {
namespace {

/// Fills the columns of a map whose arrays have their sizes. Each thread has its own.
class ColumnMapper {
 public:
  ColumnMapper(const SortedPattern& pattern, Triangle triangle, const Graph& graph,
               const FrontTree& tree, std::span<const Index> place, EntryMap& map)
      : pattern_(pattern),
        triangle_(triangle),
        graph_(graph),
        tree_(tree),
        place_(place),
        map_(map),
        own_line_(pattern),
        other_lines_(pattern) {}

  void map_column(Index front, Index pivot) {
    const Index column = tree_.order[pivot];
    const Offset start = map_.column_start[pivot];
    rows_.resize(std::max<std::size_t>(rows_.size(), graph_.degree(column) + 1));
    std::size_t length = 0;
    for (const Index other : graph_.neighbours(column)) {
      rows_[length] = place_[other];
      length += static_cast<std::size_t>(place_[other] > pivot);
    }
    const std::span<Index> rows(rows_.data(), length);
    sort_runs(rows, scratch_);

    map_.positions[start] = pivot - tree_.first_pivot[front];
    map_.sources[start] = source(own_line_.find(column, column), false);
    if (triangle_ == Triangle::full) map_.mirrors[start] = no_source;
    find_positions(tree_, front, rows, map_.positions.data() + start + 1);
    if (triangle_ == Triangle::full && pattern_.origins.empty()) {
      map_plain_entries(start + 1, rows, column);
      return;
    }
    Offset entry = start + 1;
    for (const Index row : rows) map_entry(entry++, tree_.order[row], column);
  }

 private:
  /// A list of duplicates serves one entry only, so its conjugation is settled here too.
  Source source(Offset place, bool conjugated) {
    if (place == none) return no_source;
    const Offset flag = conjugated ? 1 : 0;
    const Offset origin = pattern_.origin(place);
    if (origin >= 0) return 2 * origin + flag;
    const Offset list = -2 - origin;
    for (Offset k = map_.repeat_start[list]; k < map_.repeat_start[list + 1]; ++k) {
      map_.repeat_list[k] = 2 * pattern_.repeat_list[k] + flag;
    }
    return origin;
  }

  /// The source of A(row, column): that entry itself, or else the conjugate of A(column, row).
  Source source_of(Index row, Index column, bool itself) {
    const bool in_line_of_row = itself == pattern_.lines_are_rows;
    return source(in_line_of_row ? other_lines_.find(row, column) : own_line_.find(column, row),
                  !itself);
  }

  void map_entry(Offset entry, Index row, Index column) {
    const bool in_part_read = (row > column) == (triangle_ != Triangle::upper);
    map_.sources[entry] = source_of(row, column, in_part_read);
    if (triangle_ == Triangle::full) map_.mirrors[entry] = source_of(row, column, !in_part_read);
  }

  /// The same for a full matrix whose places are the caller's entries, which is the usual case.
  void map_plain_entries(Offset entry, std::span<const Index> rows, Index column) {
    Source* const sources = map_.sources.data();
    Source* const mirrors = map_.mirrors.data();
    const Index* const order = tree_.order.data();
    const Offset own_flag = pattern_.lines_are_rows ? 1 : 0;
    for (const Index pivot : rows) {
      const Index row = order[pivot];
      const Source own = std::max(no_source, 2 * own_line_.find(column, row) + own_flag);
      const Source other = std::max(no_source, 2 * other_lines_.find(row, column) + 1 - own_flag);
      const bool own_is_read = (row > column) != (own_flag == 1);
      sources[entry] = own_is_read ? own : other;
      mirrors[entry++] = own_is_read ? other : own;
    }
  }

  const SortedPattern& pattern_;
  Triangle triangle_;
  const Graph& graph_;
  const FrontTree& tree_;
  std::span<const Index> place_;
  EntryMap& map_;
  EntryFinder own_line_;
  EntryFinder other_lines_;
  Buffer<Index> rows_;
  Buffer<Index> scratch_;
};

}  // namespace

EntryMap map_entries(const SortedPattern& pattern, Triangle triangle, const Graph& graph,
                     const FrontTree& tree) {
  const Index n = tree.size();
  const Buffer<Index> place = inverse(tree.order);
  EntryMap map;
  map.column_start = list_starts<std::vector<Offset>>(n, graph.volume(), [&](Index pivot) {
    return 1 + std::ranges::count_if(graph.neighbours(tree.order[pivot]),
                                     [&](Index other) { return place[other] > pivot; });
  });
  map.positions.resize(map.column_start.back());
  map.sources.resize(map.column_start.back());
  if (triangle == Triangle::full) map.mirrors.resize(map.column_start.back());
  map.repeat_start = pattern.repeat_start;
  map.repeat_list.resize(pattern.repeat_list.size());

  for_pieces(n, graph.volume(), [&](Index begin, Index end) {
    ColumnMapper mapper(pattern, triangle, graph, tree, place, map);
    Index front = count_below(tree.first_pivot.data(), tree.fronts(), begin + 1) - 1;
    for (Index pivot = begin; pivot < end; ++pivot) {
      if (pivot == tree.first_pivot[front + 1]) ++front;
      mapper.map_column(front, pivot);
    }
  });
  map.matrix_entries = graph.arcs() + sum_over(n, n, [&](Index pivot) {
                         return map.sources[map.column_start[pivot]] == no_source ? 0 : 1;
                       });
  return map;
}

}  // namespace sunder
