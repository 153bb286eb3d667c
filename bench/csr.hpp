/// Square sparse matrices on the host, and the algebra that the suite is written in.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

namespace bench {

using Complex = std::complex<double>;

inline double conjugate(double x) { return x; }
inline Complex conjugate(Complex x) { return std::conj(x); }

/// Rows are sorted and have no duplicates.
template <class Scalar>
struct Csr {
  std::vector<std::int32_t> starts = {0};
  std::vector<std::int32_t> indices;
  std::vector<Scalar> values;

  [[nodiscard]] int n() const { return static_cast<int>(starts.size()) - 1; }

  /// Calls `visit(column, value)` on each entry of a row.
  template <class Visit>
  void for_row(int row, const Visit& visit) const {
    for (int k = starts[row]; k < starts[row + 1]; ++k) visit(indices[k], values[k]);
  }
};

/// Builds a matrix from `fill(row, add)`, where `add(column, value)` adds to an entry of that row.
template <class Scalar = double, class Fill>
Csr<Scalar> by_rows(int n, const Fill& fill) {
  Csr<Scalar> matrix;
  std::vector<std::pair<int, Scalar>> entries;
  const auto by_column = [](const auto& a, const auto& b) { return a.first < b.first; };
  for (int row = 0; row < n; ++row) {
    entries.clear();
    fill(row, [&](int column, Scalar value) { entries.emplace_back(column, value); });
    if (!std::is_sorted(entries.begin(), entries.end(), by_column)) {
      std::sort(entries.begin(), entries.end(), by_column);
    }
    int last = -1;
    for (const auto& [column, value] : entries) {
      if (column == std::exchange(last, column)) {
        matrix.values.back() += value;
      } else {
        matrix.indices.push_back(column);
        matrix.values.push_back(value);
      }
    }
    if (std::ssize(matrix.indices) > std::numeric_limits<std::int32_t>::max()) {
      throw std::length_error("the benchmark takes fewer than 2^31 entries");
    }
    matrix.starts.push_back(static_cast<std::int32_t>(matrix.indices.size()));
  }
  return matrix;
}

}  // namespace bench
