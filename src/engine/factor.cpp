/// The public `Factor`: checks each call's arguments, and says what it means for the factor in use.
#include "sunder/factor.hpp"

#include <iomanip>

#include "base/scalar.hpp"
#include "engine/call.hpp"
#include "engine/chosen.hpp"
#include "engine/estimate.hpp"
#include "engine/inspect.hpp"
#include "engine/ranks.hpp"
#include "engine/saving.hpp"
#include "engine/staging.hpp"

namespace sunder {
namespace {

using engine::alive;
using engine::check_trans;
using engine::DenseShape;
using engine::PivotList;
using engine::ScaledFactor;
using engine::SweepKind;
using engine::Work;

/// Cholesky's solve with L, with U = Lᴴ or with D = I. A plain transpose is the conjugate of the
/// adjoint.
SweepKind triangular(Part part, Trans trans) {
  if (part == Part::D) return {};
  const bool forward = (part == Part::L) == (trans == Trans::N);
  return {.forward = forward, .backward = !forward, .conjugated = trans == Trans::T};
}

}  // namespace

template <ScalarType Scalar>
class __attribute__((visibility("hidden"))) Factor<Scalar>::State : public engine::Chosen<Scalar> {
 public:
  explicit State(const Analysis& from) : engine::Chosen<Scalar>(from.analyzed_), analysis(from) {}

  [[nodiscard]] Index size() const { return this->analyzed().size(); }

  /// For a call that needs the whole factor in this process.
  State& alone(std::string_view name) {
    engine::require_one_process(this->analyzed().options(), name);
    return *this;
  }

  void refactor(ArrayView<const Scalar> values, Real shift, Stream stream) {
    const engine::Analyzed& analyzed = this->analyzed();
    if (analyzed.ranks() == nullptr) return this->factor(values, shift, stream);
    const DenseShape own(DenseView<const Scalar>{values.data, values.size, 1, values.memory});
    analyzed.ranks()->transport().together([&] {
      analyzed.ranks()->with_values(own, shift, analyzed, work_on(stream), [&](const void* all) {
        this->factor(
            {static_cast<const Scalar*>(all), analyzed.stored_entries(), analyzed.memory()}, shift,
            stream);
      });
    });
  }

  SolveReport solve(Input b, Output x, const SolveOptions& options) const {
    const engine::Analyzed& analyzed = this->analyzed();
    if (analyzed.ranks() == nullptr) return solve_whole(b, x, options);
    const int how = 2 * static_cast<int>(options.trans) + (options.measure_errors ? 1 : 0);
    SolveReport report;
    try {
      analyzed.ranks()->transport().together([&] {
        analyzed.ranks()->with_columns(
            DenseShape(b), DenseShape(x), how, analyzed, work_on(options.stream), [&](void* all) {
              const Output whole{static_cast<Scalar*>(all), size(), b.columns, analyzed.memory(),
                                 Layout::row_major};
              report = solve_whole(whole, whole, options);
            });
      });
    } catch (...) {
      // The ranks may have kept different ones, and would then take different steps.
      if (this->refined() != nullptr) this->refined()->forget_reserves();
      throw;
    }
    return report;
  }

  SolveReport solve_whole(Input b, Output x, const SolveOptions& options) const {
    check_trans(options.trans);
    check_columns(b, x);
    return this->refined() != nullptr
               ? this->refined()->solve(DenseShape(b), DenseShape(x), options)
               : solve_fused(b, x, options);
  }

  [[nodiscard]] Work work_on(Stream stream) const {
    return {&this->analyzed().algebra(), is_complex<Scalar>, stream};
  }

  void check_columns(Input b, Output x) const {
    this->analyzed().check_columns(DenseShape(b), DenseShape(x));
  }

