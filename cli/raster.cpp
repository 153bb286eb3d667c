#include "raster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

namespace cli {
namespace {

constexpr std::int64_t most_cells = 180;
/// From light to dark. Each shade stands for a quarter of the entries of the next.
constexpr std::array shades{"#d5e3f1", "#a9c6e3", "#6f9fce", "#3a73b0", "#123f73"};

}  // namespace

Raster::Raster(std::int64_t n)
    : n_(std::max<std::int64_t>(n, 1)),
      cells_(std::min(n_, most_cells)),
      entries_(cells_ * cells_) {}

void Raster::add_entry(std::int64_t row, std::int64_t column) {
  entries_[cell(row) * cells_ + cell(column)] += 1;
}

double Raster::overlap(Range range, std::int64_t cell) const {
  const auto start = [&](std::int64_t of) { return (of * n_ + cells_ - 1) / cells_; };
  return static_cast<double>(std::min(range.end, start(cell + 1)) -
                             std::max(range.first, start(cell)));
}

void Raster::add_lower_block(Range rows, Range columns) {
  for (std::int64_t j = cell(columns.first); j <= cell(columns.end - 1); ++j) {
    const double width = overlap(columns, j);
    for (std::int64_t i = std::max(j, cell(rows.first)); i <= cell(rows.end - 1); ++i) {
      const bool triangle = i == j && rows.first == columns.first;
      entries_[i * cells_ + j] += width * (triangle ? (width + 1) / 2 : overlap(rows, i));
    }
  }
}

void Raster::draw(std::ostream& svg, double side) const {
  const double most = std::ranges::max(entries_);
  constexpr int darkest = shades.size() - 1;
  std::vector<int> shade_of;
  shade_of.reserve(entries_.size());
  for (const double entries : entries_) {
    shade_of.push_back(
        entries < 0.5 ? -1
                      : std::max(0, darkest - static_cast<int>(std::log2(most / entries) / 2)));
  }
  svg << "<g shape-rendering='crispEdges' transform='scale(" << side / static_cast<double>(cells_)
      << ")'>\n";
  for (int shade = 0; shade <= darkest; ++shade) {
    svg << "<path fill='" << shades[shade] << "' d='";
    for (std::int64_t i = 0; i < cells_; ++i) {
      for (std::int64_t j = 0; j < cells_; ++j) {
        const std::int64_t first = j;
        while (j < cells_ && shade_of[i * cells_ + j] == shade) ++j;
        if (j > first) svg << 'M' << first << ' ' << i << 'H' << j << "v1H" << first << 'z';
      }
    }
    svg << "'/>\n";
  }
  svg << "</g>\n";
}

}  // namespace cli
