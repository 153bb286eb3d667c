/// The public `Factor`: says which sweeps each call means.
#include "sunder/factor.hpp"

#include <iomanip>

#include "base/scalar.hpp"
#include "engine/call.hpp"
#include "engine/factored.hpp"

namespace sunder {
namespace {

using engine::reporting_memory;
using engine::SweepKind;

void check_trans(Trans trans) {
  if (trans != Trans::N && trans != Trans::T && trans != Trans::H) {
    throw InputError(message("trans has the unknown value ", static_cast<int>(trans)));
  }
}

/// A solve with L or with U = Lᴴ. A plain transpose is the conjugate of the adjoint.
SweepKind triangular(bool lower, Trans trans) {
  check_trans(trans);
  const bool forward = lower == (trans == Trans::N);
  return {.forward = forward, .backward = !forward, .conjugated = trans == Trans::T};
}

template <class State>
State& alive(const std::unique_ptr<State>& state) {
  if (!state) throw InputError("this factor was moved from");
  return *state;
}

}  // namespace

template <ScalarType Scalar>
class __attribute__((visibility("hidden"))) Factor<Scalar>::State {
 public:
  State(const Analysis& from, Stream stream) : analysis(from), factored(from.analyzed_, stream) {}

  bool sweep(SweepKind kind, Input b, Output x, Stream stream,
             SolutionErrors* errors = nullptr) const {
    return reporting_memory("a solve", [&] { return factored.sweep(kind, b, x, errors, stream); });
  }

  Analysis analysis;
  engine::Factored<Scalar> factored;
};

template <ScalarType Scalar>
Factor<Scalar>::Factor(const Analysis& analysis, ArrayView<const Scalar> values, Real shift,
                       Stream stream) {
  if (!analysis.analyzed_) throw InputError("this analysis was moved from");
  const engine::Stopwatch watch;
  reporting_memory("the factorization",
                   [&] { state_ = std::make_unique<State>(analysis, stream); });
  const double setup = watch.seconds();
  refactor(values, shift, stream);
  state_->factored.add_to_factor_seconds(setup);
}

template <ScalarType Scalar>
Factor<Scalar>::Factor(Factor&&) noexcept = default;
template <ScalarType Scalar>
Factor<Scalar>& Factor<Scalar>::operator=(Factor&&) noexcept = default;
template <ScalarType Scalar>
Factor<Scalar>::~Factor() = default;

template <ScalarType Scalar>
void Factor<Scalar>::refactor(ArrayView<const Scalar> values, Real shift, Stream stream) {
  reporting_memory("the factorization",
                   [&] { alive(state_).factored.factor(values, shift, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::check(Stream stream) {
  reporting_memory("a check", [&] { alive(state_).factored.check(stream); });
}

template <ScalarType Scalar>
SolveReport Factor<Scalar>::solve(Input b, Output x, const SolveOptions& options) const {
  const engine::Stopwatch watch;
  check_trans(options.trans);
  const std::optional<double> tolerance = alive(state_).factored.analyzed().options().tolerance;
  const bool measure = options.measure_errors || tolerance;
  const SweepKind kind{.forward = true,
                       .backward = true,
                       .conjugated = options.trans == Trans::T,
                       .input_order = RowOrder::original,
                       .output_order = RowOrder::original};
  SolutionErrors errors;
  const bool done = state_->sweep(kind, b, x, options.stream, measure ? &errors : nullptr);
  if (tolerance && !(errors.backward <= *tolerance)) {
    throw AccuracyError(message(std::scientific, std::setprecision(1), "the backward error is ",
                                errors.backward, ", above the tolerance of ", *tolerance));
  }
  SolveReport report;
  if (measure) {
    report.backward_error = errors.backward;
    report.componentwise_error = errors.componentwise;
    report.relative_residual = errors.relative_residual;
  }
  if (done) report.seconds = watch.seconds();
  return report;
}

template <ScalarType Scalar>
void Factor<Scalar>::solve_L(Input b, Output x, Trans trans, Stream stream) const {
  alive(state_).sweep(triangular(true, trans), b, x, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::solve_D(Input b, Output x, Stream stream) const {
  alive(state_).sweep({.forward = false, .backward = false}, b, x, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::solve_U(Input b, Output x, Trans trans, Stream stream) const {
  alive(state_).sweep(triangular(false, trans), b, x, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::sample(Input z, Output x, Stream stream) const {
  alive(state_).sweep({.backward = true, .output_order = RowOrder::original}, z, x, stream);
}

template <ScalarType Scalar>
double Factor<Scalar>::logdet(Stream stream) const {
  double value = 0;
  logdet({&value, 1}, stream);
  return value;
}

template <ScalarType Scalar>
void Factor<Scalar>::logdet(ArrayView<double> out, Stream stream) const {
  reporting_memory("logdet", [&] { alive(state_).factored.logdet(out, stream); });
}

template <ScalarType Scalar>
SignedLogdet Factor<Scalar>::slogdet(Stream stream) const {
  return {.sign = 1, .logdet = logdet(stream)};
}

template <ScalarType Scalar>
void Factor<Scalar>::diagonal(ArrayView<Scalar> out, Stream stream) const {
  reporting_memory("diagonal", [&] { alive(state_).factored.diagonal(out, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::row_order(ArrayView<std::int64_t> out, Stream stream) const {
  reporting_memory("the copy of an order", [&] { alive(state_).factored.order(out, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::column_order(ArrayView<std::int64_t> out, Stream stream) const {
  row_order(out, stream);
}

template <ScalarType Scalar>
const Report& Factor<Scalar>::report() const {
  return alive(state_).factored.report();
}

template <ScalarType Scalar>
const Analysis& Factor<Scalar>::analysis() const {
  return alive(state_).analysis;
}

#define SUNDER_INSTANTIATE(Scalar) template class Factor<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
