/// The steps on dense columns: copies, residuals, and the decisions of iterative refinement.
#pragma once

#include <cfloat>
#include <climits>

#include "plan/matrix_steps.hpp"

namespace sunder {

/// A power of two for each row: `sign · exponents[rows[k]]`, or 1 if `sign` is 0.
struct Powers {
  const int* exponents = nullptr;
  const Index* rows = nullptr;
  int sign = 0;

  [[nodiscard]] SUNDER_HOST_DEVICE int of(Offset k) const {
    return sign == 0 ? 0 : sign * exponents[rows == nullptr ? k : rows[k]];
  }
};

/// Where a copy notes the first number that is not finite, as column·n + row of the caller's array.
struct FiniteCheck {
  FirstPlace* first = nullptr;
  Offset size = 0;
  Offset first_column = 0;

  SUNDER_HOST_DEVICE void note(Offset row, Offset column) const {
    if (first != nullptr) first->take((first_column + column) * size + row);
  }
};

/// For each row and column: a copy that permutes, scales, conjugates and converts.
struct MoveColumns {
  Columns from;
  Columns to;
  bool conjugated = false;
  Powers powers = {};
  /// Each column is also multiplied by 2 to `column_sign` times its element of this array.
  const LargestExponent* column_exponents = nullptr;
  int column_sign = 0;
  FiniteCheck input = {};
  FiniteCheck output = {};
  /// If set, and what it points to is not 0, NaN is written.
  const int* spoiled = nullptr;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset column) const {
    int exponent = powers.of(k);
    if (column_sign != 0) exponent += column_sign * column_exponents[column].get();
    const W value = from.get<W>(k, column);
    const W moved = rounded_if(to.single, scaled(conjugate_if(conjugated, value), exponent));
    if (!is_finite(value)) input.note(from.row(k), column);
    if (!is_finite(moved)) output.note(to.row(k), column);
    to.set(k, column, spoiled != nullptr && *spoiled != 0 ? W(NAN) * value : moved);
  }
};

/// For each row and column: the largest exponent of each scaled column.
struct FindColumnExponents {
  Columns from;
  Powers powers;
  LargestExponent* largest;

  static constexpr int of_zero = INT_MIN;

  template <class W>
  [[nodiscard]] SUNDER_HOST_DEVICE int of(Offset k, Offset column) const {
    const W value = from.get<W>(k, column);
    const int exponent = exponent_of(value) + powers.of(k);
    return value == W(0) ? of_zero : exponent;
  }
  SUNDER_HOST_DEVICE void take(int exponent, Offset column) const {
    if (exponent != of_zero) largest[column].take(exponent);
  }

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset column) const {
    take(of<W>(k, column), column);
  }
};

/// A sum that overflowed must not make an error look like 0.
SUNDER_HOST_DEVICE double capped(double sum) { return sum > DBL_MAX ? DBL_MAX : sum; }

SUNDER_HOST_DEVICE double ratio(double above, double below) {
  return above == 0 ? 0 : above / capped(below);
}

/// The largest values over the rows of one column, with r = b − Ax.
struct ColumnNorms {
  LargestSize residual;
  LargestSize solution;
  LargestSize right_side;
  LargestSize matrix;
  /// |r| / (|A||x| + |b|) over all rows, and over those where the divisor is not rounding noise.
  LargestSize componentwise;
  LargestSize omega1;
  /// |rᵢ| / ((|A||x|)ᵢ + ‖Aᵢ‖₁‖x‖∞) over the other rows.
  LargestSize omega2;
  /// |rᵢ| / (‖Aᵢ‖₁‖x‖∞ + |bᵢ|): the backward error when each row is judged on its own scale.
  LargestSize rowwise;
  /// Of the equilibrated system.
  LargestSize scaled_solution;
  LargestSize scaled_right_side;

  [[nodiscard]] SUNDER_HOST_DEVICE double omega() const { return omega1.get() + omega2.get(); }
  [[nodiscard]] SUNDER_HOST_DEVICE double backward() const {
    return ratio(residual.get(), matrix.get() * solution.get() + right_side.get());
  }
};

/// One column's refinement. An *attempt* starts from x = 0 with one way to find corrections; the
/// best solution of all attempts is kept. Starts as zeros.
struct ColumnProgress {
  ColumnNorms trial;
  ColumnNorms best;
  /// Of the attempt's last trial.
  double omega;
  /// Corrections so far, the first of each attempt not counted.
  int steps;
  int best_attempt;
  bool active;
  bool trial_is_best;
};

/// In a batch, each member's part of a column is refined as a column of its own.
struct Progresses {
  ColumnProgress* all;
  Members members;
  Offset columns;

  [[nodiscard]] SUNDER_HOST_DEVICE ColumnProgress& at(Offset row, Offset column) const {
    return all[members.of(row) * columns + column];
  }
  [[nodiscard]] Offset count() const { return members.count * columns; }
};

