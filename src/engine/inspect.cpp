#include "engine/inspect.hpp"

#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "engine/caller_array.hpp"
#include "engine/estimate.hpp"
#include "sunder/errors.hpp"

namespace sunder::engine {
namespace {

using Complex = std::complex<double>;

Complex scaled(Complex x, int exponent) {
  return {sunder::scaled(x.real(), exponent), sunder::scaled(x.imag(), exponent)};
}

/// A column on the device, widened to complex doubles on the host.
std::vector<Complex> fetch_column(const Columns& column, Index n, const Work& work) {
  std::vector<Complex> values(n);
  if (column.data == nullptr) return values;
  const std::vector<double> parts = work.fetch_wide(column, n);
  for (Offset k = 0; k < n; ++k)
    values[k] = work.complex ? Complex(parts[2 * k], parts[2 * k + 1]) : parts[k];
  return values;
}

std::vector<int> fetch_exponents(const int* exponents, const std::vector<Index>& places,
                                 const Work& work) {
  const std::vector<int> all = work.fetch(exponents, std::ssize(places));
  std::vector<int> picked(places.size());
  std::ranges::transform(places, picked.begin(), [&](Index place) { return all[place]; });
  return picked;
}

}  // namespace

PivotList::PivotList(const ScaledFactor& factor, const Work& work)
    : factor_(factor),
      work_(work),
      n_(factor.matrix().size()),
      rows_(work.fetch(factor.pivots().rows, n_)),
      columns_(work.fetch(factor.pivots().columns, n_)),
      row_exponents_(fetch_exponents(factor.scaling().rows, rows_, work)),
      column_exponents_(fetch_exponents(factor.scaling().columns, columns_, work)),
      numbers_(work.fetch(factor.numbers(), n_)),
      below_(fetch_column(factor.pivots().below, n_, work)) {
  const Pivots& pivots = factor.pivots();
  diagonal_ = factor.recipe().cholesky()
                  ? fetch_column(pivots.diagonal.through(pivots.rows), n_, work.real())
                  : fetch_column(pivots.diagonal, n_, work);
}

std::vector<std::int64_t> PivotList::order(bool of_columns) const {
  const Analyzed& analyzed = factor_.matrix().analyzed();
  std::vector<std::int64_t> order(n_);
  for (Index k = 0; k < n_; ++k) {
    order[numbers_[k]] = of_columns ? analyzed.column_order()[columns_[k]]
                                    : analyzed.structure().tree.order[rows_[k]];
  }
  return order;
}

Complex PivotList::pivot(Index k) const {
  return scaled(diagonal_[k], -row_exponents_[k] - column_exponents_[k]);
}

std::vector<Complex> PivotList::diagonal() const {
  std::vector<Complex> pivots(n_);
  for (Index k = 0; k < n_; ++k) {
    if (below_[k] != 0.0) {
      throw NumericalError(message("D is not diagonal: pivots ", k, " and ", k + 1,
                                   " form a 2×2 block; take D as a matrix instead"));
    }
    pivots[numbers_[k]] = pivot(k);
  }
  return pivots;
}

void PivotList::visit(Part part, const EntrySink& sink) const {
  const EntrySink numbered = [&](Index row, Index column, Complex value) {
    if (value != 0.0) sink(numbers_[row], numbers_[column], value);
  };
  if (part == Part::D) {
    visit_diagonal(numbered);
  } else {
    visit_triangle(part == Part::U, numbered);
  }
}

void PivotList::visit_diagonal(const EntrySink& sink) const {
  const Recipe& recipe = factor_.recipe();
  for (Index k = 0; k < n_; ++k) {
    sink(k, k, recipe.cholesky() || recipe.two_sided() ? 1 : pivot(k));
    if (below_[k] == 0.0) continue;
    const Complex below = scaled(below_[k], -row_exponents_[k + 1] - column_exponents_[k]);
    sink(k + 1, k, below);
    sink(k, k + 1, conjugate_if(recipe.kind == Kind::hermitian, below));
  }
}

void PivotList::visit_triangle(bool upper, const EntrySink& sink) const {
  const Recipe& recipe = factor_.recipe();
  const bool own_upper = upper && recipe.two_sided();
  if (!recipe.cholesky()) {
    for (Index k = 0; k < n_; ++k) sink(k, k, own_upper ? pivot(k) : 1);
  }
  const EntrySink unscaled = [&](Index i, Index j, Complex value) {
    if (own_upper) {
      sink(j, i, scaled(diagonal_[j] * value, -row_exponents_[j] - column_exponents_[i]));
      return;
    }
    value = scaled(value, (recipe.cholesky() ? 0 : row_exponents_[j]) - row_exponents_[i]);
    if (upper) {
      sink(j, i, conjugate_if(recipe.kind != Kind::symmetric, value));
    } else {
      sink(i, j, value);
    }
  };
  factor_.triangles().visit(own_upper, unscaled, work_.stream);
}

/// Column k of U⁻¹ for each zero pivot k, brought to a size near 1.
void PivotList::null_space(const DenseShape& out) const {
  std::vector<Index> zeros;
  for (Index k = 0; k < n_; ++k) {
    const bool in_block = below_[k] != 0.0 || (k > 0 && below_[k - 1] != 0.0);
    if (diagonal_[k] == 0.0 && !in_block) zeros.push_back(k);
  }
  if (out.columns != std::ssize(zeros)) {
    throw InputError(
        message("the output has ", out.columns, " columns, but the null space has ", zeros.size()));
  }
  if (zeros.empty()) return;

  const Analyzed& analyzed = factor_.matrix().analyzed();
  const Offset slab = slab_columns(analyzed, out.columns);
  const CallerArray output(out, analyzed, slab, work_);
  const Sweeper sweeper(factor_, slab, work_);
  Columns z;
  LargestExponent* exponents = nullptr;
  const DeviceBlock block = work_.workspace([&](Carver& carver) {
    z = carver.columns(n_, slab);
    exponents = carver.take<LargestExponent>(slab);
  });
  const Index* const places = factor_.matrix().pattern().pivot_of_column;
  const Powers powers{factor_.scaling().columns, places, 1};
  const Offset parts = work_.complex ? 2 : 1;
  const double one = 1;
  for (Offset first = 0; first < out.columns; first += slab) {
    const Offset columns = std::min(slab, out.columns - first);
    auto* const numbers = static_cast<double*>(z.data);
    work_.clear(numbers, n_ * slab * parts);
    work_.clear(exponents, slab);
    for (Offset j = 0; j < columns; ++j) {
      work_.copy(numbers + (zeros[first + j] * slab + j) * parts, &one, 1);
    }
    sweeper.run({.parts = {false, false, true}, .equilibrated = true}, z,
                z.through(factor_.pivots().columns), columns);
    work_.run(FindColumnExponents{z.through(places), powers, exponents}, n_, columns);
    work_.run(
        MoveColumns{z.through(places), output.view(first, columns), false, powers, exponents, -1},
        n_, columns);
    output.store(first, columns);
  }
  work_.algebra->wait(work_.stream);
}

template <class Scalar>
CscMatrix<Scalar> compress(const PivotList& pivots, Part part, Index n) {
  struct Entry {
    Index row;
    Index column;
    Scalar value;
  };
  std::vector<Entry> entries;
  pivots.visit(part, [&](Index row, Index column, Complex value) {
    entries.push_back({row, column, narrowed<Scalar>(value)});
  });

  // Two stable counting sorts: by rows, and then by columns.
  const auto starts = [&](Index Entry::*key) {
    std::vector<std::int64_t> start(n + 1);
    for (const Entry& entry : entries) ++start[entry.*key + 1];
    std::partial_sum(start.begin(), start.end(), start.begin());
    return start;
  };
  std::vector<std::int64_t> next = starts(&Entry::row);
  std::vector<Offset> by_rows(entries.size());
  for (Offset k = 0; k < std::ssize(entries); ++k) by_rows[next[entries[k].row]++] = k;

  CscMatrix<Scalar> matrix{starts(&Entry::column), std::vector<std::int32_t>(entries.size()),
                           std::vector<Scalar>(entries.size())};
  next = matrix.column_starts;
  for (const Offset k : by_rows) {
    const Offset at = next[entries[k].column]++;
    matrix.row_indices[at] = entries[k].row;
    matrix.values[at] = entries[k].value;
  }
  return matrix;
}

std::vector<double> error_bounds(const ScaledFactor& factor, const DenseShape& b,
                                 const DenseShape& x, Trans trans, const Work& work) {
  const CallerArray right_sides(b, factor.matrix().analyzed(), 1, work);
  const CallerArray solutions(x, factor.matrix().analyzed(), 1, work);
  std::vector<double> bounds(b.columns);
  for (Offset j = 0; j < b.columns; ++j) {
    bounds[j] = estimate_error(factor, right_sides.load(j, 1), solutions.load(j, 1),
                               trans != Trans::N, trans == Trans::H, work);
  }
  return bounds;
}

#define SUNDER_INSTANTIATE(Scalar) \
  template CscMatrix<Scalar> compress(const PivotList&, Part, Index);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
