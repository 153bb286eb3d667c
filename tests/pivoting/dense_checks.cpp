#include "pivoting/dense_checks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sunder::test {
namespace {

double size_of(Complex value) { return std::fabs(value.real()) + std::fabs(value.imag()); }

double ratio(double error, double scale) {
  if (error == 0) return 0;
  return std::isfinite(error) && std::isfinite(scale) ? error / scale : INFINITY;
}

/// A column, and a bound on the terms that each element was summed from.
struct Column {
  Column(const Dense& a, int j) : values(a.rows), bounds(a.rows) {
    for (int i = 0; i < a.rows; ++i) bounds[i] = size_of(values[i] = a(i, j));
  }

  std::vector<Complex> values;
  std::vector<double> bounds;
};

/// A square matrix, or its transpose, without its zeros.
class Operator {
 public:
  Operator(const Dense& a, bool transposed) : columns_(a.rows) {
    for (int j = 0; j < a.rows; ++j) {
      for (int i = 0; i < a.rows; ++i) {
        if (a(i, j) == 0.0) continue;
        columns_[transposed ? i : j].push_back({a(i, j), size_of(a(i, j)), transposed ? j : i});
      }
    }
  }

  void apply(Column& x) const {
    const Column old = x;
    std::fill(x.values.begin(), x.values.end(), 0);
    std::fill(x.bounds.begin(), x.bounds.end(), 0);
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const Complex value = old.values[j];
      const double bound = old.bounds[j];
      if (bound == 0) continue;
      for (const Element& element : columns_[j]) {
        x.values[element.row] += element.value * value;
        x.bounds[element.row] += element.size * bound;
      }
    }
  }

 private:
  struct Element {
    Complex value;
    double size;
    int row;
  };
  std::vector<std::vector<Element>> columns_;
};

}  // namespace

Gap product_gap(const Factors& factors, const Dense& m) {
  const Operator l(factors.l, false);
  const Operator d(factors.d, false);
  const double norm = largest_magnitude(m);
  Gap worst;
  for (int j = 0; j < m.rows; ++j) {
    Column column(factors.u, j);
    d.apply(column);
    l.apply(column);
    for (int i = 0; i < m.rows; ++i) {
      const Complex error = column.values[i] - m(factors.row_pivots[i], factors.column_pivots[j]);
      const double gap = ratio(size_of(error), column.bounds[i] + norm);
      if (gap > worst.size) worst = {gap, i, j};
    }
  }
  return worst;
}

double sweep_gap(const Factors& factors, SweepKind kind, const Dense& b, const Dense& x) {
  std::vector<Operator> chain;
  if (kind.upper) chain.emplace_back(kind.transposed ? factors.l : factors.u, kind.transposed);
  if (kind.diagonal) chain.emplace_back(factors.d, kind.transposed);
  if (kind.lower) chain.emplace_back(kind.transposed ? factors.u : factors.l, kind.transposed);
  double worst = 0;
  for (int j = 0; j < b.columns; ++j) {
    Column column(x, j);
    for (const Operator& factor : chain) factor.apply(column);
    const double scale = *std::max_element(column.bounds.begin(), column.bounds.end());
    for (int i = 0; i < b.rows; ++i) {
      worst = std::max(worst, ratio(size_of(column.values[i] - b(i, j)), scale));
    }
  }
  return worst;
}

double largest_magnitude(const Dense& a) {
  double most = 0;
  for (const Complex value : a.values) {
    if (!(size_of(value) <= most)) most = std::max(most, ratio(std::abs(value), 1));
  }
  return most;
}

Determinant determinant_of(Dense a) {
  Determinant determinant;
  std::vector<int> rows;
  for (int k = 0; k < a.rows; ++k) {
    int best = k;
    for (int i = k; i < a.rows; ++i) {
      if (size_of(a(i, k)) > size_of(a(best, k))) best = i;
    }
    for (int j = k; j < a.rows; ++j) std::swap(a(k, j), a(best, j));
    const Complex pivot = a(k, k);
    determinant.log += std::log(std::abs(pivot));
    determinant.sign *= pivot / std::abs(pivot) * (best == k ? 1.0 : -1.0);
    rows.clear();
    for (int i = k + 1; i < a.rows; ++i) {
      if (a(i, k) != 0.0) rows.push_back(i);
    }
    for (int j = k + 1; j < a.rows; ++j) {
      if (a(k, j) == 0.0) continue;
      const Complex multiple = a(k, j) / pivot;
      for (const int i : rows) a(i, j) -= a(i, k) * multiple;
    }
  }
  return determinant;
}

}  // namespace sunder::test
