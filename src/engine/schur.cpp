/// The public `Schur`. Its three calls are one: solve the interior with the kept unknowns given,
/// and see what is left of the kept equations.
#include "sunder/schur.hpp"

#include "engine/call.hpp"
#include "engine/caller_array.hpp"
#include "engine/inside.hpp"
#include "engine/schur_blocks.hpp"
#include "engine/structure_steps.hpp"

namespace sunder {
namespace engine {
namespace {

[[noreturn]] void throw_singular_interior(std::string_view why, Offset rank,
                                          std::optional<Inertia> inertia, Offset kept) {
  if (inertia) inertia->positive -= kept;
  throw SingularMatrixError(message("there is no Schur complement, because the interior block is ",
                                    why, "; keep more indices"),
                            rank - kept, inertia);
}

void refuse_if_singular(bool singular, const Report& report, Offset kept) {
  if (singular)
    throw_singular_interior("singular to working precision", report.n, report.inertia, kept);
}

template <class Scalar>
Factor<Scalar> factor_interior(const SchurBlocks<Scalar>& blocks, const PatternView& pattern,
                               Options options, Stream stream) {
  const Offset kept = std::ssize(blocks.kept);
  options.device = wanted_device(options.device, blocks.device);
  if (options.right_hand_sides == 0) options.right_hand_sides = kept;
  const PatternView interior{
      Format::coo,        pattern.rows,          pattern.rows, std::ssize(blocks.rows),
      blocks.rows.data(), blocks.columns.data(), pattern.base};
  try {
    return factor<Scalar>({interior, blocks.values.data()}, options, stream);
  } catch (const SingularMatrixError& error) {
    throw_singular_interior(
        message("singular: its rank is at most ", error.rank() - kept, " of ", pattern.rows - kept),
        error.rank(), error.inertia(), kept);
  }
}

/// One of the two couplings, on the device.
struct DeviceRows {
  Offset* start = nullptr;
  Index* columns = nullptr;
  std::complex<double>* values = nullptr;

  void cut(Carver& carver, const CompressedRows& rows) {
    start = carver.take<Offset>(std::ssize(rows.start));
    columns = carver.take<Index>(std::ssize(rows.columns));
    values = carver.take<std::complex<double>>(std::ssize(rows.values));
  }
  void fill(const CompressedRows& rows, const Work& work) const {
    work.copy(start, rows.start.data(), std::ssize(rows.start));
    work.copy(columns, rows.columns.data(), std::ssize(rows.columns));
    work.copy(values, rows.values.data(), std::ssize(rows.values));
  }
  [[nodiscard]] SubtractProduct subtract(const Columns& x, const Columns& from, const Columns& to,
                                         bool complex) const {
    return {start, columns, {values, false, complex ? 1 : 2}, x, from, to};
  }
};

}  // namespace
}  // namespace engine

template <ScalarType Scalar>
class __attribute__((visibility("hidden"))) Schur<Scalar>::State {
  using Work = engine::Work;
  using CallerArray = engine::CallerArray;
  using DenseShape = engine::DenseShape;

 public:
  State(const engine::SchurBlocks<Scalar>& blocks, const PatternView& whole, const Options& options,
        Stream stream)
      : factor_(engine::factor_interior(blocks, whole, options, stream)),
        analyzed_(engine::Inside::analyzed(factor_.analysis())),
        n_(analyzed_.size()),
        kept_(std::ssize(blocks.kept)),
        kind_(blocks.kind),
        report_(factor_.report()) {
    engine::refuse_if_singular(engine::says_singular(report_.warnings) ||
                                   !engine::Inside::chosen(factor_).fused_is_regular(stream),
                               report_, kept_);
    report_.flops -= static_cast<double>(report_.kind == "general" ? 2 * kept_ : kept_);
    for (std::int64_t* count : {&report_.n, &report_.nnz, &report_.factor_entries}) *count -= kept_;
    if (report_.rank) *report_.rank -= kept_;
    if (report_.inertia) report_.inertia->positive -= kept_;

    const Work work = work_on(stream);
    block_ = work.lasting("the Schur complement's coupling", [&](engine::Carver& carver) {
      into_interior_.cut(carver, blocks.into_interior);
      kept_rows_.cut(carver, blocks.kept_rows);
      indices_ = carver.take<Index>(kept_);
      impulse_ = carver.take<WideComplex>(2 * kept_ + 1);
    });
    into_interior_.fill(blocks.into_interior, work);
    kept_rows_.fill(blocks.kept_rows, work);
    work.copy(indices_, blocks.kept.data(), kept_);
    std::vector<WideComplex> impulse(2 * kept_ + 1, 0);
    impulse[kept_] = -1;
    work.copy(impulse_, impulse.data(), std::ssize(impulse));
    work.algebra->wait(stream);
  }

