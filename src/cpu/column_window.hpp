/// Shows a pivot search any fully summed column of a front as it stands, while nearly all of the
/// arithmetic is done by matrix products.
///
/// The columns that are left in the panel all lack the same pivots, up to a block column of them,
/// so any two can be exchanged. The search sees copies. A window of the next few is brought up to
/// date by one product, and each copy takes the pivots after that when it is asked for. A column
/// that fails costs only its copy.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/pivot_products.hpp"
#include "cpu/speculation.hpp"

namespace sunder::cpu {

template <class Scalar>
class ColumnWindow {
 public:
  ColumnWindow(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers,
               PivotedFront<Scalar>& front)
      : front_(front),
        products_(plan, numbers, front),
        tiling_(plan.factor_threads, front.shape.rows, front.shape.width()),
        sides_(plan.sides),
        hermitian_(numbers.form == Form::hermitian),
        slot_count_(PivotedPlan::window_slots(front.summed)),
        memory_{numbers.window(front), plan.window_leading(front.shape.rows)} {}

  /// To be called before each pivot is sought. Columns from `candidates` on are not wanted soon.
  /// Returns whether a new window has begun.
  bool advance(Index candidates) {
    const Index next = front_.pivots;
    if (missed_ > std::max(least_missed, (front_.summed - next) / 2)) update_panel();
    if (next < window_.last) return false;
    if (next >> front_.shape.shift > applied_ >> front_.shape.shift) update_panel();
    if (settled_ < applied_) exchange_in_settled_columns();
    settled_ = applied_;
    window_ = {next, std::min(candidates, (next | (window_width - 1)) + 1)};
    load_window();
    return true;
  }

  /// Hands over a window that has just begun, and ends it.
  WindowCopies<Scalar> release() {
    const auto block = [&](int index) { return memory_.from(0, index * slot_count_); };
    return {std::exchange(window_, {}),
            {block(0), block(sides_ - 1)},
            {block(sides_), block(2 * sides_ - 1)}};
  }
  [[nodiscard]] Index exchanges() const { return exchanges_; }

  /// Column j of a side, indexed by position, and good from the next pivot's row down. It lasts
  /// until the next exchange, or the next call for another column outside the window.
  Scalar* column(int side, Index j) {
    Slot& copy = slot(side, j);
    const Index next = front_.pivots;
    if (copy.pivots == none) {
      copy_column(side, j, {next, front_.shape.rows}, copy.values);
      copy.pivots = applied_;
      missed_ += next - applied_;
    }
    products_.subtract_from_column(side, {copy.pivots, next}, j, {next, front_.shape.rows},
                                   copy.values);
    copy.pivots = next;
    return copy.values;
  }

  /// Exchanges rows i ≤ j, where i is the next pivot or the one after, but not their columns.
  void exchange_rows(Index i, Index j) {
    if (i == j) return;
    front_.exchange_lines(0, i, j);
    follow_exchange(0, i, j);
    ++front_.lone_exchanges;
  }

  /// The same, with the columns.
  void exchange(Index i, Index j) {
    if (i == j) return;
    if (sides_ == 1) front_.exchange_symmetrically(i, j, hermitian_);
    for (int side = 0; side < sides_; ++side) {
      if (sides_ == 2) front_.exchange_lines(side, i, j);
      follow_exchange(side, i, j);
    }
  }

  /// Leaves the panel up to date.
  void finish() {
    update_panel();
    exchange_in_settled_columns();
  }

 private:
  struct Slot {
    Scalar* values;
    /// How many it has taken, or `none` if it holds nothing.
    Index pivots;
  };

  struct Exchange {
    int side;
    Index i;
    Index j;
  };

  /// Columns fetched alone take their pivots at the speed of memory. Once they have taken this
  /// many, or as many as would pay for a pass over the panel, the panel is updated early.
  static constexpr Index least_missed = 256;

  /// A slot for each position from the window's first, and the last for any other.
  Slot& slot(int side, Index j) {
    if (j - window_.first < slot_count_ - 1) return slots_[side][j - window_.first];
    Slot& outside = slots_[side][slot_count_ - 1];
    if (std::exchange(outside_[side], j) != j) outside.pivots = none;
    return outside;
  }

