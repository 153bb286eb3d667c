/// The steps of equilibration, M = RAC. R and C are powers of two, held as integer exponents, so
/// scaling rounds nothing and no order of threads can change it.
///
/// Up to two *candidates* are scaled side by side from different starts. Each ends with no entry
/// above 2, so the one with the larger det RC is closer to the scaling of a maximum-product
/// matching, which maximizes that.
#pragma once

#include "plan/matrix_steps.hpp"

namespace sunder {

/// Each round of the symmetric scaling halves the exponents that are left.
inline constexpr int most_scaling_rounds = 12;

/// Starts as zeros.
struct ScalingFindings {
  int changed[most_scaling_rounds];  // NOLINT(modernize-avoid-c-arrays)
  /// log₂ det RC of each candidate.
  long long exponent_sums[2];  // NOLINT(modernize-avoid-c-arrays)
  /// A pivot left its place in the analysis's order, or joined a 2×2 block.
  int exchanged;
  LargestSize cancellation;

  /// log det RC of the candidate that was chosen.
  [[nodiscard]] SUNDER_HOST_DEVICE double log_determinant(int candidates) const {
    constexpr double log_of_2 = 0.693147180559945309417;
    const bool second = candidates == 2 && exponent_sums[1] > exponent_sums[0];
    return static_cast<double>(exponent_sums[second ? 1 : 0]) * log_of_2;
  }
};

enum class ScalingRound : int {
  rows,
  columns,
  symmetric,  ///< A row and its column share the correction, as in Ruiz's method.
  uniform,    ///< All rows alike.
};

/// Each array holds n elements for each candidate. For a symmetric form `rows` is `columns`.
struct Scaling {
  Index size;
  int* rows;
  int* columns;
  /// Zero between rounds, unless the line is settled: see `Rescale`.
  LargestExponent* largest;
  ScalingFindings* findings;

  /// Whether the round before this one changed nothing.
  [[nodiscard]] SUNDER_HOST_DEVICE bool converged(ScalingRound kind, int round) const {
    return kind == ScalingRound::symmetric && round > 0 && findings->changed[round - 1] == 0;
  }
};

/// For each entry and candidate: raises the largest exponent of the lines that a round scales.
struct FindLargest {
  MatrixPattern pattern;
  const void* values;
  Scaling scaling;
  ScalingRound kind;
  int round;

  [[nodiscard]] SUNDER_HOST_DEVICE bool idle() const { return scaling.converged(kind, round); }

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset entry, Offset candidate) const {
    const Offset first = candidate * scaling.size;
    const Offset i = first + pattern.entry_rows[entry];
    const Offset j = first + pattern.entry_columns[entry];
    take(static_cast<const W*>(values)[2 * entry], i, j);
    if (kind != ScalingRound::symmetric) take(static_cast<const W*>(values)[2 * entry + 1], j, i);
  }

 private:
  template <class W>
  SUNDER_HOST_DEVICE void take(W value, Offset i, Offset j) const {
    if (value == W(0)) return;
    const int exponent = exponent_of(value) + scaling.rows[i] + scaling.columns[j];
    if (kind == ScalingRound::uniform) {
      scaling.largest[0].take(exponent);
      return;
    }
    if (kind != ScalingRound::columns) scaling.largest[i].take(exponent);
    if (kind != ScalingRound::rows) scaling.largest[j].take(exponent);
  }
};

/// For each line and candidate: divides by what `FindLargest` found.
///
/// The first symmetric round leaves no exponent above 0, and later ones only raise exponents, at
/// most to 0. So a line that a later round leaves alone is *settled*: no round will change it. It
/// keeps its `largest`, and need not be read again.
struct Rescale {
  Scaling scaling;
  ScalingRound kind;
  int round;

  [[nodiscard]] SUNDER_HOST_DEVICE bool idle() const { return scaling.converged(kind, round); }
  [[nodiscard]] SUNDER_HOST_DEVICE bool settles() const {
    return kind == ScalingRound::symmetric && round > 0;
  }

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset line, Offset candidate) const {
    if (kind == ScalingRound::uniform) {
      scaling.rows[line] = scaling.columns[line] = -((scaling.largest[0].get() + 1) >> 1);
      return;
    }
    const Offset k = candidate * scaling.size + line;
    const int exponent = scaling.largest[k].get();
    const int change = kind == ScalingRound::symmetric ? (exponent + 1) >> 1 : exponent;
    if (change != 0 || !settles()) scaling.largest[k] = {};
    if (change == 0) return;
    (kind == ScalingRound::columns ? scaling.columns : scaling.rows)[k] -= change;
    raise_to(&scaling.findings->changed[round], 1);
  }
};

