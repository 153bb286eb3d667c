#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace sunder::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_finite(const Dense& a) {
  return std::all_of(a.values.begin(), a.values.end(), [](Complex value) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
  });
}

double ratio(double top, double bottom) { return top == 0 ? 0 : top / bottom; }

/// Both triangles.
std::vector<Entry> all_entries(const Matrix& a) {
  std::vector<Entry> entries = a.lower;
  for (const Entry& entry : a.lower) {
    if (entry.row != entry.column) {
      entries.push_back({entry.column, entry.row, std::conj(entry.value)});
    }
  }
  return entries;
}

}  // namespace

Dense cholesky(const Matrix& matrix, const std::vector<std::int64_t>& order) {
  const int n = matrix.n;
  std::vector<int> place(n);
  for (int k = 0; k < n; ++k) place[order.empty() ? k : order[k]] = k;
  Dense l(n, n);
  for (const auto& [row, column, value] : all_entries(matrix)) {
    if (place[row] >= place[column]) l(place[row], place[column]) = value;
  }
  for (int j = 0; j < n; ++j) {
    for (int k = 0; k < j; ++k) {
      const Complex factor = std::conj(l(j, k));
      if (factor == 0.0) continue;
      for (int i = j; i < n; ++i) l(i, j) -= l(i, k) * factor;
    }
    if (!(l(j, j).real() > 0)) throw std::domain_error("the reference met a bad pivot");
    const double root = std::sqrt(l(j, j).real());
    l(j, j) = root;
    for (int i = j + 1; i < n; ++i) l(i, j) /= root;
  }
  return l;
}

double logdet_of(const Dense& l) {
  long double sum = 0;
  for (int i = 0; i < l.rows; ++i) sum += 2 * std::log(l(i, i).real());
  return static_cast<double>(sum);
}

Dense solve_lower(const Dense& l, Dense b) {
  for (int j = 0; j < b.columns; ++j) {
    for (int k = 0; k < b.rows; ++k) {
      b(k, j) /= l(k, k);
      for (int i = k + 1; i < b.rows; ++i) b(i, j) -= l(i, k) * b(k, j);
    }
  }
  return b;
}

Dense solve_upper(const Dense& u, Dense b) {
  for (int j = 0; j < b.columns; ++j) {
    for (int k = b.rows - 1; k >= 0; --k) {
      b(k, j) /= u(k, k);
      for (int i = 0; i < k; ++i) b(i, j) -= u(i, k) * b(k, j);
    }
  }
  return b;
}

Dense transposed(const Dense& a) {
  Dense result(a.columns, a.rows);
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) result(j, i) = a(i, j);
  }
  return result;
}

Dense conjugated(Dense a) {
  for (Complex& value : a.values) value = std::conj(value);
  return a;
}

Dense product(const Dense& a, const Dense& b) {
  Dense result(a.rows, b.columns);
  for (int j = 0; j < b.columns; ++j) {
    for (int k = 0; k < a.columns; ++k) {
      for (int i = 0; i < a.rows; ++i) result(i, j) += a(i, k) * b(k, j);
    }
  }
  return result;
}

Dense product(const Matrix& a, const Dense& x, Field field) {
  const Dense x_rows = transposed(x);
  Dense result_rows(x.columns, a.n);
  for (const auto& [row, column, value] : all_entries(a)) {
    for (int j = 0; j < x.columns; ++j) {
      const Complex term = x_rows(j, column);
      result_rows(j, row) +=
          value.real() * term + value.imag() * Complex(-term.imag(), term.real());
    }
  }
  for (Complex& value : result_rows.values) value = field.nearest(value);
  return transposed(result_rows);
}

Dense unpermuted(const Dense& a, const std::vector<std::int64_t>& order) {
  Dense result(a.rows, a.columns);
  for (int j = 0; j < a.columns; ++j) {
    for (int k = 0; k < a.rows; ++k) result(static_cast<int>(order[k]), j) = a(k, j);
  }
  return result;
}

double distance(const Dense& a, const Dense& b) {
  if (a.rows != b.rows || a.columns != b.columns || !is_finite(a)) return infinity;
  double worst = 0;
  for (int j = 0; j < a.columns; ++j) {
    double gap = 0;
    double size = 0;
    for (int i = 0; i < a.rows; ++i) {
      gap = std::max(gap, std::norm(a(i, j) - b(i, j)));
      size = std::max(size, std::norm(b(i, j)));
    }
    worst = std::max(worst, std::sqrt(ratio(gap, size)));
  }
  return worst;
}

Errors errors_of(const Matrix& a, const Dense& b, const Dense& x) {
  if (!is_finite(x)) return {infinity, infinity, infinity};
  using Extended = std::complex<long double>;
  const std::vector<Entry> entries = all_entries(a);
  std::vector<double> sizes;
  std::vector<double> row_sums(a.n);
  for (const Entry& entry : entries)
    row_sums[entry.row] += sizes.emplace_back(std::abs(entry.value));
  const double a_norm = a.n == 0 ? 0 : *std::max_element(row_sums.begin(), row_sums.end());

  Errors errors;
  std::vector<Extended> residual(a.n);
  std::vector<double> x_sizes(a.n);
  std::vector<double> scale(a.n);
  for (int j = 0; j < b.columns; ++j) {
    double x_norm = 0;
    double b_norm = 0;
    for (int i = 0; i < a.n; ++i) {
      residual[i] = b(i, j);
      x_norm = std::max(x_norm, x_sizes[i] = std::abs(x(i, j)));
      b_norm = std::max(b_norm, scale[i] = std::abs(b(i, j)));
    }
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const auto& [row, column, value] = entries[k];
      residual[row] -= Extended(value) * Extended(x(column, j));
      scale[row] += sizes[k] * x_sizes[column];
    }
    for (int i = 0; i < a.n; ++i) {
      const double r = std::abs(Complex(residual[i]));
      errors.backward = std::max(errors.backward, ratio(r, a_norm * x_norm + b_norm));
      errors.componentwise = std::max(errors.componentwise, ratio(r, scale[i]));
      errors.relative_residual = std::max(errors.relative_residual, ratio(r, b_norm));
    }
  }
  return errors;
}

}  // namespace sunder::test
