#include "engine/factored.hpp"

#include <cmath>
#include <utility>

#include "base/scalar.hpp"
#include "engine/arguments.hpp"
#include "engine/call.hpp"
#include "engine/faults.hpp"
#include "engine/staging.hpp"

namespace sunder::engine {

template <class Scalar>
Factored<Scalar>::Factored(std::shared_ptr<const Analyzed> analyzed, Stream stream)
    : analyzed_(std::move(analyzed)), report_(analyzed_->report()) {
  const Options& options = analyzed_->options();
  if (is_complex<Scalar>) check_complex_options(options);
  const DevicePlan plan = analyzed_->plan(sizeof(Scalar));
  if (options.memory_limit != 0 && plan.peak_bytes > options.memory_limit) {
    throw MemoryError(message("the factor needs ", plan.peak_bytes, " bytes on ", report_.device,
                              ", but memory_limit is ", options.memory_limit, " bytes"));
  }
  report_.precision = ScalarKind::of<Scalar>().precision();
  report_.peak_bytes = plan.peak_bytes;
  if (plan.cuda) backend_ = gpu::make_backend<Scalar>(plan.cuda, stream);
  if (!plan.cpu) return;
  try {
    backend_ = cpu::make_backend<Scalar>(plan.cpu);
  } catch (const std::bad_alloc&) {
    throw MemoryError(message("out of host memory: the factor needs ", plan.peak_bytes, " bytes"));
  }
}

template <class Scalar>
void Factored<Scalar>::factor(ArrayView<const Scalar> values, RealOf<Scalar> shift, Stream stream) {
  const Stopwatch watch;
  check_array(values, analyzed_->stored_entries(), "the array of values");
  if (!std::isfinite(shift)) throw InputError(message("the shift is not finite: it is ", shift));
  if (must_stage(values.memory)) {
    download(staged_values_, values.data, values.size, stream);
    values = staged_values_;
  }

  known_to_have_failed_ = true;
  report_.seconds.factor.reset();
  const Timing timing{stream, defers(values.memory)};
  if (!timing.deferred) forget_outcome();
  const std::optional<FactorOutcome> outcome =
      backend_ ? backend_->factor(values, shift, timing) : FactorOutcome{};
  if (!outcome) {
    known_to_have_failed_ = false;
    return;
  }
  record(*outcome);
  report_.seconds.factor = watch.seconds();
  if (!outcome->fault) return;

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
bool Factored<Scalar>::sweep(SweepKind kind, DenseView<const Scalar> input,
                             DenseView<Scalar> output, SolutionErrors* errors,
                             Stream stream) const {
  const Index n = analyzed_->size();
  check_input_and_output(DenseShape(input), DenseShape(output), n);
  const Timing timing{stream, defers(input.memory) && defers(output.memory) && errors == nullptr};
  require_numbers(timing);
  if (n == 0 || input.columns == 0) return true;
  check_memory(input.data, input.memory, "the input");
  check_memory(output.data, output.memory, "the output");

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
  check_array(out, 1, "the output");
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
  check_array(out, analyzed_->size(), "the output");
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
  check_array(out, analyzed_->size(), "the output");
  const Structure& structure = analyzed_->structure();
  std::vector<std::int64_t> rows(out.size);
  for (Index k = 0; k < analyzed_->size(); ++k) rows[structure.shown[k]] = structure.tree.order[k];
  deliver<std::int64_t>(rows, out, stream);
}

template <class Scalar>
void Factored<Scalar>::add_to_factor_seconds(double seconds) {
  if (report_.seconds.factor) *report_.seconds.factor += seconds;
}

template <class Scalar>
void Factored<Scalar>::check_memory(const void* array, Memory memory, std::string_view name) const {
  if (memory == Memory::host) return;
  const int holder = gpu::device_holding(array, name);
  if (analyzed_->on_gpu() && holder != analyzed_->device().index) {
    throw InputError(message(name, " is on cuda:", holder, ", but the factor on ", report_.device));
  }
}

template <class Scalar>
template <class T>
void Factored<Scalar>::check_array(ArrayView<T> array, Offset size, std::string_view name) const {
  engine::check_array(array, size, name);
  if (size > 0) check_memory(array.data, array.memory, name);
}

template <class Scalar>
bool Factored<Scalar>::defers(Memory memory) const {
  return analyzed_->options().check == Check::deferred && analyzed_->on_gpu() &&
         memory == Memory::device;
}

template <class Scalar>
bool Factored<Scalar>::must_stage(Memory memory) const {
  return memory == Memory::device && !analyzed_->on_gpu();
}

/// A call that waits must not answer from a deferred factorization that failed, so it asks the back
/// end, whose logdet is NaN after a fault.
template <class Scalar>
void Factored<Scalar>::require_numbers(Timing timing) const {
  if (known_to_have_failed_) {
    throw NumericalError(
        "there is no factor, because the last factorization failed; refactor first");
  }
  if (timing.deferred || !backend_ || !defers(Memory::device)) return;
  double logdet = 0;
  backend_->logdet({&logdet, 1}, timing);
  if (std::isnan(logdet)) {
    throw NumericalError(
        "there is no factor, because the last factorization failed; check says why");
  }
}

template <class Scalar>
void Factored<Scalar>::record(const FactorOutcome& outcome) {
  known_to_have_failed_ = static_cast<bool>(outcome.fault);
  forget_outcome();
  if (outcome.fault) return;
  report_.inertia = Inertia{.positive = report_.n};
  report_.rank = report_.n;
  report_.logdet = outcome.logdet;
  report_.sign = 1;
}

template <class Scalar>
void Factored<Scalar>::forget_outcome() {
  report_.inertia.reset();
  report_.rank.reset();
  report_.logdet.reset();
  report_.sign.reset();
}

#define SUNDER_INSTANTIATE(Scalar) template class Factored<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
