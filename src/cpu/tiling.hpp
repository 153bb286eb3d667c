/// Cuts the work on one front into pieces for the threads. The kernels give the same bits wherever
/// the cuts fall.
#pragma once

#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/workers.hpp"

namespace sunder::cpu {

/// The positions from `first` up to, but without, `last`.
struct Range {
  Index first = 0;
  Index last = 0;

  [[nodiscard]] Index size() const { return last - first; }
};

/// Calls `body(piece)` on the parts of `range` between multiples of `width`, a power of two.
template <class Body>
SUNDER_INLINE void for_each_block(Range range, Index width, const Body& body) {
  for (Index first = range.first; first < range.last;) {
    const Index last = std::min(range.last, (first | (width - 1)) + 1);
    body(Range{first, last});
    first = last;
  }
}

class Tiling {
 public:
  /// For a front of `rows` rows, stored in block columns of `width`.
  Tiling(int threads, Index rows, Index width)
      : threads_(threads), rows_(rows), width_(width), shared_(threads > 1 && rows >= least_rows) {}

  /// Calls `body(columns)` on a few at a time, so that they stay in the cache while they are
  /// summed. No strip crosses the edge of a block column.
  template <class Body>
  void for_each_strip(Range columns, const Body& body) const {
    constexpr Index width = 32;
    const Index corner = columns.first / width * width;
    if (columns.size() == 0) return;
    for_each(shared_, ceil_div(columns.last - corner, width), [&](Offset strip) {
      const auto first = static_cast<Index>(corner + strip * width);
      body(Range{std::max(first, columns.first), std::min(columns.last, first + width)});
    });
  }

  /// Calls `body(rows)` on pieces of `rows`.
  template <class Body>
  void for_each_band(Range rows, const Body& body) const {
    const Index height = rows_ < 8 * packed_rows * threads_ ? packed_rows : 4 * packed_rows;
    for_each_piece(shared_, rows.first, rows.last, height, [&](Index first, Index last) {
      body(Range{first, last});
    });
  }

  /// Calls `body(rows, columns)` on tiles that cover the lower part of some columns of the panel.
  /// The first is the one on the diagonal.
  template <class Body>
  void for_each_panel_tile(Range columns, const Body& body) const {
    for_each_tile(columns, rows_, width_, body);
  }

  /// The same for an update of `border` rows.
  template <class Body>
  void for_each_update_tile(Index border, const Body& body) const {
    const bool few_tiles = shared_ && border < width_ * std::min(threads_, 6);
    for_each_tile({0, border}, border, few_tiles ? width_ / 2 : width_, body);
  }

 private:
  /// Fronts with fewer rows are left to one thread.
  static constexpr Index least_rows = 256;

  template <class Body>
  void for_each_tile(Range columns, Index bottom, Index width, const Body& body) const {
    if (!shared_ || columns.size() == 0) {
      for_each_block(columns, width, [&](Range block) { body(Range{block.first, bottom}, block); });
      return;
    }
    const Index height = tile_height(bottom - columns.first, width);
    const Index corner = columns.first / width * width;
    const Offset down = ceil_div(bottom - columns.first, height);
    for_each(true, down * ceil_div(columns.last - corner, width), [&](Offset tile) {
      const auto edge = static_cast<Index>(corner + tile / down * width);
      const Index j = std::max(edge, columns.first);
      if (tile % down * height >= bottom - j) return;
      const auto i = static_cast<Index>(j + tile % down * height);
      body(Range{i, std::min(bottom, i + height)}, Range{j, std::min(columns.last, edge + width)});
    });
  }

  /// A taller tile packs its right operand less often, but there must be tiles for every thread.
  [[nodiscard]] Index tile_height(Index rows, Index width) const {
    const Index pieces = std::clamp(rows / width / std::min(threads_, 6), 1, 4);
    return round_up(pieces * width, packed_rows);
  }

  int threads_;
  Index rows_;
  Index width_;
  bool shared_;
};

}  // namespace sunder::cpu
