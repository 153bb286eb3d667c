#include "plan/matrix_rows.hpp"

#include <numeric>

namespace sunder {
namespace {

/// Calls `visit(row, column, source)` for each entry of both triangles.
template <class Visit>
void for_each_entry(const Structure& structure, Visit visit) {
  const FrontTree& tree = structure.tree;
  const EntryMap& map = structure.entries;
  for (Index f = 0; f < tree.fronts(); ++f) {
    const Index first = tree.first_pivot[f];
    const Index pivots = tree.pivots(f);
    const std::span<const Index> border = tree.border(f);
    for (Index pivot = first; pivot < first + pivots; ++pivot) {
      const Index own = tree.order[pivot];
      for (Offset entry = map.column_start[pivot]; entry < map.column_start[pivot + 1]; ++entry) {
        const Index at = map.positions[entry];
        const Index other = tree.order[at < pivots ? first + at : border[at - pivots]];
        visit(other, own, 2 * entry);
        if (other != own) visit(own, other, 2 * entry + 1);
      }
    }
  }
}

}  // namespace

MatrixRows matrix_rows(const Structure& structure) {
  MatrixRows rows;
  std::vector<Offset>& start = rows.row_start;
  start.assign(structure.tree.size() + 1, 0);
  for_each_entry(structure, [&](Index row, Index, Source) { ++start[row]; });
  std::partial_sum(start.begin(), start.end(), start.begin());
  rows.columns.resize(start.back());
  rows.sources.resize(start.back());
  for_each_entry(structure, [&](Index row, Index column, Source source) {
    const Offset at = --start[row];
    rows.columns[at] = column;
    rows.sources[at] = source;
  });
  return rows;
}

}  // namespace sunder
