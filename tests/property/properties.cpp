#include "property/properties.hpp"

#include <algorithm>
#include <cfloat>

#include "property/measure.hpp"
#include "support/square.hpp"

namespace sunder::test::property {
namespace {

bool says(const std::vector<std::string>& warnings, const char* words) {
  return std::ranges::any_of(
      warnings, [&](const std::string& text) { return text.find(words) != std::string::npos; });
}

std::string first_of(const std::vector<std::string>& warnings) {
  return warnings.empty() ? "" : warnings[0];
}

class Judge {
 public:
  Judge(const Case& c, const Step& step, const Truth& truth, const Truth& analyzed,
        const Observed& seen, Verdict& verdict)
      : n_(c.n),
        field_(c.field),
        options_(c.options),
        limited_(c.room > 0),
        step_(step),
        truth_(truth),
        analyzed_(analyzed),
        seen_(seen),
        report_(seen.report),
        verdict_(verdict),
        epsilon_(field_.single || options_.precision == Precision::single ? FLT_EPSILON
                                                                          : DBL_EPSILON),
        factor_epsilon_(report_.precision == "double" ? epsilon_ : FLT_EPSILON) {}

  void run() {
    if (seen_.factor_refused) {
      verdict_.require("no solve after a refusal", !seen_.solved_without_factor);
      return refusal(*seen_.factor_refused);
    }
    if (!kind()) return;
    if (easy()) {
      verdict_.require("an easy matrix gets no warning", report_.warnings.empty(),
                       first_of(report_.warnings));
    }
    if (exact_factor()) factors();
    if (truth_.rank < n_) singular();
    if (seen_.solve_refused) refusal(*seen_.solve_refused);
    if (seen_.inverse_refused) refusal(*seen_.inverse_refused);
    if (seen_.x) solution(*seen_.x);
    if (!exact_factor()) return;
    determinant();
    if (may_underflow() || !(doubt() < 0.1)) return;
    if (seen_.condition) condition();
    if (!seen_.inverse.empty()) inverse();
    if (seen_.samples) samples();
  }

 private:
  /// The rounding errors of a sum along a row, and of the few operations around it.
  [[nodiscard]] double roundings() const { return 8 + 2 * std::sqrt(n_); }
  /// The relative change of A⁻¹ that the factors' rounding errors can explain.
  [[nodiscard]] double doubt() const {
    return roundings() * factor_epsilon_ * growth_ * truth_.condition;
  }
  [[nodiscard]] bool exact_factor() const {
    return report_.perturbed_pivots.value_or(0) == 0 && report_.rank.value_or(n_) == n_ &&
           !(step_.reach > 0 && options_.equilibrate == Switch::off &&
             factor_epsilon_ > DBL_EPSILON);
  }
  /// A factor loses the entries that underflow in the solver's own scaling. They need not be small
  /// in the core, so only what no scaling changes can then be compared. It takes a single factor of
  /// a double matrix, or the scaling of a matching, which can be as steep as the condition.
  [[nodiscard]] bool may_underflow() const {
    if (report_.kind == "spd") return false;
    const bool narrow = factor_epsilon_ > field_.epsilon();
    const auto steep = [&](const Truth& truth) {
      return truth.rank == n_ && truth.condition > 1e15;
    };
    return (narrow && step_.reach > 0) ||
           (options_.matching != Switch::off && (narrow || steep(truth_) || steep(analyzed_)));
  }
  /// Whether equilibration is sure to come near the core. Many scalings leave no entry above 2.
  [[nodiscard]] bool tame() const { return step_.reach <= 3; }
  /// No option has turned off a defence that this matrix may need.
  [[nodiscard]] bool defended() const {
    return options_.pivot_threshold >= 0.01 && options_.static_pivot == 0 &&
           options_.max_refinement_steps == Options().max_refinement_steps &&
           options_.tolerance.value_or(1) >= 1000 * epsilon_ &&
           !(step_.reach > 0 &&
             (options_.equilibrate == Switch::off || options_.matching == Switch::off));
  }
  [[nodiscard]] bool easy() const {
    const bool in_range = step_.reach <= 30 || options_.precision != Precision::single;
    return defended() && in_range && truth_.condition * std::sqrt(epsilon_) < 1;
  }
  [[nodiscard]] bool definite() const { return truth_.inertia && truth_.inertia->positive == n_; }