  [[nodiscard]] const Report& report() const { return report_; }

  void matrix(Output out, Stream stream) const {
    analyzed_.check_block(DenseShape(out), kept_, kept_, "the output");
    if (kept_ == 0) return;
    const Work work = work_on(stream);
    const CallerArray output(DenseShape(out), analyzed_, kept_, work);
    const Columns s = output.view(0, kept_);
    for_each_slab(kept_, work, [&](Offset first, Offset columns, const Columns& x) {
      // −I, of which each column is the one before it shifted down.
      const Offset step = work.complex ? 1 : 2;
      solve(zeros(), {impulse_ + kept_ - first, false, step, -step}, x, columns, work);
      Columns to = s;
      to.data = static_cast<Scalar*>(s.data) + first * s.column_stride;
      work.run(kept_rows_.subtract(x, zeros(), to, work.complex), kept_, columns);
    });
    if (kind_ != Kind::general) work.run(MirrorLower{s, kind_ != Kind::symmetric}, kept_, kept_);
    require_finite(s, kept_, work);
    output.store(0, kept_);
  }

  void condense(Input b, Output g, Stream stream) const {
    analyzed_.check_block(DenseShape(b), n_, b.columns, "b");
    analyzed_.check_block(DenseShape(g), kept_, b.columns, "g");
    if (kept_ == 0 || b.columns == 0) return;
    const Work work = work_on(stream);
    const Offset slab = engine::slab_columns(analyzed_, b.columns);
    const CallerArray input(DenseShape(b), analyzed_, slab, work);
    const CallerArray output(DenseShape(g), analyzed_, slab, work);
    for_each_slab(b.columns, work, [&](Offset first, Offset columns, const Columns& x) {
      const Columns given = input.load(first, columns);
      const Columns condensed = output.view(first, columns);
      solve(given, zeros(), x, columns, work);
      work.run(kept_rows_.subtract(x, given.through(indices_), condensed, work.complex), kept_,
               columns);
      require_finite(condensed, columns, work);
      output.store(first, columns);
    });
  }

  void expand(Input b, Input y, Output x, Stream stream) const {
    analyzed_.check_columns(DenseShape(b), DenseShape(x));
    analyzed_.check_block(DenseShape(y), kept_, b.columns, "y");
    if (n_ == 0 || b.columns == 0) return;
    const Work work = work_on(stream);
    const Offset slab = engine::slab_columns(analyzed_, b.columns);
    const CallerArray input(DenseShape(b), analyzed_, slab, work);
    const CallerArray known(DenseShape(y), analyzed_, slab, work);
    const CallerArray output(DenseShape(x), analyzed_, slab, work);
    for_each_slab(b.columns, work, [&](Offset first, Offset columns, const Columns& solved) {
      const Columns given = kept_ == 0 ? zeros() : known.load(first, columns);
      solve(input.load(first, columns), given, solved, columns, work);
      work.run(MoveColumns{solved, output.view(first, columns)}, n_, columns);
      output.store(first, columns);
    });
  }

 private:
  [[nodiscard]] Work work_on(Stream stream) const {
    return {&analyzed_.algebra(), is_complex<Scalar>, stream};
  }
  [[nodiscard]] Columns zeros() const { return {impulse_, false, 0, 0}; }

  /// Calls `body(first, columns, x)` with a work array of n rows, and waits.
  template <class Body>
  void for_each_slab(Offset all, const Work& work, const Body& body) const {
    const Offset slab = engine::slab_columns(analyzed_, all);
    Columns x;
    const DeviceBlock block = work.workspace([&](engine::Carver& carver) {
      x = carver.columns(n_, slab, engine::ScalarKind::of<Scalar>().single());
    });
    for (Offset first = 0; first < all; first += slab) body(first, std::min(slab, all - first), x);
    work.algebra->wait(work.stream);
  }

