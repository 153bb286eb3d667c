/// The steps that stand in for the host's checks when a call only enqueues its work.
#pragma once

#include "plan/column_steps.hpp"
#include "plan/pivoted.hpp"
#include "plan/scaling_steps.hpp"

namespace sunder {

enum class FactorFailure : int { nothing, not_finite, asymmetric, out_of_room, overflow, singular };

/// What deferred calls leave for the next check. Starts as zeros.
struct HeldFailures {
  /// Of the first factorization that failed.
  FactorFailure failure;
  Offset positive;
  Offset negative;
  Offset zero;
  FirstPlace input_not_finite;
  FirstPlace output_not_finite;
  LargestSize backward_error;
};

/// Of the last factorization.
struct FactorVerdict {
  /// A `FactorFailure`.
  int failure;
  /// NaN after a failure, or if the determinant is not positive or zero.
  double logdet;
};

SUNDER_HOST_DEVICE bool is_positive(double sign_real, double sign_imaginary) {
  return sign_real > 0 && std::fabs(sign_imaginary) <= 1e-6;
}

/// Once, after a factorization.
struct SettleFactor {
  const MatrixFindings* findings;
  /// The finding that the factor's kind forbids, or null.
  const FirstPlace* asymmetry;
  const PivotSummary* summary;
  const ScalingFindings* scaling;
  int candidates;
  int parity;
  bool allow_singular;
  FactorVerdict* verdict;
  /// Null if the host checks this factorization itself.
  HeldFailures* held;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset /*row*/, Offset /*column*/) const {
    FactorFailure failure = FactorFailure::nothing;
    if (summary->zero != 0 && !allow_singular) failure = FactorFailure::singular;
    if (summary->not_finite != 0) failure = FactorFailure::overflow;
    if (summary->out_of_room != 0) failure = FactorFailure::out_of_room;
    if (asymmetry != nullptr && asymmetry->found()) failure = FactorFailure::asymmetric;
    if (findings->not_finite.found()) failure = FactorFailure::not_finite;

    double logdet = summary->logdet - scaling->log_determinant(candidates);
    if (!is_positive(parity * summary->sign_real, summary->sign_imaginary)) logdet = NAN;
    if (summary->zero != 0) logdet = -HUGE_VAL;
    *verdict = {static_cast<int>(failure), failure == FactorFailure::nothing ? logdet : NAN};
    if (held == nullptr || held->failure != FactorFailure::nothing) return;
    held->failure = failure;
    held->positive = summary->positive;
    held->negative = summary->negative;
    held->zero = summary->zero;
  }
};

/// For each column of a refined solve.
struct HoldErrors {
  const ColumnProgress* progress;
  HeldFailures* held;

  template <class W>
  SUNDER_HOST_DEVICE void run(Offset column, Offset /*unused*/) const {
    held->backward_error.take(progress[column].best.rowwise.get());
  }
};

}  // namespace sunder
