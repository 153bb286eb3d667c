#include "cpu/pivoted_numbers.hpp"

#include <algorithm>

#include "cpu/pivoted_backend.hpp"

namespace sunder::cpu {
namespace {

/// A front of this many elements has a block of its own, which it can give back when it grows.
constexpr Offset least_own_elements = 1 << 18;

}  // namespace

template <class Scalar>
PivotedNumbers<Scalar>::PivotedNumbers(const PivotedPlan& plan, const Kernels<Scalar>& table)
    : kernels(table),
      ledger(peak_bytes(plan)),
      fronts(plan.fronts.size()),
      diagonal(plan.tree().size()),
      below(plan.tree().size()),
      inverse_diagonal(plan.tree().size()),
      inverse_below(plan.tree().size()),
      summaries(ceil_div(plan.tree().size(), pivots_in_a_summary)),
      tallies(ceil_div(plan.tree().fronts(), FrontTally::fronts)),
      border_rows(plan.border_rows),
      arrivals(plan.schedule.tasks.size()),
      plan_(plan),
      updates_(plan.sides * plan.update_elements),
      scratch_(plan.factor_threads * (plan.kernel_scratch + plan.operand_scratch)),
      lists_(plan.all_list_elements),
      orders_(Offset{plan.tree().size()} * 2 * plan.sides),
      rooms_(plan.fronts.size()),
      windows_(plan.factor_threads),
      passing_sizes_(plan.fronts.size()),
      border_sizes_(plan.fronts.size()) {
  const auto size_of = [&](const Front& front) {
    return plan.front_elements(front.panel, front.pivots, front.open);
  };
  Offset small = 0;
  for (const Front& front : plan.fronts) {
    if (size_of(front) < least_own_elements) small += size_of(front);
  }
  small_fronts_.own(small);

  Scalar* next_block = small_fronts_.data();
  Index* next_list = lists_.data();
  for (Index f = 0; f < plan.tree().fronts(); ++f) {
    const Front& front = plan.fronts[f];
    if (size_of(front) < least_own_elements) {
      rooms_[f].kept.borrow(next_block, size_of(front));
      next_block += size_of(front);
    } else {
      rooms_[f].kept.own(size_of(front));
    }
    rooms_[f].lists.borrow(next_list, plan.list_elements(front.panel.rows));
    next_list += rooms_[f].lists.size();
    border_sizes_[f] = front.border;
  }
  for (Room<Scalar>& room : windows_) room.own(plan.most_window_elements);
}

template <class Scalar>
void PivotedNumbers<Scalar>::point(PivotedFront<Scalar>& front, Scalar* block,
                                   Index columns) const {
  const Offset panel = front.open ? 0 : front.shape.elements(columns);
  front.panels = {block, block + (plan_.sides - 1) * panel};
  front.diagonal = block + plan_.sides * panel;
  front.below = front.diagonal + columns;
}

template <class Scalar>
PivotedFront<Scalar>& PivotedNumbers<Scalar>::open_front(Index f, Index summed) {
  const Front& planned = plan_.fronts[f];
  FrontRooms& rooms = rooms_[f];
  const Index rows = summed + planned.border;
  PivotedFront<Scalar>& front = fronts[f];
  front = {.shape = {0, rows, planned.panel.shift}, .summed = summed, .open = planned.open};

  Index* const lists = rooms.lists.reserve(plan_.list_elements(rows), ledger);
  front.rows = {lists, lists + Offset{plan_.sides - 1} * 2 * rows};
  front.positions = {front.rows[0] + rows, front.rows[1] + rows};

  const Offset size = plan_.front_elements(front.shape, summed, front.open);
  const bool passing = summed > 2 * planned.pivots + window_width && planned.parent != none &&
                       !plan_.fronts[planned.parent].open;
  if (passing && size > rooms.passing.size()) {
    passing_sizes_[f] = std::max(passing_sizes_[f], size + size / 8);
    passing_outgrown_ = true;
  }
  point(front, passing ? rooms.passing.fit(size, ledger) : rooms.kept.reserve(size, ledger),
        summed);
  return front;
}

template <class Scalar>
void PivotedNumbers<Scalar>::close_front(Index f) {
  PivotedFront<Scalar>& front = fronts[f];
  FrontRooms& rooms = rooms_[f];
  if (front.panels[0] == rooms.kept.data()) return;
  const PivotedFront<Scalar> old = front;
  point(front, rooms.kept.reserve(plan_.front_elements(front.shape, front.pivots), ledger),
        front.pivots);
  for (int side = 0; side < plan_.sides; ++side) {
    std::copy_n(old.panels[side], front.shape.elements(front.pivots), front.panels[side]);
  }
  std::copy_n(old.diagonal, front.pivots, front.diagonal);
  std::copy_n(old.below, front.pivots, front.below);
  rooms.passing.clear_if_own(ledger);
}

template <class Scalar>
Scalar* PivotedNumbers<Scalar>::window(const PivotedFront<Scalar>& front) {
  return windows_[slot()].reserve(plan_.window_elements(front.shape.rows, front.summed), ledger);
}

template <class Scalar>
void PivotedNumbers<Scalar>::place_passing_fronts() {
  const Placement placement = place_blocks(plan_.tree(), plan_.schedule, passing_sizes_);
  for (FrontRooms& rooms : rooms_) rooms.passing.clear(ledger);
  Scalar* const arena = passing_fronts_.fit(placement.total, ledger);
  for (Index f = 0; f < plan_.tree().fronts(); ++f) {
    rooms_[f].passing.borrow(arena + placement.start[f], passing_sizes_[f]);
  }
  passing_outgrown_ = false;
}

template <class Scalar>
void PivotedNumbers<Scalar>::settle() {
  if (passing_outgrown_) place_passing_fronts();

  Offset largest_window = 0;
  for (const Room<Scalar>& room : windows_) largest_window = std::max(largest_window, room.size());
  for (Room<Scalar>& room : windows_) room.fit(largest_window, ledger);

  if (summary.delayed == 0) return;
  const auto handed = [&](Index f) { return fronts[f].shape.rows - fronts[f].pivots; };
  bool fits = true;
  for (Index f = 0; f < plan_.tree().fronts(); ++f) fits = fits && handed(f) <= border_sizes_[f];
  if (fits) return;
  std::vector<Offset> sizes = border_sizes_;
  for (Index f = 0; f < plan_.tree().fronts(); ++f) {
    if (handed(f) > sizes[f]) sizes[f] = handed(f) + handed(f) / 8;
  }
  border_rows = place_blocks(plan_.tree(), plan_.schedule, sizes);
  border_sizes_ = std::move(sizes);
}

#define SUNDER_INSTANTIATE(Scalar) template class PivotedNumbers<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
