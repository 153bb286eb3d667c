/// Patterns to analyze, and their storage in each of the caller's formats.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "sparse/graph.hpp"
#include "sparse/sorted_pattern.hpp"
#include "sparse/symmetrize.hpp"
#include "support/structure.hpp"

namespace sunder::test {

using Random = std::mt19937_64;

inline Index below(Random& random, Index limit) { return static_cast<Index>(random() % limit); }

struct Pattern {
  Index n = 0;
  /// Row and column, from 0.
  std::vector<std::pair<Index, Index>> entries = {};

  void link(Index one, Index other) {
    entries.emplace_back(one, other);
    if (one != other) entries.emplace_back(other, one);
  }
};

inline Pattern diagonal(Index n) {
  Pattern pattern{n};
  for (Index i = 0; i < n; ++i) pattern.link(i, i);
  return pattern;
}

inline Pattern band(Index n, Index half_width) {
  Pattern pattern{n};
  for (Index i = 0; i < n; ++i) {
    for (Index j = std::max(0, i - half_width); j <= i; ++j) pattern.link(i, j);
  }
  return pattern;
}

/// A band whose first `dense` rows and columns are full. With half-width 0 and one row, a star.
inline Pattern arrow(Index n, Index half_width, Index dense) {
  Pattern pattern = band(n, half_width);
  for (Index i = 0; i < dense; ++i) {
    for (Index j = i + half_width + 1; j < n; ++j) pattern.link(i, j);
  }
  return pattern;
}

/// The seven-point stencil, with `unknowns` coupled rows at each point.
inline Pattern grid(Index nx, Index ny, Index nz = 1, Index unknowns = 1) {
  Pattern pattern{nx * ny * nz * unknowns};
  const auto couple = [&](Index point, Index other) {
    for (Index i = point * unknowns; i < (point + 1) * unknowns; ++i) {
      for (Index j = other * unknowns; j < (other + 1) * unknowns && j <= i; ++j)
        pattern.link(i, j);
    }
  };
  for (Index point = 0; point < nx * ny * nz; ++point) {
    couple(point, point);
    if (point % nx > 0) couple(point, point - 1);
    if (point / nx % ny > 0) couple(point, point - nx);
    if (point >= nx * ny) couple(point, point - nx * ny);
  }
  return pattern;
}

/// Each new vertex links to `links` ends of earlier edges, so degrees follow a power law.
inline Pattern power_law(Index n, Index links, Random& random) {
  Pattern pattern{n};
  pattern.link(0, 0);
  for (Index i = 1; i < n; ++i) {
    const auto earlier = static_cast<Index>(pattern.entries.size());
    for (Index k = 0; k < links; ++k)
      pattern.link(i, pattern.entries[below(random, earlier)].first);
  }
  return pattern;
}

/// Unsymmetric, with duplicates and missing diagonal entries.
inline Pattern scattered(Index n, Index entries, Random& random) {
  Pattern pattern{n};
  for (Index k = 0; k < entries; ++k)
    pattern.entries.emplace_back(below(random, n), below(random, n));
  return pattern;
}

inline Pattern copies(const Pattern& block, Index count) {
  Pattern pattern{block.n * count};
  for (Index first = 0; first < pattern.n; first += block.n) {
    for (const auto& [i, j] : block.entries) pattern.entries.emplace_back(first + i, first + j);
  }
  return pattern;
}

inline Order random_order(Index n, Random& random) {
  Order order = natural_order(n);
  for (Index k = n - 1; k > 0; --k) std::swap(order[k], order[below(random, k + 1)]);
  return order;
}

inline Pattern shuffled(Pattern pattern, Random& random) {
  const Order name = random_order(pattern.n, random);
  for (auto& entry : pattern.entries) entry = {name[entry.first], name[entry.second]};
  return pattern;
}

struct Storage {
  Format format = Format::csr;
  int row_bits = 32;
  int column_bits = 32;
  int base = 0;
  bool sorted = true;
};

/// A pattern as a caller would hold it.
class Stored {
 public:
  explicit Stored(Pattern original, Storage storage = {})
      : pattern(std::move(original)), storage_(storage) {
    const bool csc = storage.format == Format::csc;
    std::ranges::stable_sort(pattern.entries, {}, [&](std::pair<Index, Index> entry) {
      if (csc) std::swap(entry.first, entry.second);
      if (storage.sorted) return entry;
      return std::pair(storage.format == Format::coo ? 0 : entry.first, 0);
    });
    for (const auto& [row, column] : pattern.entries) {
      rows_.push_back(row + storage.base);
      columns_.push_back(column + storage.base);
    }
    if (storage.format != Format::coo) compress(csc ? columns_ : rows_);
    narrow_rows_.assign(rows_.begin(), rows_.end());
    narrow_columns_.assign(columns_.begin(), columns_.end());
  }

  [[nodiscard]] PatternView view() const {
    return {storage_.format,
            pattern.n,
            pattern.n,
            std::ssize(pattern.entries),
            storage_.row_bits == 64 ? Indices(rows_.data()) : Indices(narrow_rows_.data()),
            storage_.column_bits == 64 ? Indices(columns_.data()) : Indices(narrow_columns_.data()),
            storage_.base};
  }

  /// Its entries are in the order in which they are stored.
  Pattern pattern;

 private:
  void compress(std::vector<std::int64_t>& lines) const {
    std::vector<std::int64_t> offsets(pattern.n + 1, 0);
    offsets[0] = storage_.base;
    for (const std::int64_t line : lines) ++offsets[line - storage_.base + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    lines = std::move(offsets);
  }

  Storage storage_;
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> columns_;
  std::vector<std::int32_t> narrow_rows_;
  std::vector<std::int32_t> narrow_columns_;
};

inline Graph graph_of(const Pattern& pattern) {
  const Stored stored(pattern);
  return symmetrized(sort_pattern(stored.view()), Triangle::full);
}

inline engine::OrderedStructure analyzed(const PatternView& view, const Options& options = {},
                                         Device::Type device = Device::Type::cpu) {
  return engine::find_structure(view, options, device, [] { return true; });
}

}  // namespace sunder::test