  void solve(const Columns& b, const Columns& y, const Columns& x, Offset columns,
             const Work& work) const {
    work.run(into_interior_.subtract(y, b, x, work.complex), n_, columns);
    work.run(MoveColumns{y, x.through(indices_)}, kept_, columns);
    const Output view{static_cast<Scalar*>(x.data),
                      n_,
                      columns,
                      analyzed_.memory(),
                      Layout::row_major,
                      x.row_stride};
    const SolveReport solved = factor_.solve(view, view, {.stream = work.stream});
    engine::refuse_if_singular(engine::says_singular(solved.warnings), factor_.report(), kept_);
  }

  void require_finite(const Columns& result, Offset columns, const Work& work) const {
    FirstPlace* first = nullptr;
    const DeviceBlock block =
        work.workspace([&](engine::Carver& carver) { first = carver.take<FirstPlace>(1); });
    work.clear(first);
    work.run(MoveColumns{.from = result, .to = result, .input = {first, kept_}}, kept_, columns);
    if (const FirstPlace found = work.fetch(first); found.found()) {
      throw AccuracyError(message("the result is not finite in row ",
                                  found.get() % kept_ + analyzed_.base(),
                                  ": it overflowed, or the right-hand side is not finite there"));
    }
  }

  Factor<Scalar> factor_;
  const engine::Analyzed& analyzed_;
  Offset n_;
  Offset kept_;
  Kind kind_;
  Report report_;
  engine::DeviceRows into_interior_;
  engine::DeviceRows kept_rows_;
  Index* indices_ = nullptr;
  /// Zeros around one −1.
  WideComplex* impulse_ = nullptr;
  DeviceBlock block_;
};

template <ScalarType Scalar>
Schur<Scalar>::Schur(const SparseView<Scalar>& matrix, std::span<const std::int64_t> indices,
                     const Options& options, Stream stream) {
  engine::require_one_process(options, "a Schur complement");
  engine::check_options(options);
  if (is_complex<Scalar>) engine::check_complex_options(options);
  if (options.check == Check::deferred) throw InputError(R"(a Schur complement needs check="now")");
  if (options.allow_singular || options.static_pivot > 0) {
    throw InputError(
        message(options.allow_singular ? "allow_singular" : "static_pivot",
                " would hide a singular interior block, so a Schur complement refuses it"));
  }
  check_shape(matrix.pattern);
  reporting_memory("the Schur complement", [&] {
    const auto blocks =
        tbb::task_arena(engine::analysis_threads(matrix.pattern, options)).execute([&] {
          return engine::SchurBlocks<Scalar>(matrix, indices, options, stream);
        });
    state_ = std::make_unique<State>(blocks, matrix.pattern, options, stream);
  });
}

template <ScalarType Scalar>
Schur<Scalar>::Schur(Schur&&) noexcept = default;
template <ScalarType Scalar>
Schur<Scalar>& Schur<Scalar>::operator=(Schur&&) noexcept = default;
template <ScalarType Scalar>
Schur<Scalar>::~Schur() = default;

template <ScalarType Scalar>
void Schur<Scalar>::matrix(Output out, Stream stream) const {
  reporting_memory("the Schur complement",
                   [&] { engine::alive(state_, "Schur complement").matrix(out, stream); });
}

template <ScalarType Scalar>
void Schur<Scalar>::condense(Input b, Output g, Stream stream) const {
  reporting_memory("a solve",
                   [&] { engine::alive(state_, "Schur complement").condense(b, g, stream); });
}

template <ScalarType Scalar>
void Schur<Scalar>::expand(Input b, Input y, Output x, Stream stream) const {
  reporting_memory("a solve",
                   [&] { engine::alive(state_, "Schur complement").expand(b, y, x, stream); });
}

template <ScalarType Scalar>
const Report& Schur<Scalar>::report() const {
  return engine::alive(state_, "Schur complement").report();
}

#define SUNDER_INSTANTIATE(Scalar) template class Schur<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