  void refusal(const Refusal& refused) {
    using enum Refusal::Type;
    const Kind asked = options_.kind;
    bool explained = false;
    if (refused.type == input) {
      explained = asked == Kind::symmetric
                      ? !truth_.symmetric
                      : asked != Kind::automatic && asked != Kind::general && !truth_.hermitian;
    }
    if (refused.type == memory) explained = limited_;
    if (refused.type == not_definite) explained = asked == Kind::spd && !(definite() && easy());
    if (refused.type == singular || refused.type == accuracy) {
      // A shift can cancel the diagonal, and leave only what was taken for rounding errors.
      explained = !easy() || (step_.shift != 0 && !truth_.hermitian &&
                              equals_mirror(step_, true, field_.epsilon()));
    }
    verdict_.require("a refusal has a cause", explained, refused.message);
  }

  /// Returns false if the kind that ran fits the matrix only to rounding. The solver then rightly
  /// works on a neighbour of it, whose answers may be far from those of the core.
  bool kind() {
    const std::string& ran = report_.kind;
    const bool exact =
        ran == "general" || (ran == "symmetric" ? truth_.symmetric : truth_.hermitian);
    verdict_.require("the kind fits the matrix",
                     exact || equals_mirror(step_, ran != "symmetric", 2 * field_.epsilon()), ran);
    if (exact && options_.kind == Kind::automatic && n_ > 0 && easy()) {
      const char* best = definite()                           ? "spd"
                         : truth_.hermitian && field_.complex ? "hermitian"
                         : truth_.symmetric                   ? "symmetric"
                                                              : "general";
      verdict_.require("automatic takes the best kind", ran == best, ran);
    }
    return exact;
  }

  void factors() {
    const Reconstruction found = reconstruction_of(step_, seen_);
    growth_ = found.growth;
    const bool may_overflow = field_.single && says(report_.warnings, "grew");
    if (!may_underflow() && !may_overflow) {
      verdict_.at_most("the factors multiply to A", found.error, roundings() * factor_epsilon_);
    }
    if (options_.equilibrate == Switch::off && options_.static_pivot == 0 &&
        report_.kind != "spd") {
      double largest = 0;
      for (const Entry& entry : seen_.l) raise(largest, std::abs(entry.value));
      const double threshold =
          std::min(options_.pivot_threshold, report_.kind == "general" ? 1 : 0.5);
      verdict_.at_most("the threshold bounds L", largest * threshold, field_.complex ? 2 : 1.001);
    }
  }

  /// Growth excuses an error only up to where it must get a warning.
  void determinant() {
    const double silent = defended() && report_.warnings.empty() && tame()
                              ? 1 / std::sqrt(factor_epsilon_)
                              : HUGE_VAL;
    const double change = doubt() * std::min(1.0, silent / growth_);
    if (!(change < 0.1) || (may_underflow() && !report_.warnings.empty())) return;
    double logdet = truth_.logdet;
    double terms = n_ + std::abs(logdet);
    for (int i = 0; i < n_; ++i) {
      logdet += std::log(step_.rows[i] * step_.columns[i]);
      terms += std::abs(std::log(step_.rows[i])) + std::abs(std::log(step_.columns[i]));
    }
    const double bound = std::sqrt(n_) * change + roundings() * factor_epsilon_ * terms;
    verdict_.at_most("logdet is LAPACK's", std::abs(report_.logdet.value_or(NAN) - logdet), bound);
    verdict_.at_most("the sign is LAPACK's", std::abs(report_.sign.value_or(0) - truth_.sign),
                     bound);
    if (report_.kind != "general" && !(report_.kind == "symmetric" && field_.complex)) {
      verdict_.require("the inertia is LAPACK's", report_.inertia == truth_.inertia);
    }
  }