  void copy_column(int side, Index j, Range rows, Scalar* values) const {
    front_.along_row(1 - side, j, rows.first, std::min(j, rows.last), [&](Index i, Scalar element) {
      values[i] = conjugate_if(hermitian_, element);
    });
    const Index top = std::max(j, rows.first);
    if (top >= rows.last) return;
    std::copy_n(front_.at(side, top, j), rows.last - top, values + top);
    if (top == j) values[j] = *front_.at(0, j, j);
  }

  void load_window() {
    for (int side = 0; side < sides_; ++side) {
      for (Index s = 0; s < slot_count_; ++s) {
        slots_[side][s] = {&memory_(0, side * slot_count_ + s),
                           s < window_.size() ? window_.first : none};
      }
    }
    tiling_.for_each_band({window_.first, front_.shape.rows}, [&](Range rows) {
      for (int side = 0; side < sides_; ++side) {
        const Block<Scalar> copies = memory_.from(0, side * slot_count_);
        for (Index s = 0; s < window_.size(); ++s) {
          copy_column(side, window_.first + s, rows, &copies(0, s));
        }
        products_.subtract(side, {applied_, window_.first},
                           {copies.from(rows.first, 0), rows, window_, /*whole=*/true});
      }
    });
  }

  /// Brings the columns that are left up to date in the panel.
  void update_panel() {
    const Index last = front_.pivots;
    if (last <= applied_) return;
    tiling_.for_each_panel_tile({front_.pivots, front_.summed}, [&](Range rows, Range columns) {
      for (int side = 0; side < sides_; ++side) {
        products_.subtract(side, {applied_, last},
                           {front_.from(side, rows.first, columns.first), rows, columns});
      }
    });
    applied_ = last;
    missed_ = 0;
  }

  /// Nothing reads those columns' fully summed rows any more, so their exchanges wait, and are made
  /// a column at a time.
  void exchange_in_settled_columns() {
    if (waiting_count_ == 0) return;
    tiling_.for_each_strip({0, settled_}, [&](Range columns) {
      for (Index k = columns.first; k < columns.last; ++k) {
        const Offset top = front_.shape.at(0, k);
        for (Index w = 0; w < waiting_count_; ++w) {
          const auto [side, i, j] = waiting_[w];
          std::swap(front_.panels[side][top + i], front_.panels[side][top + j]);
        }
      }
    });
    waiting_count_ = 0;
  }

  /// The rows of one side are the columns of the other.
  void follow_exchange(int side, Index i, Index j) {
    ++exchanges_;
    front_.exchange_in_columns(side, i, j, settled_, i);
    if (settled_ > 0) waiting_[waiting_count_++] = {side, i, j};
    if (waiting_count_ == std::ssize(waiting_)) exchange_in_settled_columns();
    std::swap(front_.rows[side][i], front_.rows[side][j]);
    for (Index s = front_.pivots - window_.first; s < slot_count_; ++s) {
      const Slot& copy = slots_[side][s];
      if (copy.pivots != none) std::swap(copy.values[i], copy.values[j]);
    }
    const int other = sides_ - 1 - side;
    std::swap(slot(other, i), slot(other, j));
  }

  PivotedFront<Scalar>& front_;
  PivotProducts<Scalar> products_;
  Tiling tiling_;
  int sides_;
  bool hermitian_;
  Index slot_count_;
  Block<Scalar> memory_;

  /// The pivots that the columns left in the panel have taken.
  Index applied_ = 0;
  /// Those that every copy has taken too.
  Index settled_ = 0;
  Offset missed_ = 0;
  Range window_;
  std::array<std::array<Slot, window_width + 2>, 2> slots_;
  std::array<Index, 2> outside_ = {none, none};
  std::array<Exchange, 256> waiting_;
  Index waiting_count_ = 0;
  Index exchanges_ = 0;
};

}  // namespace sunder::cpu
