/// The magnitudes of a matrix as logarithms in fixed point. Sums of them are exact and cannot
/// overflow, and multiplying the matrix by a constant does not change them.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/index.hpp"
#include "sparse/sorted_pattern.hpp"

namespace sunder {

/// The steps in a factor of two. Magnitudes within about 1% may count as equal.
inline constexpr int octave = 64;

/// A sum of levels.
using Level = std::int64_t;

/// The entries that are not zero, by rows, with rising columns.
struct LevelMatrix {
  struct Entry {
    Index column;
    /// `octave`·log₂ of its magnitude over the largest, rounded: never positive.
    std::int32_t level;
  };

  Buffer<Offset> start = {0};
  Buffer<Entry> entries;
  /// log₂ of the largest magnitude.
  double top = 0;

  [[nodiscard]] Index size() const { return static_cast<Index>(start.size() - 1); }
  [[nodiscard]] std::span<const Entry> row(Index i) const {
    return {entries.data() + start[i], entries.data() + start[i + 1]};
  }
  /// Null if the entry is zero.
  [[nodiscard]] const Entry* find(Index i, Index j) const;
};

/// What is read: the whole matrix, or one triangle, which is mirrored.
enum class Reading { whole, lower, upper };

/// `magnitudes` has one for each place of `pattern`. Those that are not finite count as zero.
LevelMatrix levels_of(const SortedPattern& pattern, Buffer<double> magnitudes, Reading reading);

/// Entry (i, j) of the scaled matrix has the level `level + rows[i] + columns[j]`.
struct LevelScaling {
  Buffer<Level> rows;
  Buffer<Level> columns;
};

}  // namespace sunder
