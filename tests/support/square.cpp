#include "support/square.hpp"

#include <algorithm>
#include <cmath>

namespace sunder::test {

using Extended = std::complex<long double>;

Dense from_rows(std::initializer_list<std::initializer_list<Complex>> rows) {
  Dense a(static_cast<int>(rows.size()), static_cast<int>(rows.begin()->size()));
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.columns; ++j) a(i, j) = rows.begin()[i].begin()[j];
  }
  return a;
}

Dense dense_of(const Matrix& matrix) {
  Dense a(matrix.n, matrix.n);
  for (const Entry& entry : matrix.lower) a(entry.row, entry.column) = entry.value;
  return mirrored(a, true);
}

std::vector<Entry> nonzeros(const Dense& a, Triangle triangle) {
  std::vector<Entry> entries;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.columns; ++j) {
      const bool kept =
          triangle == Triangle::full || (triangle == Triangle::lower ? i >= j : i <= j);
      if (kept && a(i, j) != 0.0) entries.push_back({i, j, a(i, j)});
    }
  }
  return entries;
}

Dense times(Dense a, double factor, Field field) {
  for (Complex& value : a.values) value = field.nearest(value * factor);
  return a;
}

Dense unsymmetric(const Graph& graph, double diagonal, Field field, unsigned seed) {
  const Dense random = random_dense(graph.n, graph.n, field, seed);
  Dense a(graph.n, graph.n);
  for (int i = 0; i < graph.n; ++i) a(i, i) = field.nearest(diagonal * random(i, i));
  for (const auto& [i, j] : graph.edges) {
    a(i, j) = random(i, j);
    a(j, i) = random(j, i);
  }
  return a;
}

Dense mirrored(Dense a, bool hermitian) {
  for (int j = 0; j < a.rows; ++j) {
    if (hermitian) a(j, j) = a(j, j).real();
    for (int i = j + 1; i < a.rows; ++i) a(j, i) = hermitian ? std::conj(a(i, j)) : a(i, j);
  }
  return a;
}

Dense saddle_point(const Graph& graph, int constraints, Field field, unsigned seed) {
  Matrix matrix = dominant(graph, field, seed);
  matrix.n += constraints;
  // Each constraint has a dominant entry in a column of its own, and a small one elsewhere.
  const Dense random = random_dense(constraints, 1, field, seed);
  for (int k = 0; k < constraints; ++k) {
    matrix.lower.push_back({graph.n + k, k, 2});
    matrix.lower.push_back({graph.n + k, (k + 1 + k % 5) % graph.n, random(k, 0) / 2.0});
  }
  return dense_of(matrix);
}

Dense permuted(const Dense& a, const std::vector<std::int64_t>& rows,
               const std::vector<std::int64_t>& columns) {
  Dense result(a.rows, a.columns);
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) {
      result(i, j) =
          a(rows.empty() ? i : static_cast<int>(rows[i]), columns.empty() ? j : columns[j]);
    }
  }
  return result;
}

Inverse::Inverse(const Dense& a) : matrix(a.rows, a.rows) {
  const int n = a.rows;
  std::vector<std::vector<Extended>> rows(n, std::vector<Extended>(2 * n));
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) rows[i][j] = a(i, j);
    rows[i][n + i] = 1;
  }
  for (int k = 0; k < n; ++k) {
    const auto largest = std::max_element(rows.begin() + k, rows.end(), [k](auto& x, auto& y) {
      return std::norm(x[k]) < std::norm(y[k]);
    });
    if (largest != rows.begin() + k) sign = -sign;
    std::swap(*largest, rows[k]);
    const Extended pivot = rows[k][k];
    logdet += static_cast<double>(std::log(std::abs(pivot)));
    sign *= Complex(pivot / std::abs(pivot));
    for (Extended& value : rows[k]) value /= pivot;
    for (int i = 0; i < n; ++i) {
      const Extended multiplier = rows[i][k];
      if (i == k || multiplier == 0.0L) continue;
      for (int j = k; j < 2 * n; ++j) rows[i][j] -= multiplier * rows[k][j];
    }
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) matrix(i, j) = Complex(rows[i][n + j]);
  }
}

double norm1(const Dense& a) {
  double norm = 0;
  for (int j = 0; j < a.columns; ++j) {
    double sum = 0;
    for (int i = 0; i < a.rows; ++i) sum += std::abs(a(i, j));
    norm = std::isnan(sum) ? HUGE_VAL : std::max(norm, sum);
  }
  return norm;
}

Errors errors_of(const std::vector<Entry>& a, const Dense& b, const Dense& x) {
  if (!std::isfinite(norm1(x))) return {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  if (b.rows == 0) return {};
  std::vector<double> sizes, row_norms(b.rows);
  for (const Entry& entry : a) row_norms[entry.row] += sizes.emplace_back(std::abs(entry.value));
  const double a_norm = std::ranges::max(row_norms);
  Errors errors;
  for (int j = 0; j < b.columns; ++j) {
    std::vector<Extended> residual(b.rows);
    std::vector<double> x_sizes(b.rows), scale(b.rows);
    for (int i = 0; i < b.rows; ++i) {
      residual[i] = b(i, j);
      x_sizes[i] = std::abs(x(i, j));
      scale[i] = std::abs(b(i, j));
    }
    const double x_norm = std::ranges::max(x_sizes), b_norm = std::ranges::max(scale);
    for (std::size_t k = 0; k < a.size(); ++k) {
      const auto& [row, column, value] = a[k];
      residual[row] -= Extended(value) * Extended(x(column, j));
      scale[row] += sizes[k] * x_sizes[column];
    }
    for (int i = 0; i < b.rows; ++i) {
      const double r = std::abs(Complex(residual[i]));
      if (r == 0) continue;
      errors.backward = std::max(errors.backward, r / (a_norm * x_norm + b_norm));
      errors.componentwise = std::max(errors.componentwise, r / scale[i]);
      errors.relative_residual = std::max(errors.relative_residual, r / b_norm);
    }
  }
  return errors;
}

Errors errors_of(const Dense& a, const Dense& b, const Dense& x) {
  return errors_of(nonzeros(a), b, x);
}

}  // namespace sunder::test
