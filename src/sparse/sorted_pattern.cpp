#include "sparse/sorted_pattern.hpp"

#include <algorithm>
#include <utility>

#include "sparse/parallel.hpp"
#include "sparse/validate.hpp"

namespace sunder {
namespace {

/// Groups coordinates by row, in the caller's order within each.
void group_coordinates(const PatternView& pattern, SortedPattern& sorted) {
  const auto by_row = [&](Offset entry, const auto& emit) {
    emit(static_cast<Index>(index_at(pattern.row_indices, entry) - pattern.base), entry);
  };
  sorted.start = sort_into_buckets(static_cast<Index>(pattern.rows), pattern.entries,
                                   pattern.entries, by_row, sorted.origins);
}

void copy_offsets(const PatternView& pattern, Indices offsets, SortedPattern& sorted) {
  sorted.start.resize(pattern.rows + 1);
  for_each_index(pattern.rows + 1, pattern.rows,
                 [&](Offset i) { sorted.start[i] = index_at(offsets, i) - pattern.base; });
}

void copy_indices(const PatternView& pattern, Indices indices, SortedPattern& sorted) {
  sorted.storage.resize(pattern.entries);
  with_index_type(indices, [&](const auto* data) {
    for_each_index(pattern.entries, pattern.entries, [&](Offset place) {
      sorted.storage[place] = static_cast<Index>(data[sorted.origin(place)] - pattern.base);
    });
  });
  sorted.indices = sorted.storage.data();
}

bool lines_rise_strictly(const SortedPattern& sorted) {
  return sorted.size() == first_where(sorted.size(), sorted.entries(), [&](Index i) {
           const auto line = sorted.line(i);
           int falls = 0;
           for (std::size_t k = 1; k < line.size(); ++k) {
             falls |= static_cast<int>(line[k] <= line[k - 1]);
           }
           return falls != 0;
         });
}

void sort_lines(SortedPattern& sorted) {
  Buffer<Offset> origins(sorted.entries());
  for_pieces(sorted.size(), sorted.entries(), [&](Index begin, Index end) {
    std::vector<std::pair<Index, Offset>> line;
    for (Index i = begin; i < end; ++i) {
      line.clear();
      for (Offset place = sorted.start[i]; place < sorted.start[i + 1]; ++place) {
        line.emplace_back(sorted.storage[place], sorted.origin(place));
      }
      std::sort(line.begin(), line.end());
      Offset place = sorted.start[i];
      for (const auto& [index, origin] : line) {
        sorted.storage[place] = index;
        origins[place++] = origin;
      }
    }
  });
  sorted.origins = std::move(origins);
}

/// Calls `body(begin, end)` for each range of places in a sorted line that hold the same index.
template <class Body>
void for_each_distinct(const SortedPattern& sorted, Index line, const Body& body) {
  const Offset last = sorted.start[line + 1];
  for (Offset begin = sorted.start[line], end = begin; begin < last; begin = end) {
    while (end < last && sorted.indices[end] == sorted.indices[begin]) ++end;
    body(begin, end);
  }
}

SortedPattern merge_duplicates(const SortedPattern& sorted) {
  const auto starts = [&](const auto& share_of_run) {
    return list_starts(sorted.size(), sorted.entries(), [&](Index i) {
      Offset sum = 0;
      for_each_distinct(sorted, i,
                        [&](Offset begin, Offset end) { sum += share_of_run(end - begin); });
      return sum;
    });
  };
  const Buffer<Offset> first_list = starts([](Offset copies) { return copies > 1 ? 1 : 0; });
  const Buffer<Offset> first_repeat = starts([](Offset copies) { return copies > 1 ? copies : 0; });

  SortedPattern merged;
  merged.lines_are_rows = sorted.lines_are_rows;
  merged.start = starts([](Offset /*copies*/) { return 1; });
  merged.storage.resize(merged.entries());
  merged.indices = merged.storage.data();
  merged.origins.resize(merged.entries());
  merged.repeat_start.resize(first_list.back() + 1);
  merged.repeat_list.resize(first_repeat.back());
  for_each_index(sorted.size(), sorted.entries(), [&](Index i) {
    Offset place = merged.start[i];
    Offset list = first_list[i];
    Offset repeat = first_repeat[i];
    for_each_distinct(sorted, i, [&](Offset begin, Offset end) {
      merged.storage[place] = sorted.indices[begin];
      merged.origins[place++] = end - begin == 1 ? sorted.origins[begin] : -2 - list;
      if (end - begin == 1) return;
      for (Offset k = begin; k < end; ++k) merged.repeat_list[repeat++] = sorted.origins[k];
      merged.repeat_start[++list] = repeat;
    });
  });
  return merged;
}

}  // namespace

SortedPattern sort_pattern(const PatternView& pattern) {
  SortedPattern sorted;
  if (pattern.rows == 0) return sorted;
  sorted.lines_are_rows = pattern.format != Format::csc;
  const Indices major = sorted.lines_are_rows ? pattern.row_indices : pattern.column_indices;
  const Indices minor = sorted.lines_are_rows ? pattern.column_indices : pattern.row_indices;
  if (pattern.format == Format::coo) {
    group_coordinates(pattern, sorted);
  } else {
    copy_offsets(pattern, major, sorted);
  }

  const bool borrowed = pattern.format != Format::coo && minor.bits == 32 && pattern.base == 0;
  if (borrowed) {
    sorted.indices = static_cast<const Index*>(minor.data);
  } else {
    copy_indices(pattern, minor, sorted);
  }
  if (lines_rise_strictly(sorted)) return sorted;

  if (borrowed) copy_indices(pattern, minor, sorted);
  sort_lines(sorted);
  if (lines_rise_strictly(sorted)) return sorted;
  return merge_duplicates(sorted);
}

}  // namespace sunder
