#include "engine/factored.hpp"

#include <cmath>
#include <utility>

#include "base/scalar.hpp"
#include "engine/arguments.hpp"
#include "engine/call.hpp"
#include "engine/faults.hpp"
#include "engine/staging.hpp"
#include "engine/work.hpp"

namespace sunder::engine {

template <class Scalar>
Factored<Scalar>::Factored(std::shared_ptr<const Analyzed> analyzed, Report& report, Stream stream)
    : analyzed_(std::move(analyzed)), report_(report) {
  const DevicePlan plan = analyzed_->plan(sizeof(Scalar));
  analyzed_->require_room(plan.need);
  analyzed_->describe(analyzed_->size() == 0 ? analyzed_->expected_kind() : Kind::spd, report_);
  report_.precision = ScalarKind::of<Scalar>().precision();
  if (plan.cuda) backend_ = gpu::make_backend<Scalar>(plan.cuda, stream, analyzed_->allowance(0));
  try {
    if (plan.cpu) backend_ = cpu::make_backend<Scalar>(plan.cpu);
  } catch (const std::bad_alloc&) {
    throw MemoryError(message("out of host memory: the factor needs ", plan.need.peak, " bytes"));
  }
  const Footprint footprint = backend_ ? backend_->footprint() : Footprint{};
  report_.peak_bytes = footprint.peak;
  report_.least_bytes = plan.need.least;
  report_.spilled_bytes = footprint.spilled;
}

template <class Scalar>
std::optional<FactorOutcome> Factored<Scalar>::run(ArrayView<const Scalar>& values,
                                                   RealOf<Scalar> shift, Timing timing) {
  known_to_have_failed_ = true;
  if (!timing.deferred) forget_outcome(report_);
  if (must_stage(values.memory)) {
    download(staged_values_, values.data, values.size, timing.stream);
    values = staged_values_;
  }
  const std::optional<FactorOutcome> outcome =
      backend_ ? backend_->factor(values, shift, timing) : FactorOutcome{};
  known_to_have_failed_ = false;
  if (outcome) record(*outcome);
  return outcome;
}

template <class Scalar>
bool Factored<Scalar>::try_factor(ArrayView<const Scalar> values, RealOf<Scalar> shift,
                                  Stream stream) {
  return !run(values, shift, {stream})->fault;
}

template <class Scalar>
double Factored<Scalar>::smallest_relative_pivot(Stream stream) {
  const Work work = work_on(stream);
  if (!cancellation_) {
    cancellation_ = work.algebra->lasting(sizeof(LargestSize), "the factor's status", stream);
    report_.peak_bytes += sizeof(LargestSize);
  }
  auto* const largest = static_cast<LargestSize*>(cancellation_.get());
  const CholeskyArrays<Scalar> arrays = backend_->arrays();
  work.clear(largest);
  work.run(FindCancellation{arrays.entries.column_start,
                            0,
                            own_values(),
                            {arrays.pivots, arrays.single_pivots},
                            largest},
           analyzed_->size());
  return 1 / work.fetch(largest).get();
}

template <class Scalar>
bool Factored<Scalar>::factor(ArrayView<const Scalar> values, RealOf<Scalar> shift, Stream stream) {
  const std::optional<FactorOutcome> outcome = run(values, shift, {stream, defers(values.memory)});
  if (!outcome || !outcome->fault) return outcome.has_value();

  std::vector<Scalar> on_host;
  if (values.memory == Memory::device && outcome->fault.type != Fault::Type::pivot_not_positive) {
    download(on_host, values.data, values.size, stream);
  }
  throw_fault(outcome->fault, *analyzed_,
              values.memory == Memory::host ? values.data : on_host.data());
}

template <class Scalar>
void Factored<Scalar>::check(Stream stream) {
  if (!backend_) return;
  const auto collected = backend_->collect(stream);
  if (!collected) return;
  record(collected->last);
  if (collected->held) throw_fault<Scalar>(collected->held, *analyzed_, nullptr);
}

template <class Scalar>
std::vector<double> Factored<Scalar>::fetch_values(Stream stream) const {
  require_numbers({stream});
  return work_on(stream).fetch_wide(own_values(),
                                    std::ssize(analyzed_->structure().entries.positions));
}

template <class Scalar>
void Factored<Scalar>::factor_lower(const std::vector<double>& lower, Stream stream) {
  work_on(stream).store_wide(own_values(), lower);
  const FactorOutcome outcome = backend_->factor_own_values(stream);
  record(outcome);
  if (outcome.fault) throw_not_definite(outcome.fault, *analyzed_, is_complex<Scalar>);
}

template <class Scalar>
void Factored<Scalar>::restore(const SavedNumbers& numbers, const ColumnSource& columns,
                               Stream stream) {
  const Work work = work_on(stream);
  work.store_wide(own_values(), numbers.values);
  const Elimination restored = borrow_cholesky(*analyzed_, *backend_)
                                   ->restore(numbers.pivots, Form::hermitian, columns, 0, work);
  record({restored.fault, restored.summary.logdet});
}

template <class Scalar>
void Factored<Scalar>::invert(const InverseRequest& request, Stream stream) const {
  const Work work = work_on(stream);
  const InverseBuffer buffer(*analyzed_, ScalarKind::of<Scalar>().single(), work);
  good_backend(stream).invert(static_cast<Scalar*>(buffer.slots.data), stream);
  const CholeskyArrays<Scalar> arrays = backend_->arrays();
  const InverseWriter writer(request, *analyzed_, work);
  if (request.diagonal) {
    work.run(
        PickInverseDiagonal{
            {buffer.slots}, nullptr, arrays.entries.column_start, 2, writer.output(arrays.order)},
        analyzed_->size());
  } else {
    writer.scatter({buffer.slots}, arrays.entries);
  }
  writer.finish();
}

template <class Scalar>
bool Factored<Scalar>::sweep(SweepKind kind, DenseView<const Scalar> input,
                             DenseView<Scalar> output, SolutionErrors* errors,
                             Stream stream) const {
  const Index n = analyzed_->size();
  const Timing timing{stream, defers(input.memory) && defers(output.memory) && errors == nullptr};
  require_numbers(timing);
  if (n == 0 || input.columns == 0) return true;

  const Sweep<Scalar> sweep{.forward = kind.forward,
                            .backward = kind.backward,
                            .conjugated = kind.conjugated && is_complex<Scalar>,
                            .columns = input.columns,
                            .input = strided(input),
                            .input_order = kind.input_order,
                            .input_memory = input.memory,
                            .output = strided(output),
                            .output_order = kind.output_order,
                            .output_memory = output.memory};
  const Fault fault = must_stage(input.memory) || must_stage(output.memory)
                          ? sweep_through_host(*backend_, sweep, n, errors, stream)
                          : backend_->sweep(sweep, errors, timing);
  if (fault) throw_fault<Scalar>(fault, *analyzed_, nullptr);
  return !timing.deferred;
}

template <class Scalar>
void Factored<Scalar>::logdet(ArrayView<double> out, Stream stream) const {
  const Timing timing{stream, defers(out.memory)};
  require_numbers(timing);
  // A graph that the caller replays refactors unseen, so under deferred checks the report is stale.
  if (backend_ && analyzed_->on_gpu() && (out.memory == Memory::device || defers(Memory::device))) {
    backend_->logdet(out, timing);
  } else {
    const double value = report_.logdet.value_or(0);
    deliver<double>({&value, 1}, out, stream);
  }
}

template <class Scalar>
void Factored<Scalar>::diagonal(ArrayView<Scalar> out, Stream stream) const {
  const Timing timing{stream, defers(out.memory)};
  require_numbers(timing);
  if (!backend_) return;
  if (must_stage(out.memory)) {
    std::vector<Scalar> pivots(out.size);
    backend_->diagonal(pivots, timing);
    deliver<Scalar>(pivots, out, stream);
  } else {
    backend_->diagonal(out, timing);
  }
}

template <class Scalar>
void Factored<Scalar>::order(ArrayView<std::int64_t> out, Stream stream) const {
  const Structure& structure = analyzed_->structure();
  std::vector<std::int64_t> rows(out.size);
  for (Index k = 0; k < analyzed_->size(); ++k) rows[structure.shown[k]] = structure.tree.order[k];
  deliver<std::int64_t>(rows, out, stream);
}

template <class Scalar>
Backend<Scalar>& Factored<Scalar>::good_backend(Stream stream) const {
  require_numbers({stream});
  return *backend_;
}

template <class Scalar>
bool Factored<Scalar>::must_stage(Memory memory) const {
  return memory == Memory::device && !analyzed_->on_gpu();
}

/// A call that waits must not answer from a deferred factorization that failed, so it asks the back
/// end, whose logdet is NaN after a fault.
template <class Scalar>
void Factored<Scalar>::require_numbers(Timing timing) const {
  if (known_to_have_failed_) throw_no_factor("refactor first");
  if (timing.deferred || !backend_ || !defers(Memory::device)) return;
  double logdet = 0;
  backend_->logdet({&logdet, 1}, timing);
  if (std::isnan(logdet)) throw_no_factor("check says why");
}

template <class Scalar>
void Factored<Scalar>::record(const FactorOutcome& outcome) {
  known_to_have_failed_ = static_cast<bool>(outcome.fault);
  forget_outcome(report_);
  if (outcome.fault) return;
  report_.inertia = Inertia{.positive = report_.n};
  report_.rank = report_.n;
  report_.logdet = outcome.logdet;
  report_.sign = 1;
}

#define SUNDER_INSTANTIATE(Scalar) template class Factored<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