/// Rows in pieces. One thread finds the maxima of a piece, which spares their shared homes.
struct RowPieces {
  Offset size;
  Offset length;

  [[nodiscard]] Offset count() const { return ceil_div(size, length); }
  [[nodiscard]] SUNDER_HOST_DEVICE Offset first(Offset piece) const { return piece * length; }
  [[nodiscard]] SUNDER_HOST_DEVICE Offset end(Offset piece) const {
    return first(piece + 1) < size ? first(piece + 1) : size;
  }
};

/// For each column: it takes part in an attempt if no earlier one brought it down to `level`.
struct BeginAttempt {
  ColumnProgress* progress;
  int attempt;
  double level;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset column, Offset /*unused*/) const {
    progress[column].active = attempt == 0 || !(progress[column].best.omega() <= level);
  }
};

/// For each piece and column: x += correction, rounded as the caller will see it.
struct AddCorrection {
  Columns correction;
  Columns x;
  bool first;
  bool single;
  Powers solution_powers;
  Progresses progress;
  RowPieces pieces;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset piece, Offset column) const {
    ColumnProgress& shared = progress.at(pieces.first(piece), column);
    if (!shared.active) return;
    ColumnNorms own = {};
    for (Offset k = pieces.first(piece); k < pieces.end(piece); ++k) {
      W value = correction.get<W>(k, column);
      if (!first) value = value + x.get<W>(k, column);
      value = rounded_if(single, value);
      x.set(k, column, value);
      own.solution.keep(size_of(value));
      own.scaled_solution.keep(scaled(size_of(value), solution_powers.of(k)));
    }
    shared.trial.solution.take(own.solution.get());
    shared.trial.scaled_solution.take(own.scaled_solution.get());
  }
};

/// Of a row or a part of one: Ax, |A||x| and ‖Aᵢ‖₁.
struct RowSums {
  WideComplex product;
  double bound;
  double norm;
};

/// A, or Aᵀ, times columns that are row-major, packed, and in double precision.
struct Product {
  MatrixPattern pattern;
  const void* values;
  bool transposed;
  const void* x;
  Offset columns;
  /// For each part of a long row and each column.
  RowSums* part_sums;

  /// Over every `step`-th entry.
  template <class W>
  [[nodiscard]] SUNDER_HOST_DEVICE RowSums range(Offset begin, Offset end, Offset column,
                                                 Offset step = 1) const {
#ifdef __CUDA_ARCH__
    // The loads of a batch are all issued before the first sum waits for one.
    constexpr int batch = 6;
#else
    constexpr int batch = 1;
#endif
    W product = 0;
    double bound = 0;
    double norm = 0;
    for (Offset first = begin; first < end; first += batch * step) {
      W entries[batch];   // NOLINT(modernize-avoid-c-arrays)
      W elements[batch];  // NOLINT(modernize-avoid-c-arrays)
      for (int b = 0; b < batch; ++b) {
        const Offset k = first + b * step < end ? first + b * step : first;
        entries[b] = static_cast<const W*>(values)[pattern.slots[k] ^ (transposed ? 1 : 0)];
        elements[b] = static_cast<const W*>(x)[pattern.columns[k] * columns + column];
      }
      for (int b = 0; b < batch; ++b) {
        const W value = first + b * step < end ? entries[b] : W(0);
        const W element = first + b * step < end ? elements[b] : W(0);
        const double size = size_of(value);
        product = product + value * element;
        bound += size * size_of(element);
        norm += size;
      }
    }
    return {product, bound, norm};
  }

  /// After `SumRowParts`.
  template <class W>
  [[nodiscard]] SUNDER_HOST_DEVICE RowSums row(Offset k, Offset column) const {
    const Offset begin = pattern.row_start[k];
    const Offset end = pattern.row_start[k + 1];
    if (end - begin <= row_part_length) return range<W>(begin, end, column);
    const Offset first = count_below(pattern.part_begin, pattern.parts, begin);
    RowSums sums = {0, 0, 0};
    for (Offset part = first; part < first + ceil_div(end - begin, row_part_length); ++part) {
      const RowSums one = part_sums[part * columns + column];
      sums = {sums.product + one.product, sums.bound + one.bound, sums.norm + one.norm};
    }
    return sums;
  }
};

template <class W>
SUNDER_HOST_DEVICE W as(WideComplex value) {
  if constexpr (is_complex<W>) {
    return value;
  } else {
    return value.re;
  }
}

/// For each part of a long row and each column.
struct SumRowParts {
  Product product;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset part, Offset column) const {
    product.part_sums[part * product.columns + column] =
        product.range<W>(product.pattern.part_begin[part], product.pattern.part_end[part], column);
  }
};

/// For each row and column: Ax, and |A||x| if `bound` has data.
struct Multiply {
  Product product;
  Columns result;
  Columns bound = {};

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset column) const {
    const RowSums sums = product.row<W>(k, column);
    result.set(k, column, as<W>(sums.product));
    if (bound.data != nullptr) bound.set(k, column, W(sums.bound));
  }
};

