#include "scale/levels.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/parallel.hpp"

namespace sunder {

const LevelMatrix::Entry* LevelMatrix::find(Index i, Index j) const {
  const std::span<const Entry> line = row(i);
  const auto found = std::ranges::lower_bound(line, j, {}, &Entry::column);
  return found != line.end() && found->column == j ? &*found : nullptr;
}

LevelMatrix levels_of(const SortedPattern& pattern, Buffer<double> magnitudes, Reading reading) {
  const Index n = pattern.size();
  const Offset work = pattern.entries() + n;
  const bool reads_before = (reading == Reading::lower) == pattern.lines_are_rows;
  Buffer<double>& logs = magnitudes;
  Buffer<double> line_tops(n);
  for_each_index(n, work, [&](Index line) {
    double line_top = -HUGE_VAL;
    for (Offset place = pattern.start[line]; place < pattern.start[line + 1]; ++place) {
      const Index other = pattern.indices[place];
      const bool read =
          reading == Reading::whole || other == line || (other < line) == reads_before;
      const double size = magnitudes[place];
      logs[place] = read && size > 0 && std::isfinite(size) ? std::log2(size) : -HUGE_VAL;
      line_top = std::max(line_top, logs[place]);
    }
    line_tops[line] = line_top;
  });

  LevelMatrix matrix;
  const double top = n == 0 ? -HUGE_VAL : std::ranges::max(line_tops);
  matrix.top = std::isfinite(top) ? top : 0;
  const auto visit = [&](Offset item, const auto& emit) {
    const auto line = static_cast<Index>(item);
    for (Offset place = pattern.start[line]; place < pattern.start[line + 1]; ++place) {
      if (logs[place] == -HUGE_VAL) continue;
      const Index other = pattern.indices[place];
      const auto level = static_cast<std::int32_t>(std::lrint(octave * (logs[place] - top)));
      const bool both = reading != Reading::whole && other != line;
      if (both || pattern.lines_are_rows) emit(line, LevelMatrix::Entry{other, level});
      if (both || !pattern.lines_are_rows) emit(other, LevelMatrix::Entry{line, level});
    }
  };
  matrix.start = sort_into_buckets(n, n, pattern.entries(), visit, matrix.entries);
  return matrix;
}

}  // namespace sunder
