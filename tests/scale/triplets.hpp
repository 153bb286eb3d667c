/// Small real matrices as lists of entries, in each of the caller's formats.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "scale/levels.hpp"

namespace sunder::test {

using Random = std::mt19937_64;

inline Index below(Random& random, Index limit) { return static_cast<Index>(random() % limit); }

/// Of either sign, and spread evenly from 10^-`decades` to 10^`decades`.
inline double random_value(Random& random, double decades) {
  const double size = std::pow(10, decades * (below(random, 200'001) / 1e5 - 1));
  return below(random, 2) == 0 ? size : -size;
}

struct Triplets {
  Index n = 0;
  std::vector<Index> rows = {};
  std::vector<Index> columns = {};
  std::vector<double> values = {};
  Format format = Format::coo;
  std::vector<Index> starts = {};

  void add(Index i, Index j, double value) {
    rows.push_back(i);
    columns.push_back(j);
    values.push_back(value);
  }
  void add_both(Index i, Index j, double value) {
    add(i, j, value);
    if (i != j) add(j, i, value);
  }

  /// Duplicates summed.
  [[nodiscard]] double at(Index i, Index j) const {
    double sum = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (rows[k] == i && columns[k] == j) sum += values[k];
    }
    return sum;
  }

  [[nodiscard]] Triplets as(Format wanted) const {
    const std::vector<Index>& lines = wanted == Format::csc ? columns : rows;
    std::vector<std::size_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    if (wanted != Format::coo)
      std::ranges::stable_sort(order, {}, [&](auto k) { return lines[k]; });
    Triplets other{.n = n, .format = wanted, .starts = std::vector<Index>(n + 1)};
    for (const std::size_t k : order) {
      other.add(rows[k], columns[k], values[k]);
      ++other.starts[lines[k] + 1];
    }
    std::partial_sum(other.starts.begin(), other.starts.end(), other.starts.begin());
    return other;
  }

  [[nodiscard]] PatternView view() const {
    return {format,
            n,
            n,
            std::ssize(values),
            (format == Format::csr ? starts : rows).data(),
            (format == Format::csc ? starts : columns).data()};
  }

  /// There may be no duplicates.
  [[nodiscard]] LevelMatrix levels(Reading reading = Reading::whole) const {
    const SortedPattern sorted = sort_pattern(view());
    Buffer<double> sizes(sorted.entries());
    for (Offset k = 0; k < sorted.entries(); ++k) sizes[k] = std::fabs(values[sorted.origin(k)]);
    return levels_of(sorted, sizes, reading);
  }
};

/// Each entry is stored with a chance of `percent`.
inline Triplets random_matrix(Random& random, Index n, int percent, double decades,
                              bool symmetric = false) {
  Triplets matrix{n};
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < (symmetric ? i + 1 : n); ++j) {
      if (below(random, 100) >= percent) continue;
      const double value = random_value(random, decades);
      symmetric ? matrix.add_both(i, j, value) : matrix.add(i, j, value);
    }
  }
  return matrix;
}

/// [H Bᵀ; B 0] for a tridiagonal H and constraints of three entries each, which are independent.
inline Triplets saddle_point(Random& random, Index unknowns, Index constraints) {
  Triplets matrix{unknowns + constraints};
  for (Index i = 0; i < unknowns; ++i) {
    matrix.add(i, i, 4);
    if (i > 0) matrix.add_both(i, i - 1, -1);
  }
  const Index spare = (unknowns - constraints) / 2;
  for (Index k = 0; k < constraints; ++k) {
    for (const Index j :
         {k, constraints + below(random, spare), constraints + spare + below(random, spare)}) {
      matrix.add_both(unknowns + k, j, random_value(random, 1));
    }
  }
  return matrix;
}

}  // namespace sunder::test
