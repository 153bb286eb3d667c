/// A square matrix at a coarse resolution: how many entries lie in each cell.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

namespace cli {

/// Rows or columns from `first` up to `end`, counted from 0.
struct Range {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

class Raster {
 public:
  explicit Raster(std::int64_t n);

  void add_entry(std::int64_t row, std::int64_t column);
  /// Fills a block, as far as it lies on or below the diagonal.
  void add_lower_block(Range rows, Range columns);

  /// SVG paths in a square of `side` units, darker where a cell holds more.
  void draw(std::ostream& svg, double side) const;

 private:
  [[nodiscard]] std::int64_t cell(std::int64_t index) const { return index * cells_ / n_; }
  /// The part of `range` that lies in a cell.
  [[nodiscard]] double overlap(Range range, std::int64_t cell) const;

  std::int64_t n_;
  std::int64_t cells_;
  /// Row-major.
  std::vector<double> entries_;
};

}  // namespace cli
