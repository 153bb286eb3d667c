#include "plot.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <vector>

#include "raster.hpp"
#include "report.hpp"

namespace cli {
namespace {

using Fronts = std::vector<sunder::FrontSizes>;

constexpr double side = 360;
constexpr double margin = 24;
constexpr double top = 72;

/// What XML reads back as this text. A character that XML has no room for becomes a question mark.
std::string escaped(std::string_view text) {
  std::string xml;
  for (; !text.empty(); text.remove_prefix(1)) {
    const auto code = static_cast<unsigned char>(text[0]);
    if (text.starts_with("\uFFFE") || text.starts_with("\uFFFF")) {
      xml += '?';
      text.remove_prefix(2);
    } else if (code == '<' || code == '>' || code == '&') {
      xml += "&#" + std::to_string(code) + ";";
    } else {
      xml += code < ' ' ? '?' : text[0];
    }
  }
  return xml;
}

/// Each front's pivots, in the order of elimination.
std::vector<Range> pivots_of(const Fronts& fronts) {
  std::vector<Range> pivots;
  std::int64_t first = 0;
  for (const sunder::FrontSizes& front : fronts) {
    pivots.push_back({first, first + front.pivots});
    first += front.pivots;
  }
  return pivots;
}

Raster matrix_raster(const sunder::SparsePattern& pattern) {
  Raster raster(pattern.rows);
  for (std::int64_t k = 0; k < pattern.entries(); ++k) {
    raster.add_entry(pattern.row_indices[k] - 1, pattern.column_indices[k] - 1);
  }
  return raster;
}

/// The panel of each front: its pivots' triangle, and the rows of its border.
Raster fill_raster(const sunder::Analysis& analysis, const Fronts& fronts) {
  const std::vector<Range> pivots = pivots_of(fronts);
  const std::vector<std::int32_t> borders = analysis.border_rows();
  Raster raster(analysis.report().n);
  auto row = borders.begin();
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    raster.add_lower_block(pivots[f], pivots[f]);
    for (const auto end = row + fronts[f].border; row != end; ++row) {
      raster.add_lower_block({*row, *row + 1}, pivots[f]);
    }
  }
  return raster;
}

/// A front is a bar below its parent's. It is as wide as the pivots of its subtree, and its height
/// is its share of the pivots on the longest path. Bars too small to see are left out or merged.
void draw_tree(std::ostream& svg, std::int64_t n, const Fronts& fronts) {
  constexpr std::array colors{"#e9b872", "#c9803a", "#8f4f1c"};
  std::vector<Range> subtree = pivots_of(fronts);
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    if (const auto parent = fronts[f].parent; parent >= 0) {
      subtree[parent].first = std::min(subtree[parent].first, subtree[f].first);
    }
  }
  std::vector<Range> depth(fronts.size());
  std::int64_t deepest = 1;
  for (auto f = std::ssize(fronts) - 1; f >= 0; --f) {
    const std::int64_t above = fronts[f].parent < 0 ? 0 : depth[fronts[f].parent].end;
    depth[f] = {above, above + fronts[f].pivots};
    deepest = std::max(deepest, depth[f].end);
  }

  const auto snapped = [](Range range, std::int64_t whole) {
    constexpr auto units = static_cast<std::int64_t>(side);
    return Range{range.first * units / whole, (range.end * units + whole - 1) / whole};
  };
  std::vector<std::size_t> color(fronts.size());
  std::vector<bool> taken(static_cast<std::size_t>((side + 1) * (side + 1)));
  for (auto f = std::ssize(fronts) - 1; f >= 0; --f) {
    const auto parent = fronts[f].parent;
    const bool last_child = parent == f + 1;
    color[f] = parent < 0 ? 2 : (color[parent] + (last_child ? 1 : 2)) % colors.size();
    const Range x = snapped(subtree[f], n);
    const Range y = snapped(depth[f], deepest);
    auto corner = taken[(y.end * static_cast<std::int64_t>(side + 1)) + x.end];
    if (corner) continue;
    corner = true;
    svg << "<rect x='" << x.first << "' y='" << y.first << "' width='" << x.end - x.first
        << "' height='" << y.end - y.first << "' fill='" << colors[color[f]] << "'/>\n";
  }
}

template <class Draw>
void panel(std::ostream& svg, int place, const char* name, const std::string& figures,
           const char* note, const Draw& draw) {
  svg << "<g id='" << name << "' transform='translate(" << margin + place * (side + margin) << ' '
      << top << ")'>\n<text y='-10'>" << figures << "</text>\n<text y='" << side + 18
      << "' font-size='11' fill='#555'>" << note << "</text>\n";
  draw();
  svg << "<path d='M0 0H" << side << 'V' << side << "H0z' fill='none' stroke='#888'/>\n</g>\n";
}

}  // namespace

std::string plot(const std::string& title, const sunder::SparsePattern& pattern,
                 const sunder::Analysis& analysis) {
  const sunder::Report& report = analysis.report();
  const Fronts fronts = analysis.fronts();
  const double width = 3 * side + 4 * margin;
  const double height = top + side + 1.5 * margin;
  std::ostringstream svg;
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height
      << "' viewBox='0 0 " << width << ' ' << height
      << "' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n<text x='" << margin
      << "' y='30' font-size='17'>" << escaped(title) << "</text>\n";
  panel(svg, 0, "matrix",
        "Matrix: " + counted(report.n, "row", "rows") + ", " +
            counted(report.nnz, "entry", "entries"),
        "In the order of the file", [&] { matrix_raster(pattern).draw(svg, side); });
  panel(svg, 1, "fill",
        "Fill: " + counted(report.factor_entries, "entry", "entries") + " in L, " +
            report.ordering + " ordering",
        "In pivot order, with the zeros that merged fronts add",
        [&] { fill_raster(analysis, fronts).draw(svg, side); });
  panel(svg, 2, "tree",
        "Tree: " + counted(report.tree.fronts, "front", "fronts") + ", height " +
            std::to_string(report.tree.height),
        "Each front as tall as its pivots, as wide as its subtree",
        [&] { draw_tree(svg, report.n, fronts); });
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace cli
