#include "plan/finished.hpp"

#include <numeric>

namespace sunder {

std::vector<Index> FrontRows::final_order(int side) const {
  std::vector<Index> order;
  order.reserve(variables[side].size());
  for (Index f = 0; f < std::ssize(pivots); ++f) {
    const std::span<const Index> taken = of(side, f).first(pivots[f]);
    order.insert(order.end(), taken.begin(), taken.end());
  }
  return order;
}

FrontRows planned_rows(const FrontTree& tree) {
  FrontRows rows;
  for (Index f = 0; f < tree.fronts(); ++f) rows.pivots.push_back(tree.pivots(f));
  rows.start.assign(tree.first_pivot.begin(), tree.first_pivot.end());
  std::vector<Index>& variables = rows.variables.emplace_back(tree.size());
  std::iota(variables.begin(), variables.end(), 0);
  return rows;
}

bool follows_from(const FrontRows& rows, const FrontTree& tree) {
  for (int side = 0; side < rows.sides(); ++side) {
    // The front that each row waits in.
    std::vector<Index> waits_in(tree.size(), none);
    std::vector<Index> waiting(tree.fronts(), 0);
    for (Index f = 0; f < tree.fronts(); ++f) {
      std::fill_n(waits_in.begin() + tree.first_pivot[f], tree.pivots(f), f);
      if (rows.pivots[f] < 0) return false;
      const Index delayed = rows.summed(f) - rows.pivots[f];
      if (rows.summed(f) != tree.pivots(f) + waiting[f] || delayed < 0 ||
          (delayed > 0 && tree.parent[f] == none)) {
        return false;
      }
      if (delayed > 0) waiting[tree.parent[f]] += delayed;
      for (Index position = 0; const Index row : rows.of(side, f)) {
        if (row < 0 || row >= tree.size() || waits_in[row] != f) return false;
        waits_in[row] = position++ < rows.pivots[f] ? none : tree.parent[f];
      }
    }
  }
  return true;
}

RowPlaces::RowPlaces(const FrontTree& tree, const FrontRows& rows) {
  for (Index f = 0; f < tree.fronts(); ++f) {
    rest_start.push_back(rest_start.back() + rows.summed(f) - rows.pivots[f] + tree.border_rows(f));
  }
  std::vector<Index> latest(tree.size());
  for (int side = 0; side < rows.sides(); ++side) {
    std::vector<Index>& at_home = own.emplace_back(tree.size());
    std::vector<Index>& above = in_parent.emplace_back(rest_start.back());
    for (Index f = 0; f < tree.fronts(); ++f) {
      for (Index position = 0; const Index row : rows.of(side, f)) latest[row] = position++;
      const Index first = tree.first_pivot[f];
      const Index planned = tree.pivots(f);
      std::copy_n(latest.begin() + first, planned, at_home.begin() + first);
      for (const Index child : tree.children(f)) {
        Index* next = above.data() + rest_start[child];
        for (const Index row : rows.of(side, child).subspan(rows.pivots[child])) {
          *next++ = latest[row];
        }
        for (const Index position : tree.positions(child)) {
          *next++ =
              position < planned ? latest[first + position] : position - planned + rows.summed(f);
        }
      }
    }
  }
}

}  // namespace sunder