/// For each piece and column: r = b − Ax, with the errors of Arioli, Demmel and Duff.
struct FindResidual {
  Product product;
  Columns b;
  Columns r;
  /// A row counts for ω₁ if |A||x| + |b| is above this share of ‖Aᵢ‖₁‖x‖∞ + |b|.
  double noise;
  Powers right_side_powers;
  Progresses progress;
  RowPieces pieces;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset piece, Offset column) const {
    ColumnProgress& shared = progress.at(pieces.first(piece), column);
    if (!shared.active) {
      for (Offset k = pieces.first(piece); k < pieces.end(piece); ++k) r.set(k, column, W(0));
      return;
    }
    ColumnNorms own = first_norms(shared);
    for (Offset k = pieces.first(piece); k < pieces.end(piece); ++k) {
      measure(k, column, product.row<W>(k, column), b.get<W>(k, column), own);
    }
    shared.trial.omega1.take(own.omega1.get());
    shared.trial.omega2.take(own.omega2.get());
    shared.trial.componentwise.take(own.componentwise.get());
    shared.trial.rowwise.take(own.rowwise.get());
    shared.trial.residual.take(own.residual.get());
    shared.trial.right_side.take(own.right_side.get());
    shared.trial.matrix.take(own.matrix.get());
    shared.trial.scaled_right_side.take(own.scaled_right_side.get());
  }

  SUNDER_HOST_DEVICE static ColumnNorms first_norms(const ColumnProgress& shared) {
    ColumnNorms own = {};
    own.solution = shared.trial.solution;
    own.scaled_solution = shared.trial.scaled_solution;
    return own;
  }

  template <class W>
  SUNDER_HOST_DEVICE void measure(Offset k, Offset column, const RowSums& sums, W right_side,
                                  ColumnNorms& norms) const {
    const W residual = right_side - as<W>(sums.product);
    r.set(k, column, residual);

    const double r_size = size_of(residual);
    const double b_size = size_of(right_side);
    const double row_scale = capped(sums.norm) * norms.solution.get();
    // The same in the equilibrated matrix, which has no entry above 2. It is far less where the
    // large unknowns are not those of the large entries.
    const auto length =
        static_cast<double>(product.pattern.row_start[k + 1] - product.pattern.row_start[k]);
    const double least_scale = std::fmin(
        row_scale, scaled(2 * length * norms.scaled_solution.get(), -right_side_powers.of(k)));
    const double componentwise = ratio(r_size, sums.bound + b_size);
    if (sums.bound + b_size > noise * (least_scale + b_size)) {
      norms.omega1.keep(componentwise);
    } else {
      norms.omega2.keep(ratio(r_size, sums.bound + least_scale));
    }
    norms.componentwise.keep(componentwise);
    norms.rowwise.keep(ratio(r_size, row_scale + b_size));
    norms.residual.keep(r_size);
    norms.right_side.keep(b_size);
    norms.matrix.keep(capped(sums.norm));
    norms.scaled_right_side.keep(scaled(b_size, right_side_powers.of(k)));
  }
};

/// For each column: it goes on while its error is above `target` and at least halves.
struct JudgeTrial {
  ColumnProgress* progress;
  int attempt;
  bool first;
  double target;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset column, Offset /*unused*/) const {
    ColumnProgress& own = progress[column];
    own.trial_is_best = false;
    if (!own.active) return;
    const double omega = own.trial.omega();
    const double best = own.best.omega();
    if ((attempt == 0 && first) || omega < best || (!is_finite(best) && is_finite(omega))) {
      own.best = own.trial;
      own.best_attempt = attempt;
      own.trial_is_best = true;
    }
    own.active = omega > target && is_finite(omega) && (first || 2 * omega <= own.omega);
    own.omega = omega;
    own.steps += first ? 0 : 1;
    own.trial = {};
  }
};

/// For each row and column.
struct KeepBest {
  Columns trial;
  Columns best;
  Progresses progress;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset column) const {
    if (progress.at(k, column).trial_is_best) best.set(k, column, trial.get<W>(k, column));
  }
};

/// For each piece of rows and each column: that piece's share of xᴴy.
struct DotPieces {
  static constexpr Offset piece_rows = 256;
  Columns x;
  Columns y;
  Offset size;
  Offset columns;
  WideComplex* sums;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset piece, Offset column) const {
    W sum = 0;
    for (Offset k = piece * piece_rows; k < (piece + 1) * piece_rows && k < size; ++k) {
      sum = sum + conjugate(x.get<W>(k, column)) * y.get<W>(k, column);
    }
    sums[piece * columns + column] = sum;
  }
};

/// For each row and column: y = αx, or y += αx, with an α for each column.
struct AddMultiple {
  Columns x;
  Columns y;
  const WideComplex* factors;
  bool replace;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset column) const {
    const W term = as<W>(factors[column]) * x.get<W>(k, column);
    y.set(k, column, replace ? term : term + y.get<W>(k, column));
  }
};

}  // namespace sunder