  void singular() {
    const bool warned = says(report_.warnings, "singular");
    // Otherwise it may be that no pivot is small, and only a solve can tell.
    if (defended() && tame() && options_.kind != Kind::spd && factor_epsilon_ == DBL_EPSILON) {
      verdict_.require("a singular factor says so", warned);
    }
    if (defended() && seen_.x && seen_.solve.backward_error && step_.load == Load::random &&
        step_.b.columns > 0) {
      verdict_.require("no silent answer to a singular system",
                       warned || says(seen_.solve.warnings, "singular"));
    }
    if (!options_.allow_singular || !defended() || !clear_rank()) return;
    const std::int64_t rank = report_.rank.value_or(n_);
    // With little room between noise and a pivot, or wild scales, a bound may be all that it gives.
    const bool bound = rank == n_ || says(report_.warnings, "at most");
    if ((epsilon_ == FLT_EPSILON || !tame()) && rank > truth_.rank && bound) return;
    if (!verdict_.require("the rank is exact", rank == truth_.rank,
                          std::to_string(rank) + " for " + std::to_string(truth_.rank) + "; " +
                              first_of(report_.warnings))) {
      return;
    }
    if (report_.inertia) {
      verdict_.require("the inertia is LAPACK's", report_.inertia == truth_.inertia);
    }
    const auto nullity = static_cast<int>(n_ - rank);
    const Dense z = seen_.null_space.value_or(Dense(n_, nullity));
    verdict_.at_most(
        "A annuls the null space",
        norm1(z) == 0 ? HUGE_VAL : residual_of(step_, Trans::N, Dense(n_, nullity), z).backward,
        std::sqrt(epsilon_));
    if (step_.load == Load::consistent && !options_.tolerance) {
      verdict_.require("a consistent system is solved", !seen_.solve_refused,
                       seen_.solve_refused ? seen_.solve_refused->message : "");
    }
  }

  [[nodiscard]] bool clear_rank() const {
    return truth_.condition_of_range * std::cbrt(epsilon_) < 1;
  }

  void solution(const Dense& x) {
    verdict_.require("a solve writes only its output", !seen_.wrote_elsewhere);
    if (seen_.x_again) {
      verdict_.require("a new factor gives the same bits", seen_.x_again->values == x.values);
    }
    if (x.values.empty()) return;
    const Residual found = residual_of(step_, step_.solve.trans, step_.b, x);
    const bool deficient = report_.rank.value_or(n_) < n_;
    const bool refined = options_.refine != Switch::off &&
                         (report_.kind != "spd" || options_.refine == Switch::on ||
                          report_.precision != (field_.single ? "single" : "double"));
    const bool tested = refined || options_.tolerance || options_.static_pivot > 0 || deficient;
    const double tolerance =
        options_.tolerance.value_or(deficient ? std::sqrt(epsilon_) : 1000 * epsilon_);
    // The solver sums in double precision, and may not round the sum of an entry and the shift.
    const double slack = roundings() * DBL_EPSILON + (step_.shift != 0 ? field_.epsilon() : 0);

    if (tested) {
      verdict_.at_most("a tested solve meets its tolerance", found.backward, tolerance + slack);
    } else if (exact_factor() && !may_underflow()) {
      verdict_.at_most("an untested solve is as good as its factor", found.in_core,
                       roundings() * factor_epsilon_ * growth_);
    }
    if (refined) {
      verdict_.at_most("each row meets the tolerance", found.rowwise,
                       std::max(tolerance, 256 * epsilon_) + slack);
    }
    if (tested || step_.solve.measure_errors) reported_errors(found, slack);
    // A solve cannot scale anew, as a factorization does when it is in doubt.
    if (easy() && tame()) {
      verdict_.require("an easy matrix gets no warning", seen_.solve.warnings.empty(),
                       first_of(seen_.solve.warnings));
    }
    if (!(truth_.condition * epsilon_ < 0.01) || (!refined && (may_underflow() || !exact_factor())))
      return;
    // Refinement forgives a row that is small in both the caller's scales and its own. Only
    // `componentwise_error` then shows that.
    const double forgiven = tame() ? 0 : seen_.solve.componentwise_error.value_or(0);
    forward_error(x, refined ? std::max({tolerance, 256 * epsilon_, forgiven})
                             : roundings() * factor_epsilon_ * growth_);
  }

  void reported_errors(const Residual& found, double slack) {
    const auto compare = [&](std::optional<double> reported, double own, double noise) {
      verdict_.at_most("the reported errors are true", std::abs(reported.value_or(NAN) - own),
                       noise + 1e-6 * own);
    };
    compare(seen_.solve.backward_error, found.backward, slack);
    compare(seen_.solve.relative_residual, found.relative_residual, slack * found.cancellation);
    if (!found.underflows) compare(seen_.solve.componentwise_error, found.componentwise, slack);
  }