  SolveReport solve_fused(Input b, Output x, const SolveOptions& options) const {
    const engine::Stopwatch watch;
    const Options& chosen = this->analyzed().options();
    std::optional<double> tolerance = chosen.tolerance;
    const bool measure = options.measure_errors || tolerance;
    // Cholesky is backward stable unless the solution underflows.
    if (measure && !tolerance && chosen.refine != Switch::off) {
      tolerance = std::sqrt(epsilon<Scalar>);
    }
    const SweepKind kind{.forward = true,
                         .backward = true,
                         .conjugated = options.trans == Trans::T,
                         .input_order = RowOrder::original,
                         .output_order = RowOrder::original};
    SolutionErrors errors;
    const bool done = this->fused().sweep(kind, b, x, measure ? &errors : nullptr, options.stream);
    if (tolerance && !(errors.backward <= *tolerance)) {
      throw AccuracyError(message(std::scientific, std::setprecision(1), "the backward error is ",
                                  errors.backward, ", above the tolerance of ", *tolerance));
    }
    SolveReport report;
    report.precision = this->report().precision;
    if (measure) {
      report.backward_error = errors.backward;
      report.componentwise_error = errors.componentwise;
      report.relative_residual = errors.relative_residual;
      if (errors.relative_residual > std::sqrt(epsilon<Scalar>)) {
        const double condition = this->scaled_condition(options.stream);
        if (engine::beyond_precision(condition, epsilon<Scalar>)) {
          report.warnings.push_back(engine::singular_warning(condition));
        }
      }
    }
    if (done) report.seconds = watch.seconds();
    return report;
  }

  void solve_part(Part part, Trans trans, Input b, Output x, Stream stream) const {
    check_trans(trans);
    check_columns(b, x);
    reporting_memory("a solve", [&] {
      if (this->refined() != nullptr) {
        this->refined()->solve_part(part, trans, DenseShape(b), DenseShape(x), stream);
      } else {
        this->fused().sweep(triangular(part, trans), b, x, nullptr, stream);
      }
    });
  }

  /// For n = 0 there is nothing to look at.
  template <class Use>
  void look(const char* phase, Stream stream, const Use& use) const {
    if (size() > 0) reporting_memory(phase, [&] { this->inspect(stream, use); });
  }
  template <class Use>
  void list_pivots(Stream stream, const Use& use) const {
    look("a copy of the factor", stream,
         [&](const ScaledFactor& factor, const Work& work) { use(PivotList(factor, work)); });
  }

  void order(bool of_columns, ArrayView<std::int64_t> out, Stream stream) const {
    this->analyzed().check_array(out, size(), "the output");
    if (this->refined() == nullptr) {
      reporting_memory("the copy of an order", [&] { this->fused().order(out, stream); });
      return;
    }
    list_pivots(stream, [&](const PivotList& pivots) {
      engine::deliver<std::int64_t>(pivots.order(of_columns), out, stream);
    });
  }

  void invert(bool diagonal, ArrayView<Scalar> out, Stream stream) const {
    const engine::Analyzed& analyzed = this->analyzed();
    analyzed.check_array(out, diagonal ? size() : analyzed.stored_entries(), "the output");
    if (out.size == 0) return;
    const engine::InverseRequest request{diagonal,
                                         {out.data, out.size, out.memory, sizeof(Scalar)}};
    reporting_memory("the selected inverse", [&] {
      if (this->refined() != nullptr) {
        this->refined()->invert(request, stream);
      } else {
        this->fused().invert(request, stream);
      }
    });
  }

