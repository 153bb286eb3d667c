#include "engine/rescale.hpp"

#include <cmath>

#include "scale/balance.hpp"
#include "scale/matching.hpp"
#include "sparse/parallel.hpp"

namespace sunder::engine {
namespace {

/// A scaling is poor if it leaves a matched entry this many octaves below 1.
constexpr int poor_octaves = 8;
/// It is lopsided if its `spread` is this much above another's.
constexpr int lopsided_octaves = 2;

/// Rows and columns go by the analysis's numbers.
LevelMatrix current_levels(const Matrix& matrix, const Work& work) {
  const MatrixPattern& pattern = matrix.pattern();
  const std::vector<Offset> start = work.fetch(pattern.row_start, Offset{pattern.size} + 1);
  const std::vector<Index> columns = work.fetch(pattern.columns, start.back());
  const std::vector<Offset> slots = work.fetch(pattern.slots, start.back());
  const Offset parts = work.complex ? 2 : 1;
  const std::vector<double> values =
      work.fetch(static_cast<const double*>(matrix.values()), 2 * pattern.entries * parts);

  SortedPattern rows;
  rows.start.assign(start.begin(), start.end());
  rows.indices = columns.data();
  Buffer<double> magnitudes(start.back());
  for_each_index(start.back(), start.back(), [&](Offset place) {
    const double* value = &values[slots[place] * parts];
    magnitudes[place] = work.complex ? std::hypot(value[0], value[1]) : std::fabs(value[0]);
  });
  return levels_of(rows, std::move(magnitudes), Reading::whole);
}

double scaled_octaves(const Exponents& scaling, const LevelMatrix& levels, Index i,
                      const LevelMatrix::Entry& entry) {
  return levels.top + static_cast<double>(entry.level) / octave + scaling.rows[i] +
         scaling.columns[entry.column];
}

bool is_poor(const Exponents& scaling, const LevelMatrix& levels, const RowMatching& matching) {
  for (Index i = 0; i < levels.size(); ++i) {
    const LevelMatrix::Entry* entry = levels.find(i, matching.columns[i]);
    if (entry != nullptr && scaled_octaves(scaling, levels, i, *entry) < -poor_octaves) return true;
  }
  return false;
}

/// The root mean square of the octaves between the scaled entries and 1.
double spread(const Exponents& scaling, const LevelMatrix& levels) {
  double sum = 0;
  for (Index i = 0; i < levels.size(); ++i) {
    for (const LevelMatrix::Entry& entry : levels.row(i)) {
      const double size = scaled_octaves(scaling, levels, i, entry);
      sum += size * size;
    }
  }
  return sum == 0 ? 0 : std::sqrt(sum / static_cast<double>(levels.start.back()));
}

Exponents exponents_for(const ScaledFactor& factor, const LevelMatrix& levels,
                        const RowMatching& matching) {
  return exponents_of(levels, matching.scaling, !factor.recipe().two_sided(),
                      exponent_limit(factor.matrix().single()));
}

}  // namespace

Exponents own_scaling(const ScaledFactor& factor, const Work& work) {
  const Scaling& scaling = factor.scaling();
  return {work.fetch(scaling.rows, scaling.size), work.fetch(scaling.columns, scaling.size)};
}

Exponents better_scaling(const ScaledFactor& factor, const Work& work) {
  const Matrix& matrix = factor.matrix();
  return matrix.analyzed().with_threads([&] {
    const LevelMatrix levels = current_levels(matrix, work);
    const RowMatching matching = maximum_product_matching(levels);
    if (!is_poor(own_scaling(factor, work), levels, matching)) return Exponents{};
    return exponents_for(factor, levels, matching);
  });
}

Exponents balanced_scaling(const ScaledFactor& factor, const Work& work) {
  const Matrix& matrix = factor.matrix();
  return matrix.analyzed().with_threads([&] {
    const LevelMatrix levels = current_levels(matrix, work);
    const double to_beat = spread(own_scaling(factor, work), levels) - lopsided_octaves;
    if (to_beat <= 0) return Exponents{};
    Exponents scaling = exponents_for(
        factor, levels, maximum_product_matching(levels, least_squares_scaling(levels).columns));
    if (scaling.rows.empty() || spread(scaling, levels) > to_beat) return Exponents{};
    return scaling;
  });
}

}  // namespace sunder::engine
