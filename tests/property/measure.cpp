#include "property/measure.hpp"

#include <algorithm>

#include "support/square.hpp"

namespace sunder::test::property {
namespace {

/// A column, and the one that magnitudes alone would give.
struct Tracked {
  explicit Tracked(int n) : values(n), sizes(n) {}

  std::vector<Complex> values;
  std::vector<double> sizes;
};

Tracked times(const std::vector<Entry>& matrix, const Tracked& x) {
  Tracked y(static_cast<int>(x.values.size()));
  for (const auto& [i, j, value] : matrix) {
    y.values[i] += value * x.values[j];
    y.sizes[i] += std::abs(value) * x.sizes[j];
  }
  return y;
}

/// A, Aᵀ or Aᴴ by rows, with the scales of that matrix.
class Operator {
 public:
  Operator(const Step& step, Trans trans)
      : rows_(trans == Trans::N ? step.rows : step.columns),
        columns_(trans == Trans::N ? step.columns : step.rows),
        terms_(rows_.size()),
        row_norms_(rows_.size()) {
    for (int i = 0; i < step.core.rows; ++i) {
      double in_core = 0;
      for (int j = 0; j < step.core.rows; ++j) {
        const Complex value = trans == Trans::N ? step.a(i, j) : step.a(j, i);
        if (value == 0.0) continue;
        terms_[i].push_back({j, trans == Trans::H ? std::conj(value) : value, std::abs(value)});
        row_norms_[i] += terms_[i].back().size;
        in_core += terms_[i].back().size / (rows_[i] * columns_[j]);
      }
      raise(norm_, row_norms_[i]);
      raise(core_norm_, in_core);
    }
  }

  void take_column(const Complex* b, const Complex* x, Residual& worst) const {
    const std::size_t n = rows_.size();
    std::vector<double> x_sizes(n);
    double x_norm = 0;
    double b_norm = 0;
    double core_scale = 0;
    double core_b_norm = 0;
    for (std::size_t i = 0; i < n; ++i) {
      raise(x_norm, x_sizes[i] = std::abs(x[i]));
      raise(b_norm, std::abs(b[i]));
      raise(core_scale, core_norm_ * x_sizes[i] * columns_[i]);
      raise(core_b_norm, std::abs(b[i]) / rows_[i]);
    }
    for (std::size_t i = 0; i < n; ++i) {
      std::complex<long double> sum = b[i];
      double size = std::abs(b[i]);
      for (const Term& term : terms_[i]) {
        sum -= std::complex<long double>(term.value) * std::complex<long double>(x[term.column]);
        size += term.size * x_sizes[term.column];
      }
      const double r = std::abs(Complex(sum));
      raise(worst.backward, ratio(r, norm_ * x_norm + b_norm));
      raise(worst.componentwise, ratio(r, size));
      raise(worst.relative_residual, ratio(r, b_norm));
      raise(worst.rowwise, ratio(r, row_norms_[i] * x_norm + std::abs(b[i])));
      raise(worst.in_core, ratio(r / rows_[i], core_scale + core_b_norm));
      raise(worst.cancellation, ratio(size, b_norm));
      worst.underflows = worst.underflows || (size != 0 && size < 1e-290);
    }
  }

 private:
  struct Term {
    int column;
    Complex value;
    double size;
  };

  const std::vector<double>& rows_;
  const std::vector<double>& columns_;
  std::vector<std::vector<Term>> terms_;
  std::vector<double> row_norms_;
  double norm_ = 0;
  double core_norm_ = 0;
};

}  // namespace

Residual residual_of(const Step& step, Trans trans, const Dense& b, const Dense& x) {
  const Operator a(step, trans);
  Residual worst;
  for (std::size_t first = 0; first < b.values.size(); first += b.rows) {
    a.take_column(&b.values[first], &x.values[first], worst);
  }
  return worst;
}

Reconstruction reconstruction_of(const Step& step, const Observed& seen) {
  const int n = step.core.rows;
  const Dense z = random_dense(n, 1, {.complex = true});
  Tracked column(n);
  for (int k = 0; k < n; ++k) {
    const auto j = static_cast<int>(seen.column_order[k]);
    column.values[k] = z(j, 0) / step.columns[j];
    column.sizes[k] = 1 / step.columns[j];
  }
  const Tracked found = times(seen.l, times(seen.d, times(seen.u, column)));
  const Dense wanted = product(step.core, z);
  double error = 0;
  double size = 0;
  for (int k = 0; k < n; ++k) {
    const auto i = static_cast<int>(seen.row_order[k]);
    raise(error, std::abs(found.values[k] / step.rows[i] - wanted(i, 0)));
    raise(size, found.sizes[k] / step.rows[i]);
  }
  return {ratio(error, size), std::max(1.0, ratio(size, norm1(transposed(step.core))))};
}

Dense times_rows(Dense a, const std::vector<double>& scales) {
  for (std::size_t k = 0; k < a.values.size(); ++k) a.values[k] *= scales[k % a.rows];
  return a;
}

Dense over_rows(Dense a, const std::vector<double>& scales) {
  for (std::size_t k = 0; k < a.values.size(); ++k) a.values[k] /= scales[k % a.rows];
  return a;
}

bool equals_mirror(const Step& step, bool conjugated, double epsilon) {
  const auto diagonal = [&](int k) {
    return std::max(std::abs(step.a(k, k)), std::abs(step.a(k, k) - step.shift));
  };
  for (int j = 0; j < step.core.rows; ++j) {
    for (int i = j; i < step.core.rows; ++i) {
      const Complex value = step.a(i, j);
      const Complex mirror = conjugated ? std::conj(step.a(j, i)) : step.a(j, i);
      if (value == mirror) continue;
      const double first = diagonal(i);
      const double second = diagonal(j);
      const double scale =
          std::max({std::abs(value), std::abs(mirror),
                    std::min({std::sqrt(first * second), 16 * first, 16 * second})});
      if (std::abs(value - mirror) > 64 * epsilon * scale) return false;
    }
  }
  return true;
}

}  // namespace sunder::test::property
