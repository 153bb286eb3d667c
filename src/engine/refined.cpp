/// Factorizations of a `Refined`: which precision runs, what counts as a failure, and the report.
#include "engine/refined.hpp"

#include <algorithm>
#include <iomanip>

#include "base/message.hpp"
#include "engine/caller_array.hpp"
#include "engine/estimate.hpp"
#include "engine/faults.hpp"
#include "engine/rescale.hpp"
#include "engine/spread.hpp"
#include "engine/staging.hpp"
#include "sunder/errors.hpp"

namespace sunder::engine {
namespace {

constexpr const char* overflow_message =
    "the factorization overflowed; a larger pivot_threshold or equilibration may prevent it";

constexpr const char* singular_words = "the matrix is singular to working precision";

/// Below this growth, a matrix that looks singular would look so to any other choice of pivots.
constexpr double harmless_growth = 4;

/// Pivots up to this many times one that is known to be noise are taken for noise too, below √ε.
constexpr double noise_margin = 16;
constexpr int most_noise_rounds = 2;

}  // namespace

double suspect_pivot(Index n, double epsilon) {
  return std::min(std::max(100.0 * n, 1e6) * epsilon, std::sqrt(epsilon));
}

std::string singular_warning(double condition) {
  return message(singular_words, ": after equilibration its condition number is about ",
                 std::scientific, std::setprecision(1), condition);
}

bool says_singular(const std::vector<std::string>& warnings) {
  return std::ranges::any_of(warnings,
                             [](const std::string& w) { return w.starts_with(singular_words); });
}

Refined::Refined(std::shared_ptr<const Analyzed> analyzed, ScalarKind scalar, Report& report,
                 Stream stream)
    : analyzed_(std::move(analyzed)),
      scalar_(scalar),
      report_(report),
      matrix_(*analyzed_, scalar.single(), work_on(stream)) {
  if (!analyzed_->defers(Memory::device)) return;
  const Work work = work_on(stream);
  block_ = work.lasting("the factor's status", [&](Carver& carver) {
    verdict_ = carver.take<FactorVerdict>(1);
    held_ = carver.take<HeldFailures>(1);
  });
  work.clear(verdict_);
  work.clear(held_);
}

MatrixFindings Refined::load(const void* values, Memory memory, double shift, Stream stream) {
  forget_numbers();
  const Work work = work_on(stream);
  const Offset count = analyzed_->stored_entries();
  const DenseShape shape(values, count, memory, scalar_.bytes);
  std::optional<CallerArray> array;
  if (count > 0) values = array.emplace(shape, *analyzed_, 1, work).load(0, 1).data;
  matrix_.load(values, shift, work);
  const MatrixFindings findings = matrix_.findings(work);
  matrix_.require_kind(findings, work);
  return findings;
}

bool Refined::factor(Kind kind, Stream stream) {
  const Work work = work_on(stream);
  run({kind, analyzed_->factors_in_single(scalar_)}, work);
  if (is_mixed(factor_->recipe()) && (grew() || looks_singular(work))) run({kind, false}, work);
  if (kind != Kind::spd) {
    mend(work);
  } else if (options().kind == Kind::automatic &&
             (factor_->outcome().fault ||
              factor_->outcome().summary.smallest <= options().zero_pivot_tolerance.value_or(0) ||
              singular_to_rounding(work))) {
    return false;
  }
  conclude(work);
  return true;
}

bool Refined::factor_lower(const std::vector<double>& lower, Stream stream) {
  const Work work = work_on(stream);
  forget_numbers();
  matrix_.restore(lower, work);
  const bool done = factor(Kind::spd, stream);
  throw_if_failed();
  return done && !singular_to_rounding(work);
}

void Refined::restore(const SavedNumbers& numbers, const ColumnSource& columns, Stream stream) {
  const Work work = work_on(stream);
  matrix_.restore(numbers.values, work);
  prepare(numbers.recipe, work);
  factor_->restore(numbers.scaling, numbers.pivots, columns, work);
  factor_->describe_memory(report_);
  conclude(work);
}

void Refined::conclude(const Work& work) {
  settle(false, work);
  throw_if_failed();
  try {
    write_report(work);
  } catch (...) {
    forget_outcome(report_);
    throw;
  }
  known_to_have_failed_ = false;
}

void Refined::release() {
  forget_numbers();
  factor_.reset();
}

void Refined::prepare(Recipe recipe, const Work& work) {
  reserves_.conditioning = {};
  if (!factor_ || factor_->recipe() != recipe) {
    factor_.reset();
    factor_ = std::make_unique<ScaledFactor>(matrix_, recipe, matrix_bytes(), work);
  }
  analyzed_->describe(recipe.kind, report_);
  report_.precision = precision_of(recipe);
  if (const Spread* spread = analyzed_->spread()) {
    const Offset held = matrix_bytes() + factor_->own_bytes();
    report_.sharing = spread->report(recipe, scalar_.complex, held);
  }
}

void Refined::run(Recipe recipe, const Work& work, double noise) {
  prepare(recipe, work);
  factor_->factor(false, work, reserves_.scaling, noise);
  factor_->describe_memory(report_);
}

const ScaledFactor* Refined::reserve(Reserves& reserves, std::unique_ptr<ScaledFactor>& kept,
                                     Recipe recipe, const Work& work) const {
  const std::scoped_lock lock(reserves.mutex);
  if (!kept) {
    const Offset held = matrix_bytes() + factor_->solving_bytes() +
                        (reserves.wider ? reserves.wider->solving_bytes() : 0);
    auto made = std::make_unique<ScaledFactor>(matrix_, recipe, held, work);
    made->factor(false, work, reserves.scaling);
    kept = std::move(made);
  }
  return kept->outcome().regular() ? kept.get() : nullptr;
}

/// Refinement repairs a solution, but not the determinant, the inertia or the rank. So a factor
/// that cannot be trusted for those is made again, unless the options ask for the diagonal as it
/// is.
void Refined::mend(const Work& work) {
  if (options().static_pivot > 0 || options().pivot_threshold == 0) return;
  Recipe recipe = factor_->recipe();
  const bool rescales = options().matching != Switch::off && options().equilibrate != Switch::off;
  if (rescales && looks_singular(work)) {
    reserves_.scaling = better_scaling(*factor_, work);
    if (!reserves_.scaling.rows.empty()) run(recipe, work);
  }
  const bool in_doubt =
      (options().allow_singular || factor_->outcome().summary.largest > harmless_growth) &&
      looks_singular(work);
  if (grew() || in_doubt) {
    recipe.strict = true;
    run(recipe, work);
  }
  if (rescales && looks_singular(work)) try_balance(work);
  if (options().allow_singular && !options().zero_pivot_tolerance) drop_noise(work);
}

/// Pivots that are nearly dependent magnify the noise in a later one that should be zero. If the
/// rest still looks singular without the smallest pivots, they were not the cause, and come back.
void Refined::drop_noise(const Work& work) {
  const Recipe recipe = factor_->recipe();
  const double most = std::sqrt(std::max(recipe.epsilon(), answer_epsilon()));
  int rounds = 0;
  for (; rounds < most_noise_rounds && !grew() && singular_to_rounding(work); ++rounds) {
    const double smallest = factor_->outcome().summary.smallest;
    if (smallest >= most) break;
    run(recipe, work, std::min(noise_margin * smallest, most));
  }
  if (rounds > 0 && (grew() || singular_to_rounding(work))) run(recipe, work);
}

/// A poor scaling can make a matrix look singular, but none can make it look regular. So the
/// balanced one stays if it shows more of the rank, or a rank beyond doubt that the last one does
/// not refute. Otherwise the last one comes back.
void Refined::try_balance(const Work& work) {
  Exponents other = balanced_scaling(*factor_, work);
  if (other.rows.empty()) return;
  const Recipe recipe = factor_->recipe();
  const Offset zeros = factor_->outcome().summary.zero;
  const bool doubted = options().allow_singular && singular_to_rounding(work);
  std::swap(other, reserves_.scaling);
  run(recipe, work);
  const Offset left = factor_->outcome().summary.zero;
  const bool stays =
      left == 0 ? !looks_singular(work)
                : left < zeros || ((left == zeros || doubted) && !singular_to_rounding(work));
  if (stays && !grew()) return;
  reserves_.scaling = std::move(other);
  run(recipe, work);
}

/// Whether the pivots have lost half their digits: no entry of the equilibrated matrix is above 2.
bool Refined::grew() const {
  const PivotSummary& summary = factor_->outcome().summary;
  return !factor_->recipe().cholesky() &&
         (summary.not_finite != 0 || summary.largest * std::sqrt(factor_->recipe().epsilon()) > 1);
}

/// A factor is that of a matrix about as many roundings away as its pivots grew, and so is the
/// estimate.
bool Refined::looks_singular(const Work& work) {
  const ScaledFactor::Outcome& outcome = factor_->outcome();
  return !outcome.regular() ||
         singular_to_rounding(work, std::max(outcome.summary.largest / harmless_growth, 1.0));
}

/// The estimator runs only if a pivot is suspect, or was before the matrix was scaled anew, if the
/// rank is asked for, or if a more precise factor is to be had.
std::optional<double> Refined::singular_to_rounding(const Work& work, double roundings) {
  const PivotSummary& summary = factor_->outcome().summary;
  const double epsilon = std::max(factor_->recipe().epsilon(), answer_epsilon());
  if (!is_mixed(factor_->recipe()) && reserves_.scaling.rows.empty() && !options().allow_singular &&
      summary.smallest > suspect_pivot(matrix_.size(), epsilon) * std::max(summary.largest, 1.0)) {
    return std::nullopt;
  }
  return reserves_.conditioning.if_beyond(roundings * epsilon, *factor_, work);
}

void Refined::forget_numbers() {
  known_to_have_failed_ = true;
  reserves_.scaling = {};
  forget_reserves();
}

void Refined::forget_reserves() const {
  reserves_.conditioning = {};
  reserves_.wider.reset();
  reserves_.stricter.reset();
}

void Refined::throw_if_failed() const {
  const ScaledFactor::Outcome& outcome = factor_->outcome();
  if (outcome.fault.type == Fault::Type::pivot_not_positive) {
    throw_not_definite(outcome.fault, *analyzed_, scalar_.complex);
  }
  if (outcome.fault || outcome.summary.not_finite != 0) throw AccuracyError(overflow_message);
  if (outcome.summary.zero != 0 && !options().allow_singular) throw_singular(outcome.summary);
}

void Refined::throw_singular(const PivotSummary& summary, const char* consequence) const {
  const Offset rank = matrix_.size() - summary.zero;
  std::optional<Inertia> inertia;
  if (has_inertia()) inertia = {summary.positive, summary.negative, summary.zero};
  throw SingularMatrixError(
      message("the matrix is singular: ", summary.zero, " of its ", matrix_.size(), " pivots ",
              summary.zero == 1 ? "is" : "are", " zero",
              consequence != nullptr
                  ? message(", ", consequence)
                  : "; allow_singular gives its null space and solves consistent systems"),
      rank, inertia);
}

void Refined::write_report(const Work& work) {
  const PivotSummary& summary = factor_->outcome().summary;
  const SignedLogdet determinant = signed_logdet(factor_->outcome());
  report_.logdet = determinant.logdet;
  report_.sign = determinant.sign;
  report_.rank = matrix_.size() - summary.zero;
  if (has_inertia()) report_.inertia = {summary.positive, summary.negative, summary.zero};
  if (!factor_->recipe().cholesky()) {
    report_.delayed_pivots = summary.delayed;
    report_.perturbed_pivots = summary.perturbed;
  }
  if (summary.perturbed != 0) {
    report_.warnings.push_back(
        message("static_pivot changed ", summary.perturbed,
                " of the pivots, so the inertia and the determinant are those of another matrix"));
  }
  if (grew() && options().static_pivot == 0) {
    report_.warnings.push_back(
        message(std::scientific, std::setprecision(1), "the pivots grew by ", summary.largest,
                ", so the determinant, the inertia and the rank may be wrong"));
  }
  if (summary.zero != 0) {
    const double epsilon = std::max(factor_->recipe().epsilon(), answer_epsilon());
    const bool sure = summary.smallest > suspect_pivot(matrix_.size(), epsilon) &&
                      !reserves_.conditioning.if_beyond(epsilon, *factor_, work);
    report_.warnings.push_back(message("the matrix is singular: its rank is ",
                                       sure ? "" : "at most ", *report_.rank, " of ",
                                       matrix_.size()));
  } else if (const std::optional<double> condition = singular_to_rounding(work)) {
    report_.warnings.push_back(singular_warning(*condition));
  }
}

SignedLogdet Refined::signed_logdet(const ScaledFactor::Outcome& outcome) const {
  if (outcome.summary.zero != 0) return {0, -HUGE_VAL};
  const std::complex<double> sign(outcome.summary.sign_real, outcome.summary.sign_imaginary);
  // Adding zero turns the imaginary part of a real sign from -0 to 0.
  return {sign * (matrix_.map().parity / std::abs(sign)) + std::complex<double>(), outcome.logdet};
}

void Refined::enqueue(const void* values, double shift, Stream stream) {
  forget_numbers();
  const Work work = work_on(stream);
  matrix_.load(values, shift, work);
  factor_->factor(true, work);
  settle(true, work);
  known_to_have_failed_ = false;
}

void Refined::settle(bool deferred, const Work& work) const {
  if (verdict_ == nullptr) return;
  const MatrixFindings* const findings = matrix_.findings_on_device();
  const Kind kind = factor_->recipe().kind;
  const FirstPlace* asymmetry = nullptr;
  if (kind == Kind::symmetric) asymmetry = &findings->not_symmetric;
  if (kind == Kind::hermitian) asymmetry = &findings->not_hermitian;
  work.run(SettleFactor{findings, asymmetry, factor_->pivots().summary, factor_->scaling().findings,
                        factor_->candidates(), matrix_.map().parity, options().allow_singular,
                        verdict_, deferred ? held_ : nullptr},
           1);
  if (!deferred) work.algebra->wait(work.stream);
}

void Refined::check(Stream stream) {
  if (held_ == nullptr || !factor_) return;
  const Work work = work_on(stream);
  const HeldFailures held = work.fetch(held_);
  work.clear(held_);
  auto last = static_cast<FactorFailure>(work.fetch(verdict_).failure);
  if (!known_to_have_failed_) {
    reserves_.conditioning = {};
    forget_outcome(report_);
    if (last == FactorFailure::out_of_room) {
      run(factor_->recipe(), work);
      settle(false, work);
      last = static_cast<FactorFailure>(work.fetch(verdict_).failure);
    }
    if (last == FactorFailure::nothing) {
      factor_->collect(work);
      write_report(work);
    } else if (last == held.failure) {
      matrix_.require_kind(matrix_.findings(work), work);
    }
  }
  throw_held_if_any(held);
}

void Refined::throw_held_if_any(const HeldFailures& held) const {
  switch (held.failure) {
    case FactorFailure::not_finite:
      throw InputError("an entry of a matrix whose factorization was deferred is not finite");
    case FactorFailure::asymmetric:
      throw InputError(message("a matrix whose factorization was deferred is not ", report_.kind,
                               "; a deferred call keeps the kind of the last one"));
    case FactorFailure::out_of_room:
      throw ResourceError(
          "delayed pivots outgrew the room of a deferred factorization; a check that follows it "
          "enlarges the factor, so repeat the calls, and capture any graph of them anew");
    case FactorFailure::overflow:
      throw AccuracyError(overflow_message);
    case FactorFailure::singular:
      throw_singular({.positive = held.positive, .negative = held.negative, .zero = held.zero});
    case FactorFailure::nothing:
      break;
  }
  throw_if_not_finite(held);
  const double most = tolerance(options().allow_singular);
  if (!(held.backward_error.get() <= most)) {
    throw AccuracyError(message(std::scientific, std::setprecision(1),
                                "the backward error of a deferred solve is ",
                                held.backward_error.get(), ", above the tolerance of ", most,
                                "; a solve that waits refines further"));
  }
}

const ScaledFactor& Refined::usable_factor(bool deferred, Stream stream) const {
  if (known_to_have_failed_) throw_no_factor("refactor first");
  if (!deferred && verdict_ != nullptr && work_on(stream).fetch(verdict_).failure != 0) {
    throw_no_factor("check says why");
  }
  return *factor_;
}

const ScaledFactor& Refined::good_factor(Stream stream) const {
  return usable_factor(false, stream);
}

/// A graph that the caller replays refactors unseen, so under deferred checks the host's is stale.
ScaledFactor::Outcome Refined::outcome(Stream stream) const {
  const ScaledFactor& factor = good_factor(stream);
  return verdict_ == nullptr ? factor.outcome() : factor.current_outcome(work_on(stream));
}

SignedLogdet Refined::slogdet(Stream stream) const { return signed_logdet(outcome(stream)); }

void Refined::logdet(ArrayView<double> out, Stream stream) const {
  if (analyzed_->defers(out.memory)) {
    static_cast<void>(usable_factor(true, stream));
    work_on(stream).copy(out.data, &verdict_->logdet, 1);
    return;
  }
  const SignedLogdet determinant = slogdet(stream);
  if (determinant.sign != 0.0 && !is_positive(determinant.sign.real(), determinant.sign.imag())) {
    throw NumericalError(
        "the determinant is not positive, so it has no real logarithm; slogdet gives its sign");
  }
  deliver<double>({&determinant.logdet, 1}, out, stream);
}

/// Rounding leaves a consistent system slightly inconsistent, and no refinement removes that.
double Refined::tolerance(bool singular) const {
  return options().tolerance.value_or(singular ? std::sqrt(answer_epsilon())
                                               : 1000 * answer_epsilon());
}

bool Refined::is_mixed(const Recipe& recipe) const { return recipe.epsilon() > answer_epsilon(); }

const char* Refined::precision_of(const Recipe& recipe) const {
  return is_mixed(recipe) ? "mixed" : recipe.single ? "single" : "double";
}

Offset Refined::matrix_bytes() const {
  return Matrix::bytes(analyzed_->structure(), scalar_.complex);
}

bool Refined::has_inertia() const {
  const Kind kind = factor_->recipe().kind;
  return kind != Kind::general && !(kind == Kind::symmetric && scalar_.complex);
}

}  // namespace sunder::engine
