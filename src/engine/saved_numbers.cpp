#include "engine/saved_numbers.hpp"

#include <algorithm>

#include "engine/saved_analysis.hpp"
#include "plan/wide.hpp"

namespace sunder::engine {
namespace {

FrontRows read_rows(io::RecordReader& file, const FrontTree& tree, int sides) {
  FrontRows rows;
  rows.pivots = file.array<Index>();
  rows.start = file.array<Offset>();
  file.require(std::ssize(rows.pivots) == tree.fronts() &&
                   rows.start.size() == rows.pivots.size() + 1 && rows.start.front() == 0 &&
                   rows.start.back() <= max_rows && std::ranges::is_sorted(rows.start),
               "the sizes of the fronts");
  for (int side = 0; side < sides; ++side) {
    rows.variables.push_back(file.array<Index>());
    file.require(std::ssize(rows.variables[side]) == rows.start.back(), "the rows of the fronts");
  }
  file.require(follows_from(rows, tree), "the rows of the fronts");
  return rows;
}

/// No 2×2 block overlaps another, or lies across two fronts.
bool blocks_fit(const PivotRecord& pivots, int parts, bool two_sided) {
  const auto starts_block = [&](Offset k) {
    return std::ranges::any_of(std::span(pivots.below).subspan(k * parts, parts),
                               [](double part) { return part != 0; });
  };
  Offset k = 0;
  for (const Index count : pivots.rows.pivots) {
    for (const Offset end = k + count; k < end; ++k) {
      if (starts_block(k) && (two_sided || k + 1 == end || starts_block(k + 1))) return false;
    }
  }
  return true;
}

double column_elements(const FrontTree& tree, const FrontRows& rows, bool unit_diagonal) {
  double elements = 0;
  for (Index f = 0; f < tree.fronts(); ++f) {
    const double pivots = rows.pivots[f];
    const double length = Offset{rows.summed(f)} + tree.border_rows(f) - (unit_diagonal ? 1 : 0);
    elements += pivots * (length - (pivots - 1) / 2);
  }
  return elements * rows.sides();
}

/// The reals must stay finite in the precision that will hold them.
std::vector<double> read_finite(io::RecordReader& file, Offset count, bool single,
                                std::string_view what) {
  std::vector<double> values = file.array<double>();
  const auto fits = [&](double x) { return std::isfinite(rounded_if(single, x)); };
  file.require(std::ssize(values) == count && std::ranges::all_of(values, fits), what);
  return values;
}

}  // namespace

void write_numbers(io::RecordWriter& file, const SavedNumbers& numbers, ScalarKind scalar) {
  write_enum(file, numbers.recipe.kind);
  write_scalar(file, ScalarKind::of(scalar.complex, numbers.recipe.single));
  write_enum(file, numbers.recipe.strict);
  file.array(numbers.values);
  file.array(numbers.scaling.rows);
  file.array(numbers.scaling.columns);
  const PivotRecord& pivots = numbers.pivots;
  file.array(pivots.diagonal);
  if (numbers.recipe.cholesky()) return;
  file.array(pivots.below);
  file.integer(pivots.perturbed);
  file.array(pivots.rows.pivots);
  file.array(pivots.rows.start);
  for (const std::vector<Index>& variables : pivots.rows.variables) file.array(variables);
}

SavedNumbers read_numbers(io::RecordReader& file, const Analyzed& analyzed, ScalarKind scalar) {
  const FrontTree& tree = analyzed.structure().tree;
  const Index n = tree.size();
  const int parts = scalar.complex ? 2 : 1;
  SavedNumbers numbers;
  Recipe& recipe = numbers.recipe;
  recipe.kind = read_enum(file, Kind::general, "the kind");
  const ScalarKind stored = read_scalar(file);
  recipe.single = stored.single();
  recipe.strict = read_enum(file, true, "the threshold");
  file.require(recipe.kind != Kind::automatic && stored.complex == scalar.complex &&
                   (recipe.two_sided() || !analyzed.columns_matched()),
               "the kind");
  const Offset entries = std::ssize(analyzed.structure().entries.positions);
  numbers.values = read_finite(file, (recipe.cholesky() ? 1 : 2) * entries * parts, scalar.single(),
                               "the matrix");
  numbers.scaling.rows = read_exponents(file, n);
  numbers.scaling.columns = read_exponents(file, recipe.two_sided() ? n : 0);

  PivotRecord& pivots = numbers.pivots;
  pivots.diagonal =
      read_finite(file, Offset{n} * (recipe.cholesky() ? 1 : parts), recipe.single, "the pivots");
  if (recipe.cholesky()) {
    pivots.rows = planned_rows(tree);
    const bool scaled = !numbers.scaling.rows.empty();
    file.require(rounded_if(recipe.single, std::ranges::min(pivots.diagonal)) > 0 &&
                     (!analyzed.fuses(scalar) || (!scaled && recipe.single == scalar.single())),
                 "the pivots");
  } else {
    pivots.below = read_finite(file, Offset{n} * parts, recipe.single, "the pivots");
    pivots.perturbed = static_cast<Index>(file.integer(0, n, "the number of static pivots"));
    pivots.rows = read_rows(file, tree, recipe.two_sided() ? 2 : 1);
    file.require(blocks_fit(pivots, parts, recipe.two_sided()), "the 2×2 pivots");
  }
  file.require(column_elements(tree, pivots.rows, !recipe.cholesky()) * stored.bytes ==
                   static_cast<double>(file.bytes_left()),
               "the length of the factor");
  return numbers;
}

}  // namespace sunder::engine
