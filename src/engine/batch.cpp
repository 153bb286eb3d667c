/// The public `Batch`: a `JointFactor`, and a factor of its own for each member that it doubts.
#include "sunder/batch.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "engine/call.hpp"
#include "engine/caller_array.hpp"
#include "engine/faults.hpp"
#include "engine/joint_factor.hpp"
#include "engine/structure_steps.hpp"

namespace sunder {
namespace {

/// Runs `work`, which returns warnings. What is the member's own fault goes into its status.
template <class Work>
void note_outcome(MemberStatus& status, const Work& work) {
  try {
    for (std::string& warning : work()) {
      if (std::ranges::count(status.warnings, warning) == 0) {
        status.warnings.push_back(std::move(warning));
      }
    }
  } catch (const NumericalError&) {
    status.error = std::current_exception();
  } catch (const InputError&) {
    status.error = std::current_exception();
  }
}

BatchStatus worth_telling(const std::map<Index, MemberStatus>& statuses) {
  BatchStatus told;
  for (const auto& [member, status] : statuses) {
    if (status.error || !status.warnings.empty()) told.emplace_back(status).member = member;
  }
  return told;
}

std::vector<PatternView> repeated(const PatternView& pattern, std::int64_t members) {
  if (members < 0 || members > max_rows) {
    throw InputError(message("the batch has ", members, " members; use 0 to ", max_rows));
  }
  return reporting_memory("the analysis", [&] { return std::vector(members, pattern); });
}

}  // namespace

template <ScalarType Scalar>
class __attribute__((visibility("hidden"))) Batch<Scalar>::State {
  using Work = engine::Work;
  using DenseShape = engine::DenseShape;

 public:
  State(std::span<const PatternView> patterns, ArrayView<const Scalar> values,
        const Options& options, Stream stream)
      : pattern_(patterns, stream), options_(options) {
    const Offset entries = pattern_.first_entry(pattern_.members());
    engine::check_array(values, entries, "the array of values");
    analyzed_ = pattern_.analyze(values.data, values.memory, options,
                                 engine::ScalarKind::of<Scalar>(), stream);
    options_.device = {analyzed_->device().type, analyzed_->device().index};
    report_ = analyzed_->report();
    if (analyzed_->size() == 0) return;
    block_ = work_on(stream).lasting("the batch's values", [&](engine::Carver& carver) {
      values_ = carver.take<Scalar>(entries);
    });
    joint_.emplace(pattern_, analyzed_, report_, stream);
  }

  void factor(ArrayView<const Scalar> values, Stream stream) {
    const engine::Stopwatch watch;
    analyzed_->check_array(values, analyzed_->stored_entries(), "the array of values");
    if (!joint_) return;
    complete_ = false;
    alone_.clear();
    status.clear();
    const Offset bytes = values.size * sizeof(Scalar);
    if (values.memory == Memory::device && !analyzed_->on_gpu() && bytes > 0) {
      engine::gpu::download(values_, values.data, bytes, {static_cast<std::size_t>(bytes)}, stream);
    } else {
      work_on(stream).copy(values_, values.data, values.size);
    }
    doubted_ = joint_->factor({values_, values.size, analyzed_->memory()}, stream);
    std::map<Index, MemberStatus> statuses;
    for (const Index member : doubted_) statuses[member] = alone(member, stream).status;
    status = worth_telling(statuses);
    engine::forget_outcome(report_);
    report_.seconds.factor = watch.seconds();
    complete_ = true;
  }

  BatchStatus solve(Input b, Output x, Trans trans, Stream stream) const {
    engine::check_trans(trans);
    analyzed_->check_columns(DenseShape(b), DenseShape(x));
    if (!joint_) return {};
    if (!complete_) engine::throw_no_factor("refactor first");
    const Work work = work_on(stream);
    const Offset n = analyzed_->size();
    const Offset slab = engine::slab_columns(*analyzed_, b.columns);
    const engine::CallerArray input(DenseShape(b), *analyzed_, slab, work);
    const engine::CallerArray output(DenseShape(x), *analyzed_, slab, work);
    Columns solved;
    const DeviceBlock block = work.workspace([&](engine::Carver& carver) {
      solved = carver.columns(n, slab, engine::ScalarKind::of<Scalar>().single());
    });

    std::map<Index, MemberStatus> statuses;
    for (Offset first = 0; first < b.columns; first += slab) {
      const Offset columns = solved.row_stride = std::min(slab, b.columns - first);
      const Columns given = input.load(first, columns);
      std::vector<Index> members;
      std::ranges::set_union(joint_->solve(given, solved, columns, trans, stream), doubted_,
                             std::back_inserter(members));
      for (const Index member : members) {
        solve_alone(member, given, solved, trans, statuses[member], work);
      }
      work.run(MoveColumns{solved, output.view(first, columns)}, n, columns);
      output.store(first, columns);
    }
    work.algebra->wait(stream);
    return worth_telling(statuses);
  }