  Analysis analysis;
};

template <ScalarType Scalar>
Factor<Scalar>::Factor(const Analysis& analysis,
                       const std::function<void(engine::Chosen<Scalar>&)>& fill)
    : state_(std::make_unique<State>(analysis)) {
  fill(*state_);
}

template <ScalarType Scalar>
Factor<Scalar>::Factor(const Analysis& analysis, ArrayView<const Scalar> values, Real shift,
                       Stream stream) {
  if (!analysis.analyzed_) throw InputError("this analysis was moved from");
  reporting_memory("the factorization", [&] { state_ = std::make_unique<State>(analysis); });
  refactor(values, shift, stream);
}

template <ScalarType Scalar>
engine::Chosen<Scalar>& Factor<Scalar>::chosen() {
  return alive(state_);
}

template <ScalarType Scalar>
Factor<Scalar>::Factor(Factor&&) noexcept = default;
template <ScalarType Scalar>
Factor<Scalar>& Factor<Scalar>::operator=(Factor&&) noexcept = default;
template <ScalarType Scalar>
Factor<Scalar>::~Factor() = default;

template <ScalarType Scalar>
void Factor<Scalar>::refactor(ArrayView<const Scalar> values, Real shift, Stream stream) {
  reporting_memory("the factorization", [&] { alive(state_).refactor(values, shift, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::check(Stream stream) {
  reporting_memory("a check", [&] { alive(state_).check(stream); });
}

template <ScalarType Scalar>
SolveReport Factor<Scalar>::solve(Input b, Output x, const SolveOptions& options) const {
  return reporting_memory("a solve", [&] { return alive(state_).solve(b, x, options); });
}

template <ScalarType Scalar>
void Factor<Scalar>::solve_L(Input b, Output x, Trans trans, Stream stream) const {
  alive(state_).alone("solve_L").solve_part(Part::L, trans, b, x, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::solve_D(Input b, Output x, Stream stream) const {
  alive(state_).alone("solve_D").solve_part(Part::D, Trans::N, b, x, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::solve_U(Input b, Output x, Trans trans, Stream stream) const {
  alive(state_).alone("solve_U").solve_part(Part::U, trans, b, x, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::sample(Input z, Output x, Stream stream) const {
  const State& state = alive(state_).alone("sample");
  state.check_columns(z, x);
  reporting_memory("a solve", [&] {
    if (state.refined() != nullptr) {
      state.refined()->sample(DenseShape(z), DenseShape(x), stream);
    } else {
      state.fused().sweep({.backward = true, .output_order = RowOrder::original}, z, x, nullptr,
                          stream);
    }
  });
}

template <ScalarType Scalar>
double Factor<Scalar>::logdet(Stream stream) const {
  double value = 0;
  logdet({&value, 1}, stream);
  return value;
}

template <ScalarType Scalar>
void Factor<Scalar>::logdet(ArrayView<double> out, Stream stream) const {
  const State& state = alive(state_);
  state.analyzed().check_array(out, 1, "the output");
  reporting_memory("logdet", [&] {
    if (state.refined() != nullptr) {
      state.refined()->logdet(out, stream);
    } else {
      state.fused().logdet(out, stream);
    }
  });
}

template <ScalarType Scalar>
SignedLogdet Factor<Scalar>::slogdet(Stream stream) const {
  if (alive(state_).refined() == nullptr) return {.sign = 1, .logdet = logdet(stream)};
  return reporting_memory("logdet", [&] { return state_->refined()->slogdet(stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::diagonal(ArrayView<Scalar> out, Stream stream) const {
  const State& state = alive(state_).alone("diagonal");
  state.analyzed().check_array(out, state.size(), "the output");
  if (state.refined() == nullptr) {
    reporting_memory("diagonal", [&] { state.fused().diagonal(out, stream); });
    return;
  }
  state.list_pivots(stream, [&](const PivotList& pivots) {
    std::vector<Scalar> values;
    for (const auto pivot : pivots.diagonal()) values.push_back(narrowed<Scalar>(pivot));
    engine::deliver<Scalar>(values, out, stream);
  });
}

template <ScalarType Scalar>
void Factor<Scalar>::row_order(ArrayView<std::int64_t> out, Stream stream) const {
  alive(state_).alone("row_order").order(false, out, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::column_order(ArrayView<std::int64_t> out, Stream stream) const {
  alive(state_).alone("column_order").order(true, out, stream);
}

template <ScalarType Scalar>
CscMatrix<Scalar> Factor<Scalar>::matrix(Part part, Stream stream) const {
  engine::check_part(part);
  CscMatrix<Scalar> result;
  reporting_memory("a copy of the factor", [&] { result.column_starts = {0}; });
  alive(state_).alone("matrix").list_pivots(stream, [&](const PivotList& pivots) {
    result = engine::compress<Scalar>(pivots, part, state_->size());
  });
  return result;
}

template <ScalarType Scalar>
void Factor<Scalar>::matrix(Part part, const CscOutput<Scalar>& out, Stream stream) const {
  const engine::Analyzed& analyzed = alive(state_).alone("matrix").analyzed();
  analyzed.check_array(out.column_starts, analyzed.size() + 1, "the array of column starts");
  const CscMatrix<Scalar> found = matrix(part, stream);
  analyzed.check_array(out.row_indices, std::ssize(found.row_indices), "the array of rows");
  analyzed.check_array(out.values, std::ssize(found.values), "the array of values");
  engine::deliver<std::int64_t>(found.column_starts, out.column_starts, stream);
  engine::deliver<std::int32_t>(found.row_indices, out.row_indices, stream);
  engine::deliver<Scalar>(found.values, out.values, stream);
}

template <ScalarType Scalar>
std::int64_t Factor<Scalar>::entries(Part part, Stream stream) const {
  engine::check_part(part);
  std::int64_t count = 0;
  alive(state_).alone("entries").list_pivots(stream, [&](const PivotList& pivots) {
    pivots.visit(part, [&](Index, Index, std::complex<double>) { ++count; });
  });
  return count;
}

template <ScalarType Scalar>
double Factor<Scalar>::condition(Stream stream) const {
  double estimate = 1;
  alive(state_)
      .alone("condition")
      .look("the condition estimate", stream, [&](const ScaledFactor& factor, const Work& work) {
        estimate = state_->singular(stream) ? HUGE_VAL : engine::estimate_condition(factor, work);
      });
  return estimate;
}

template <ScalarType Scalar>
std::vector<double> Factor<Scalar>::error_bound(Input b, Input x, Trans trans,
                                                Stream stream) const {
  check_trans(trans);
  const engine::Analyzed& analyzed = alive(state_).alone("error_bound").analyzed();
  analyzed.check_columns(DenseShape(b), DenseShape(b));
  analyzed.check_columns(DenseShape(x), DenseShape(x));
  if (x.columns != b.columns) {
    throw InputError(
        message("there are ", x.columns, " solutions, but ", b.columns, " right-hand sides"));
  }
  auto bounds = reporting_memory("the error bound", [&] { return std::vector<double>(b.columns); });
  state_->look("the error bound", stream, [&](const ScaledFactor& factor, const Work& work) {
    bounds = state_->singular(stream)
                 ? std::vector<double>(b.columns, HUGE_VAL)
                 : engine::error_bounds(factor, DenseShape(b), DenseShape(x), trans, work);
  });
  return bounds;
}

template <ScalarType Scalar>
void Factor<Scalar>::null_space(Output out, Stream stream) const {
  alive(state_).alone("null_space").check_columns(out, out);
  state_->list_pivots(stream, [&](const PivotList& pivots) { pivots.null_space(DenseShape(out)); });
}

template <ScalarType Scalar>
void Factor<Scalar>::inverse_diagonal(ArrayView<Scalar> out, Stream stream) const {
  alive(state_).alone("inverse_diagonal").invert(true, out, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::selected_inverse(ArrayView<Scalar> out, Stream stream) const {
  alive(state_).alone("selected_inverse").invert(false, out, stream);
}

template <ScalarType Scalar>
void Factor<Scalar>::update(const SparseView<Scalar>& w, Stream stream) {
  reporting_memory("an update", [&] { alive(state_).alone("update").update(w, false, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::downdate(const SparseView<Scalar>& w, Stream stream) {
  reporting_memory("a downdate", [&] { alive(state_).alone("downdate").update(w, true, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::save(const std::filesystem::path& path, Stream stream) const {
  engine::save(path, [&](io::RecordWriter& file) { alive(state_).save(file, stream); });
}

template <ScalarType Scalar>
void Factor<Scalar>::save(std::ostream& output, Stream stream) const {
  engine::save(output, [&](io::RecordWriter& file) { alive(state_).save(file, stream); });
}

template <ScalarType Scalar>
const Report& Factor<Scalar>::report() const {
  return alive(state_).report();
}

template <ScalarType Scalar>
const Analysis& Factor<Scalar>::analysis() const {
  return alive(state_).analysis;
}

#define SUNDER_INSTANTIATE(Scalar) template class Factor<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