/// For each piece of lines and each candidate.
struct SumExponents {
  static constexpr Offset piece_lines = 64;
  Scaling scaling;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset piece, Offset candidate) const {
    const Offset first = candidate * scaling.size;
    long long sum = 0;
    for (Offset k = piece * piece_lines; k < (piece + 1) * piece_lines && k < scaling.size; ++k) {
      sum += scaling.rows[first + k] + scaling.columns[first + k];
    }
    add_to(&scaling.findings->exponent_sums[candidate], sum);
  }
};

/// For each line: leaves the better of two candidates in the place of the first.
struct ChooseScaling {
  Scaling scaling;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset line, Offset /*column*/) const {
    if (scaling.findings->exponent_sums[1] <= scaling.findings->exponent_sums[0]) return;
    scaling.rows[line] = scaling.rows[scaling.size + line];
    scaling.columns[line] = scaling.columns[scaling.size + line];
  }
};

/// For each line: the scaling that brings a positive diagonal near 1.
struct ScaleByDiagonal {
  MatrixPattern pattern;
  const void* values;
  int* exponents;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset line, Offset /*column*/) const {
    const W value = static_cast<const W*>(values)[pattern.diagonal_slots[line]];
    exponents[line] = value == W(0) ? 0 : -((exponent_of(value) + 1) >> 1);
  }
};

/// For each entry: writes M as a back end reads it. What is not finite becomes zero.
struct ScaleEntries {
  MatrixPattern pattern;
  const void* values;
  Scaling scaling;
  bool hermitian;
  Columns lower;
  /// Without data for a symmetric form.
  Columns upper;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset entry, Offset /*column*/) const {
    const Index i = pattern.entry_rows[entry];
    const Index j = pattern.entry_columns[entry];
    const W value = of<W>(2 * entry, i, j);
    lower.set<W>(entry, 0, hermitian && i == j ? W(real_part(value)) : value);
    if (upper.data != nullptr) upper.set<W>(entry, 0, of<W>(2 * entry + 1, j, i));
  }

 private:
  template <class W>
  [[nodiscard]] SUNDER_HOST_DEVICE W of(Offset slot, Index i, Index j) const {
    const W value = static_cast<const W*>(values)[slot];
    return is_finite(value) ? scaled(value, scaling.rows[i] + scaling.columns[j]) : W(0);
  }
};

/// For each pivot of a factor: notes whether the analysis's order survived.
struct ExaminePivots {
  const Index* row_pivots;
  const Index* column_pivots;
  Columns below;
  ScalingFindings* findings;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset /*column*/) const {
    const bool in_place = row_pivots[k] == k && column_pivots[k] == k && below.get<W>(k) == W(0);
    if (!in_place) raise_to(&findings->exchanged, 1);
  }
};

/// For each pivot: its number as the caller sees it. That is `Structure::shown` only while the
/// analysis's order survives.
struct NumberPivots {
  const Index* shown;
  const Index* row_pivots;
  const ScalingFindings* findings;
  Index* numbers;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset /*column*/) const {
    numbers[k] = findings->exchanged == 0 ? shown[row_pivots[k]] : static_cast<Index>(k);
  }
};

/// For each pivot of a Cholesky factor: how far it has fallen below its diagonal entry.
struct FindCancellation {
  /// The diagonal of column k is at `starts[k] >> shift` in `values`.
  const Offset* starts;
  int shift;
  Columns values;
  /// Real.
  Columns pivots;
  LargestSize* cancellation;

  template <class W>
  [[nodiscard]] SUNDER_HOST_DEVICE double of(Offset k) const {
    return real_part(values.get<W>(starts[k] >> shift)) / pivots.get<double>(k);
  }

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset k, Offset /*column*/) const {
    cancellation->take(of<W>(k));
  }
};

}  // namespace sunder