  void forward_error(const Dense& x, double backward_error) {
    const Trans trans = step_.solve.trans;
    const std::vector<double>& rows = trans == Trans::N ? step_.rows : step_.columns;
    const std::vector<double>& columns = trans == Trans::N ? step_.columns : step_.rows;
    const Dense wanted = truth_.solve(over_rows(step_.b, rows), "NTC"[static_cast<int>(trans)]);
    const double bound = 4 * backward_error * truth_.condition;
    if (bound < 1 && defended() && report_.warnings.empty() && seen_.solve.warnings.empty()) {
      verdict_.at_most("the solution is LAPACK's", distance(times_rows(x, columns), wanted), bound);
    }
    if (!exact_factor() || may_underflow() || !(doubt() < 0.1)) return;
    for (std::size_t k = 0; k < seen_.error_bounds.size(); ++k) {
      double in_core = 0;
      for (int i = 0; i < n_; ++i) raise(in_core, std::abs(wanted(i, k)));
      const double own_error = roundings() * DBL_EPSILON * truth_.condition * in_core;
      double error = 0;
      double size = 0;
      for (int i = 0; i < n_; ++i) {
        raise(error, (std::abs(x(i, k) * columns[i] - wanted(i, k)) - own_error) / columns[i]);
        raise(size, std::abs(x(i, k)));
      }
      verdict_.at_most("error_bound bounds the error", ratio(error, size),
                       estimator_may_miss * seen_.error_bounds[k]);
    }
  }

  /// Entries of the core's inverse that are lost in rounding may be the largest of A's.
  void condition() {
    const double noise = doubt() * truth_.inverse_norm;
    double norm = 0;
    double least = 0;
    double most = 0;
    for (int j = 0; j < n_; ++j) {
      double sum = 0;
      double inverse_sum = 0;
      double unknown = 0;
      for (int i = 0; i < n_; ++i) {
        sum += std::abs(step_.a(i, j));
        inverse_sum += std::abs(truth_.inverse(i, j)) / (step_.columns[i] * step_.rows[j]);
        unknown += noise / (step_.columns[i] * step_.rows[j]);
      }
      raise(norm, sum);
      raise(least, inverse_sum - unknown);
      raise(most, inverse_sum + unknown);
    }
    if (n_ == 0) return;
    verdict_.at_most("condition is not too high", *seen_.condition, 1.001 * norm * most);
    verdict_.at_most("condition is not far too low", norm * least,
                     estimator_may_miss * *seen_.condition);
  }

  void inverse() {
    double error = 0;
    for (const auto& [i, j, value] : seen_.inverse) {
      raise(error, std::abs(value * step_.columns[i] * step_.rows[j] - truth_.inverse(i, j)));
    }
    for (const Complex value : seen_.inverse_not_read) raise(error, value == 0.0 ? 0 : HUGE_VAL);
    verdict_.at_most("the selected inverse is LAPACK's", error, doubt() * truth_.inverse_norm);
  }

  /// X = SZ has the covariance A⁻¹ exactly if SᴴAS = I.
  void samples() {
    const Dense x = times_rows(*seen_.samples, step_.columns);
    const double balance = step_.rows.empty() ? 1 : step_.rows[0] / step_.columns[0];
    const Dense found = times(product(adjoint(x), product(step_.core, x)), balance, {true});
    verdict_.at_most("samples have the covariance of the inverse",
                     distance(found, product(adjoint(seen_.noise), seen_.noise)), doubt());
  }

  /// The estimator is "seldom" low by more than 3, and cannot promise any factor.
  static constexpr double estimator_may_miss = 30;

  int n_;
  Field field_;
  const Options& options_;
  bool limited_;
  const Step& step_;
  const Truth& truth_;
  const Truth& analyzed_;
  const Observed& seen_;
  const Report& report_;
  Verdict& verdict_;
  /// Of the answer, and of the factor that the caller sees.
  double epsilon_;
  double factor_epsilon_;
  double growth_ = 1;
};

}  // namespace

void judge(const Case& c, std::size_t step, const std::vector<Truth>& truths, const Observed& seen,
           Verdict& verdict) {
  Judge(c, c.steps[step], truths[step], truths[0], seen, verdict).run();
}

}  // namespace sunder::test::property
