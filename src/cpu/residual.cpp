#include "cpu/residual.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace sunder::cpu {
namespace {

/// Calls `visit(row, column, entry)` on the lower triangle, with pivot numbers.
template <class Visit>
void for_each_entry(const Plan& plan, const Visit& visit) {
  const EntryMap& entries = plan.structure->entries;
  const FrontTree& tree = plan.tree();
  for (Index f = 0; f < tree.fronts(); ++f) {
    const Index first = tree.first_pivot[f];
    const Index pivots = tree.pivots(f);
    const std::span<const Index> border = tree.border(f);
    for (Index column = first; column < first + pivots; ++column) {
      for (Offset e = entries.column_start[column]; e < entries.column_start[column + 1]; ++e) {
        const Index position = entries.positions[e];
        visit(position < pivots ? first + position : border[position - pivots], column, e);
      }
    }
  }
}

/// 0/0 is 0. A residual that overflowed is an infinite error, not a NaN that `max` would drop. A
/// norm that overflowed counts as the largest number, so an error is never understated.
double ratio(double residual, double scale) {
  if (residual == 0) return 0;
  return std::isfinite(residual) ? residual / std::fmin(scale, DBL_MAX)
                                 : std::numeric_limits<double>::infinity();
}

}  // namespace

template <class Scalar>
double matrix_norm(const Plan& plan, const Numbers<Scalar>& numbers) {
  std::vector<double> sums(plan.tree().size());
  for_each_entry(plan, [&](Index row, Index column, Offset entry) {
    const double size = magnitude(numbers.values[entry]);
    sums[row] += size;
    if (row != column) sums[column] += size;
  });
  return *std::max_element(sums.begin(), sums.end());
}

template <class Scalar>
void ErrorMeter<Scalar>::measure(const Slab<Scalar>& x, Strided<const Scalar> b, bool conjugated) {
  constexpr Index group = 4;
  Index j = 0;
  for (; j + group <= x.columns; j += group) measure_group<group>(x, b, conjugated, j);
  for (; j < x.columns; ++j) measure_group<1>(x, b, conjugated, j);
}

template <class Scalar>
template <Index Columns>
void ErrorMeter<Scalar>::measure_group(const Slab<Scalar>& x, Strided<const Scalar> b,
                                       bool conjugated, Index first) {
  const Offset n = plan_.tree().size();
  solution_.resize(n * Columns);
  residual_.resize(n * Columns);
  sizes_.resize(n * Columns);
  scales_.resize(n * Columns);
  std::array<double, Columns> x_norm{};
  std::array<double, Columns> b_norm{};
  for (Offset k = 0; k < n; ++k) {
    for (Index j = 0; j < Columns; ++j) {
      const Offset at = k * Columns + j;
      solution_[at] = x.row(k)[first + j];
      residual_[at] = conjugate_if(conjugated, b(plan_.tree().order[k], first + j));
      sizes_[at] = magnitude(solution_[at]);
      scales_[at] = magnitude(residual_[at]);
      x_norm[j] = std::max(x_norm[j], sizes_[at]);
      b_norm[j] = std::max(b_norm[j], scales_[at]);
    }
  }

  const auto take = [&](Offset row, Offset column, Wide value, double size) {
    for (Index j = 0; j < Columns; ++j) {
      residual_[row * Columns + j] -= multiply(value, solution_[column * Columns + j]);
      scales_[row * Columns + j] += size * sizes_[column * Columns + j];
    }
  };
  for_each_entry(plan_, [&](Index row, Index column, Offset entry) {
    const Wide value = numbers_.values[entry];
    const double size = magnitude(value);
    take(row, column, value, size);
    if (row != column) take(column, row, conjugate(value), size);
  });

  for (Offset k = 0; k < n; ++k) {
    for (Index j = 0; j < Columns; ++j) {
      const double r = magnitude(residual_[k * Columns + j]);
      errors_ =
          worst(errors_, {.backward = ratio(r, std::fmin(norm_, DBL_MAX) * x_norm[j] + b_norm[j]),
                          .componentwise = ratio(r, scales_[k * Columns + j]),
                          .relative_residual = ratio(r, b_norm[j])});
    }
  }
}

#define SUNDER_INSTANTIATE(Scalar)                                  \
  template double matrix_norm(const Plan&, const Numbers<Scalar>&); \
  template class ErrorMeter<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
