#include "scale/weak_diagonal.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "sparse/parallel.hpp"

namespace sunder {
namespace {

/// Nothing if the diagonal has a zero.
std::optional<Buffer<Level>> diagonal_levels(const LevelMatrix& matrix) {
  Buffer<Level> diagonal(matrix.size());
  const Index first_zero = first_where(matrix.size(), matrix.start.back(), [&](Index i) {
    const LevelMatrix::Entry* entry = matrix.find(i, i);
    if (entry != nullptr) diagonal[i] = entry->level;
    return entry == nullptr;
  });
  if (first_zero < matrix.size()) return std::nullopt;
  return diagonal;
}

/// The largest level in each row and in each column of the scaled matrix. None is empty.
LevelScaling largest_levels(const LevelMatrix& matrix, const LevelScaling& scaling) {
  constexpr Level lowest = std::numeric_limits<Level>::min();
  LevelScaling largest = {Buffer<Level>(matrix.size()), Buffer<Level>(matrix.size(), lowest)};
  for_each_index(matrix.size(), matrix.start.back(), [&](Index i) {
    Level in_row = lowest;
    for (const auto [j, level] : matrix.row(i)) {
      const Level scaled = level + scaling.rows[i] + scaling.columns[j];
      in_row = std::max(in_row, scaled);
      raise_shared(largest.columns[j], scaled);
    }
    largest.rows[i] = in_row;
  });
  return largest;
}

}  // namespace

bool has_weak_diagonal(const LevelMatrix& matrix) {
  const std::optional<Buffer<Level>> diagonal = diagonal_levels(matrix);
  if (!diagonal) return true;
  const Index n = matrix.size();
  LevelScaling scaling = {Buffer<Level>(n, 0), Buffer<Level>(n, 0)};
  // Each sweep at least halves the distance of the largest levels from 0, so at most 12 run.
  for (;;) {
    const LevelScaling largest = largest_levels(matrix, scaling);
    bool balanced = true;
    bool weak = false;
    for (Index i = 0; i < n; ++i) {
      const auto [low, high] = std::minmax(largest.rows[i], largest.columns[i]);
      balanced = balanced && low >= -octave;
      weak = weak || (*diagonal)[i] + scaling.rows[i] + scaling.columns[i] < high - weak_gap;
      scaling.rows[i] -= largest.rows[i] / 2;
      scaling.columns[i] -= largest.columns[i] / 2;
    }
    if (balanced) return weak;
  }
}

bool has_weak_symmetric_diagonal(const LevelMatrix& matrix) {
  const std::optional<Buffer<Level>> diagonal = diagonal_levels(matrix);
  if (!diagonal) return true;
  const auto is_weak = [&](Index i) {
    return std::ranges::any_of(matrix.row(i), [&](LevelMatrix::Entry entry) {
      return (*diagonal)[i] + (*diagonal)[entry.column] < 2 * (entry.level - weak_gap);
    });
  };
  return first_where(matrix.size(), matrix.start.back(), is_weak) < matrix.size();
}

}  // namespace sunder
