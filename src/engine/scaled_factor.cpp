#include "engine/scaled_factor.hpp"

#include <algorithm>

#include "engine/spread.hpp"

namespace sunder::engine {
namespace {

/// Under `allow_singular`: the rounding noise in a pivot that should be zero grows about as √n.
double default_zero_tolerance(Index n, double epsilon) {
  return std::min(100 * std::sqrt(n) * epsilon, std::sqrt(epsilon));
}

Offset scaled_copy_bytes(const Analyzed& analyzed, Recipe recipe, bool complex) {
  const Offset entries = std::ssize(analyzed.structure().entries.positions);
  return (recipe.two_sided() ? 2 : 1) * entries * ScalarKind::of(complex, recipe.single).bytes +
         Offset{7} * analyzed.size() * sizeof(int);
}

}  // namespace

Need ScaledFactor::need(const Analyzed& analyzed, Recipe recipe, bool complex) {
  const int bytes = ScalarKind::of(complex, recipe.single).bytes;
  const Offset copy = scaled_copy_bytes(analyzed, recipe, complex);
  if (analyzed.spread() != nullptr) {
    const Offset most = std::ranges::max(analyzed.spread()->bytes(recipe, complex));
    return copy + Need{most, most};
  }
  return copy + (recipe.cholesky() ? analyzed.mapped_plan(bytes).need
                                   : analyzed.pivoted_plan(bytes, recipe.two_sided()).need);
}

ScaledFactor::ScaledFactor(const Matrix& matrix, Recipe recipe, Offset held, const Work& work)
    : matrix_(matrix), recipe_(recipe), held_(held) {
  const Analyzed& analyzed = matrix.analyzed();
  const Need needed = held + need(analyzed, recipe, work.complex);
  analyzed.require_room(needed);
  least_bytes_ = needed.least;
  own_bytes_ = scaled_copy_bytes(analyzed, recipe, work.complex);
  take_arrays(true, work);
  const ScalarKind scalar = ScalarKind::of(work.complex, recipe.single);
  const Allowance allowance = analyzed.allowance(held + own_bytes_);
  triangles_ = analyzed.spread() != nullptr ? make_spread(analyzed, recipe, work.complex)
               : recipe.cholesky()
                   ? make_cholesky(analyzed, scalar, allowance, work.stream)
                   : make_pivoted(analyzed, scalar, recipe.two_sided(), allowance, work.stream);
  pivots_ = triangles_->pivots();
}

ScaledFactor::ScaledFactor(const Matrix& matrix, std::unique_ptr<Triangles> triangles,
                           const Work& work)
    : matrix_(matrix),
      recipe_{Kind::spd, matrix.single()},
      triangles_(std::move(triangles)),
      pivots_(triangles_->pivots()) {
  take_arrays(false, work);
  work.clear(scaling_.rows, matrix.size());
  work.clear(scaling_.findings);
  number_pivots(work);
}

void ScaledFactor::take_arrays(bool copies_matrix, const Work& work) {
  const Offset n = matrix_.size();
  block_ = work.lasting("the scaled matrix", [&](Carver& carver) {
    scaling_.size = matrix_.size();
    scaling_.rows = carver.take<int>(2 * n);
    scaling_.columns = recipe_.two_sided() ? carver.take<int>(2 * n) : scaling_.rows;
    scaling_.largest = carver.take<LargestExponent>(2 * n);
    scaling_.findings = carver.take<ScalingFindings>(1);
    numbers_ = carver.take<Index>(n);
    if (!copies_matrix) return;
    lower_ = carver.columns(matrix_.pattern().entries, 1, recipe_.single);
    if (recipe_.two_sided()) upper_ = carver.columns(matrix_.pattern().entries, 1, recipe_.single);
  });
}

void ScaledFactor::factor(bool deferred, const Work& work, const Exponents& start, double noise) {
  equilibrate(start, work);
  scale_entries(work);
  const std::optional<Elimination> elimination =
      triangles_->factor(lower_.data, upper_.data, rules(noise), room(), {work.stream, deferred});
  number_pivots(work);
  if (elimination) outcome_ = outcome_of(*elimination, work);
}

void ScaledFactor::restore(const Exponents& scaling, const PivotRecord& pivots,
                           const ColumnSource& columns, const Work& work) {
  const Offset n = matrix_.size();
  work.clear(scaling_.findings);
  work.clear(scaling_.rows, n);
  work.clear(scaling_.columns, n);
  work.copy(scaling_.rows, scaling.rows.data(), std::ssize(scaling.rows));
  work.copy(scaling_.columns, scaling.columns.data(), std::ssize(scaling.columns));
  work.run(SumExponents{scaling_}, ceil_div(n, SumExponents::piece_lines));
  scale_entries(work);
  const Elimination elimination =
      triangles_->restore(pivots, recipe_.form(), columns, room(), work);
  number_pivots(work);
  outcome_ = outcome_of(elimination, work);
}

void ScaledFactor::scale_entries(const Work& work) const {
  const MatrixPattern& pattern = matrix_.pattern();
  work.run(ScaleEntries{pattern, matrix_.values(), scaling_, recipe_.form() == Form::hermitian,
                        lower_, upper_},
           pattern.entries);
}

void ScaledFactor::number_pivots(const Work& work) const {
  if (!recipe_.cholesky()) {
    work.run(ExaminePivots{pivots_.rows, pivots_.columns, pivots_.below, scaling_.findings},
             matrix_.size());
  }
  work.run(NumberPivots{matrix_.map().shown, pivots_.rows, scaling_.findings, numbers_},
           matrix_.size());
}

Offset ScaledFactor::room() const { return matrix_.analyzed().allowance(held_ + own_bytes_).bytes; }

Offset ScaledFactor::solving_bytes() const {
  const Footprint footprint = triangles_->footprint();
  return own_bytes_ + footprint.peak - footprint.only_to_factor;
}

void ScaledFactor::describe_memory(Report& report) const {
  const Footprint footprint = triangles_->footprint();
  report.peak_bytes = held_ + own_bytes_ + footprint.peak;
  report.least_bytes = least_bytes_;
  report.spilled_bytes = footprint.spilled;
}

ScaledFactor::Outcome ScaledFactor::current_outcome(const Work& work) const {
  return outcome_of({work.fetch(pivots_.summary), {}}, work);
}

void ScaledFactor::equilibrate(const Exponents& start, const Work& work) {
  const MatrixPattern& pattern = matrix_.pattern();
  const Offset n = pattern.size;
  const bool given = !start.rows.empty();
  const bool from_analysis = matrix_.map().row_exponents != nullptr && !recipe_.strict &&
                             !recipe_.cholesky() &&
                             matrix_.analyzed().options().equilibrate != Switch::off;
  const int count = candidates_ = from_analysis && !given ? 2 : 1;
  work.clear(scaling_.findings);
  work.clear(scaling_.largest, count * n);
  work.clear(scaling_.rows, count * n);
  if (recipe_.two_sided()) work.clear(scaling_.columns, count * n);
  if (given || from_analysis) {
    // The plain scaling goes first and wins a tie: one made for other values can be so steep that
    // entries underflow.
    const Offset last = (count - 1) * n;
    work.copy(scaling_.rows + last, given ? start.rows.data() : matrix_.map().row_exponents, n);
    if (recipe_.two_sided()) {
      work.copy(scaling_.columns + last,
                given ? start.columns.data() : matrix_.map().column_exponents, n);
    }
  }

  const auto round = [&](ScalingRound kind, int number) {
    work.run(FindLargest{pattern, matrix_.values(), scaling_, kind, number}, pattern.entries,
             count);
    work.run(Rescale{scaling_, kind, number}, n, count);
  };
  if (matrix_.analyzed().options().equilibrate == Switch::off) {
    round(ScalingRound::uniform, 0);
  } else if (recipe_.cholesky()) {
    work.run(ScaleByDiagonal{pattern, matrix_.values(), scaling_.rows}, n);
  } else if (recipe_.two_sided()) {
    round(ScalingRound::rows, 0);
    round(ScalingRound::columns, 1);
  } else {
    for (int k = 0; k < most_scaling_rounds; ++k) round(ScalingRound::symmetric, k);
  }
  work.run(SumExponents{scaling_}, ceil_div(n, SumExponents::piece_lines), count);
  if (count == 2) work.run(ChooseScaling{scaling_}, n);
}

PivotRules ScaledFactor::rules(double noise) const {
  const Options& options = matrix_.analyzed().options();
  PivotRules rules;
  rules.form = recipe_.form();
  rules.threshold = std::min(recipe_.strict ? 1 : options.pivot_threshold,
                             recipe_.two_sided() ? 1 : most_symmetric_threshold);
  const double epsilon = matrix_.single() ? FLT_EPSILON : recipe_.epsilon();
  rules.zero_tolerance = options.zero_pivot_tolerance.value_or(
      options.allow_singular ? default_zero_tolerance(matrix_.size(), epsilon) : 0);
  rules.zero_tolerance = std::max(rules.zero_tolerance, noise);
  if (!recipe_.strict) {
    rules.static_pivot = options.static_pivot;
    rules.signs = matrix_.map().pivot_signs;
  }
  return rules;
}

ScaledFactor::Outcome ScaledFactor::outcome_of(const Elimination& elimination,
                                               const Work& work) const {
  Outcome outcome{
      elimination.summary, elimination.fault,
      elimination.summary.logdet - work.fetch(scaling_.findings).log_determinant(candidates())};
  Fault& fault = outcome.fault;
  if (fault.type == Fault::Type::pivot_not_positive) {
    fault.value = scaled(fault.value, -2 * work.fetch(scaling_.rows + fault.place));
  }
  if (recipe_.cholesky() && !fault) {
    LargestSize* const largest = &scaling_.findings->cancellation;
    work.run(
        FindCancellation{matrix_.pattern().diagonal_slots, 1, lower_, pivots_.diagonal, largest},
        matrix_.size());
    outcome.summary.smallest = 1 / work.fetch(largest).get();
  }
  return outcome;
}

Sweeper::Sweeper(const ScaledFactor& factor, Offset columns, const Work& work)
    : factor_(factor), work_(work) {
  block_ = work.workspace([&](Carver& carver) {
    x_ = carver.columns(factor.matrix().size(), columns, factor.recipe().single).data;
    exponents_ = carver.take<LargestExponent>(columns);
  });
}

void Sweeper::run(const Passage& passage, const Columns& from, const Columns& to,
                  Offset columns) const {
  const Recipe& recipe = factor_.recipe();
  const Parts parts = passage.parts;
  Powers rows{factor_.scaling().rows, factor_.pivots().rows, 1};
  Powers others{factor_.scaling().columns, factor_.pivots().columns, 1};
  if (passage.transposed) std::swap(rows, others);

  // A's factors are R⁻¹LR, R⁻¹DC⁻¹ and CUC⁻¹; Cholesky's are R⁻¹L and LᴴR⁻¹.
  const int undone = recipe.cholesky() ? 0 : -1;
  Powers before =
      parts.lower || parts.diagonal ? rows : Powers{others.exponents, others.rows, undone};
  Powers after = parts.upper || parts.diagonal ? others : Powers{rows.exponents, rows.rows, undone};
  const bool sweeps = parts.lower || parts.diagonal || parts.upper;
  if (passage.equilibrated || !sweeps) before = after = {};

  // The transpose of a Hermitian matrix is its conjugate.
  const bool by_conjugate =
      passage.transposed && !recipe.two_sided() && recipe.kind != Kind::symmetric;
  const bool conjugated = passage.conjugated != by_conjugate;

  // A residual would underflow in single precision, so each column goes in with a size near 1.
  const Offset n = factor_.matrix().size();
  const int normalized = recipe.single ? 1 : 0;
  if (recipe.single) {
    work_.clear(exponents_, columns);
    work_.run(FindColumnExponents{from, before, exponents_}, n, columns);
  }
  const Columns x{x_, recipe.single, columns, 1};
  work_.run(MoveColumns{from, x, conjugated, before, exponents_, -normalized, passage.input}, n,
            columns);
  if (sweeps) {
    factor_.triangles().sweep(parts, passage.transposed && recipe.two_sided(), x_, columns,
                              work_.stream);
  }
  work_.run(
      MoveColumns{
          x, to, conjugated, after, exponents_, normalized, {}, passage.output, passage.spoiled},
      n, columns);
}

void Sweeper::solve(const Passage& passage, const Columns& from, const Columns& to,
                    Offset columns) const {
  const Pivots& pivots = factor_.pivots();
  run(passage, from.through(passage.transposed ? pivots.columns : pivots.rows),
      to.through(passage.transposed ? pivots.rows : pivots.columns), columns);
}

}  // namespace sunder::engine