  [[nodiscard]] const Report& report() const { return report_; }

  BatchStatus status;

 private:
  struct Alone {
    /// Empty if `status` has an error.
    std::optional<Factor<Scalar>> factor;
    MemberStatus status;
  };

  [[nodiscard]] Work work_on(Stream stream) const {
    return {&analyzed_->algebra(), is_complex<Scalar>, stream};
  }

  /// Made at its first use.
  const Alone& alone(Index member, Stream stream) const {
    const std::scoped_lock lock(mutex_);
    if (const auto found = alone_.find(member); found != alone_.end()) return found->second;
    engine::Coordinates storage;
    const PatternView pattern = pattern_.member(member, storage);
    const std::vector<Scalar> values =
        work_on(stream).fetch(values_ + pattern_.first_entry(member), pattern.entries);
    Alone made;
    note_outcome(made.status, [&] {
      made.factor.emplace(sunder::factor<Scalar>({pattern, values.data()}, options_, stream));
      return made.factor->report().warnings;
    });
    return alone_.emplace(member, std::move(made)).first->second;
  }

  /// `solved` is packed, so the member's rows of it are one block.
  void solve_alone(Index member, Columns given, const Columns& solved, Trans trans,
                   MemberStatus& noted, const Work& work) const {
    const Alone& own = alone(member, work.stream);
    const Offset first = pattern_.first_row(member);
    const Output x{static_cast<Scalar*>(solved.data) + first * solved.row_stride,
                   pattern_.rows(member), solved.row_stride, analyzed_->memory(),
                   Layout::row_major};
    if (!noted.error) noted.error = own.status.error;
    if (!noted.error) {
      given.data = static_cast<Scalar*>(given.data) + first * given.row_stride;
      work.run(MoveColumns{given, {x.data, solved.single, x.columns, 1}}, x.rows, x.columns);
      note_outcome(noted, [&] {
        return own.factor->solve(x, x, {.trans = trans, .stream = work.stream}).warnings;
      });
    }
    if (!noted.error) return;
    const std::vector<Scalar> spoiled(x.rows * x.columns, Scalar(NAN));
    work.copy(x.data, spoiled.data(), std::ssize(spoiled));
  }

  engine::BatchPattern pattern_;
  /// Those of a member alone.
  Options options_;
  std::shared_ptr<const engine::Analyzed> analyzed_;
  Report report_;
  /// The caller's values, on the device.
  Scalar* values_ = nullptr;
  DeviceBlock block_;
  /// Empty if there are no rows.
  std::optional<engine::JointFactor<Scalar>> joint_;
  bool complete_ = false;
  std::vector<Index> doubted_;
  mutable std::mutex mutex_;
  mutable std::map<Index, Alone> alone_;
};

template <ScalarType Scalar>
Batch<Scalar>::Batch(std::span<const PatternView> patterns, ArrayView<const Scalar> values,
                     const Options& options, Stream stream) {
  engine::require_one_process(options, "a batch");
  engine::check_options(options);
  if (options.check == Check::deferred) throw InputError(R"(a batch needs check="now")");
  reporting_memory("the analysis", [&] {
    const PatternView size{.entries = values.size};
    tbb::task_arena(engine::analysis_threads(size, options)).execute([&] {
      state_ = std::make_unique<State>(patterns, values, options, stream);
    });
  });
  refactor(values, stream);
}

template <ScalarType Scalar>
Batch<Scalar>::Batch(const PatternView& pattern, std::int64_t members,
                     ArrayView<const Scalar> values, const Options& options, Stream stream)
    : Batch(repeated(pattern, members), values, options, stream) {}

template <ScalarType Scalar>
Batch<Scalar>::Batch(Batch&&) noexcept = default;
template <ScalarType Scalar>
Batch<Scalar>& Batch<Scalar>::operator=(Batch&&) noexcept = default;
template <ScalarType Scalar>
Batch<Scalar>::~Batch() = default;

template <ScalarType Scalar>
void Batch<Scalar>::refactor(ArrayView<const Scalar> values, Stream stream) {
  reporting_memory("the factorization",
                   [&] { engine::alive(state_, "batch").factor(values, stream); });
}

template <ScalarType Scalar>
const BatchStatus& Batch<Scalar>::status() const {
  return engine::alive(state_, "batch").status;
}

template <ScalarType Scalar>
BatchStatus Batch<Scalar>::solve(Input b, Output x, Trans trans, Stream stream) const {
  return reporting_memory(
      "a solve", [&] { return engine::alive(state_, "batch").solve(b, x, trans, stream); });
}

template <ScalarType Scalar>
const Report& Batch<Scalar>::report() const {
  return engine::alive(state_, "batch").report();
}

#define SUNDER_INSTANTIATE(Scalar) template class Batch<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
