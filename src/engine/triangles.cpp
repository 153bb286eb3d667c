#include "engine/triangles.hpp"

#include "base/scalar.hpp"
#include "engine/matrix_map.hpp"

namespace sunder::engine {
namespace {

template <class Scalar>
Columns columns_of(const Scalar* array) {
  return {const_cast<Scalar*>(array), sizeof(RealPart<Scalar>) == sizeof(float)};
}

template <class Scalar>
class PivotedTriangles final : public Triangles {
 public:
  explicit PivotedTriangles(std::unique_ptr<PivotedBackend<Scalar>> backend)
      : backend_(std::move(backend)) {}

  std::optional<Elimination> factor(const void* lower, const void* upper, const PivotRules& rules,
                                    Offset memory_limit, Timing timing) override {
    const std::optional<PivotSummary> summary =
        backend_->factor(static_cast<const Scalar*>(lower), static_cast<const Scalar*>(upper),
                         rules, memory_limit, timing);
    if (!summary) return std::nullopt;
    return Elimination{*summary, {}};
  }

  void sweep(Parts parts, bool transposed, void* x, Offset columns, Stream stream) const override {
    backend_->sweep({.lower = parts.lower,
                     .diagonal = parts.diagonal,
                     .upper = parts.upper,
                     .transposed = transposed,
                     .columns = columns,
                     .x = {static_cast<Scalar*>(x), columns, 1}},
                    stream);
  }

  [[nodiscard]] Pivots pivots() const override {
    const PivotArrays<Scalar> arrays = backend_->arrays();
    return {arrays.row_pivots, arrays.column_pivots, columns_of(arrays.diagonal),
            columns_of(arrays.below), arrays.summary};
  }

  void visit(bool upper, const EntrySink& sink, Stream stream) const override {
    backend_->copy_panels(
        [&](const PanelCopy<Scalar>& panel) {
          const std::span<const Index> rows = upper ? panel.upper_rows : panel.lower_rows;
          const std::span<const Scalar> values = upper ? panel.upper : panel.lower;
          for (Index j = 0; j < panel.pivots; ++j) {
            for (std::size_t i = j + 1; i < rows.size(); ++i) {
              const Scalar value = values[i + j * rows.size()];
              if (value != Scalar{}) sink(rows[i], panel.first_pivot + j, value);
            }
          }
        },
        stream);
  }

  [[nodiscard]] Offset bytes() const override { return backend_->bytes(); }

 private:
  std::unique_ptr<PivotedBackend<Scalar>> backend_;
};

template <class Scalar>
class CholeskyTriangles final : public Triangles {
 public:
  CholeskyTriangles(const Analyzed& analyzed, Backend<Scalar>& backend)
      : analyzed_(analyzed), backend_(backend) {}
  CholeskyTriangles(const Analyzed& analyzed, std::unique_ptr<Backend<Scalar>> owned, Offset bytes)
      : analyzed_(analyzed), owned_(std::move(owned)), backend_(*owned_), bytes_(bytes) {}

  std::optional<Elimination> factor(const void* lower, const void* /*upper*/,
                                    const PivotRules& /*rules*/, Offset /*memory_limit*/,
                                    Timing timing) override {
    const Offset entries = std::ssize(analyzed_.structure().entries.positions);
    const FactorOutcome outcome = *backend_.factor(
        {static_cast<const Scalar*>(lower), entries, memory()}, 0, {timing.stream});
    return Elimination{{.positive = analyzed_.size(), .logdet = outcome.logdet}, outcome.fault};
  }

  /// A fault leaves numbers that are not finite, which the code around a sweep looks for anyway.
  void sweep(Parts parts, bool /*transposed*/, void* x, Offset columns,
             Stream stream) const override {
    if (!parts.lower && !parts.upper) return;
    auto* const data = static_cast<Scalar*>(x);
    backend_.sweep({.forward = parts.lower,
                    .backward = parts.upper,
                    .columns = columns,
                    .input = {data, columns, 1},
                    .input_memory = memory(),
                    .output = {data, columns, 1},
                    .output_memory = memory()},
                   nullptr, {stream});
  }

  [[nodiscard]] Pivots pivots() const override {
    const Index* const numbers = analyzed_.matrix_map({}).pattern.pivot_of_row;
    const CholeskyArrays<Scalar> arrays = backend_.arrays();
    return {
        numbers, numbers, {const_cast<void*>(arrays.pivots), arrays.single_pivots}, {}, nullptr};
  }

  void visit(bool /*upper*/, const EntrySink& sink, Stream stream) const override {
    const FrontTree& tree = analyzed_.structure().tree;
    backend_.copy_panels(
        [&](const Front& front, const Scalar* panel) {
          const Index* const border = tree.border_list.data() + front.border_start;
          for (Index j = 0; j < front.pivots; ++j) {
            for (Index i = j; i < front.pivots + front.border; ++i) {
              const Scalar value = panel[front.panel.at(front.panel_row(i), j) - front.panel.start];
              const Index row = i < front.pivots ? front.first_pivot + i : border[i - front.pivots];
              if (value == Scalar{}) continue;
              sink(tree.order[row], tree.order[front.first_pivot + j], value);
            }
          }
        },
        stream);
  }

  [[nodiscard]] Offset bytes() const override { return bytes_; }

 private:
  [[nodiscard]] Memory memory() const { return analyzed_.on_gpu() ? Memory::device : Memory::host; }

  const Analyzed& analyzed_;
  std::unique_ptr<Backend<Scalar>> owned_;
  Backend<Scalar>& backend_;
  Offset bytes_ = 0;
};

template <class Make>
std::unique_ptr<Triangles> for_scalar(ScalarKind scalar, const Make& make) {
  if (!scalar.complex) return scalar.single() ? make(float{}) : make(double{});
  return scalar.single() ? make(std::complex<float>{}) : make(std::complex<double>{});
}

}  // namespace

std::unique_ptr<Triangles> make_pivoted(const Analyzed& analyzed, ScalarKind scalar, bool two_sided,
                                        Stream stream) {
  const PivotedPlan plan = analyzed.pivoted_plan(scalar.bytes, two_sided);
  return for_scalar(scalar, [&]<class Scalar>(Scalar) -> std::unique_ptr<Triangles> {
    return std::make_unique<PivotedTriangles<Scalar>>(
        plan.cuda ? gpu::make_pivoted_backend<Scalar>(plan.cuda, stream)
                  : cpu::make_pivoted_backend<Scalar>(plan.cpu));
  });
}

std::unique_ptr<Triangles> make_cholesky(const Analyzed& analyzed, ScalarKind scalar,
                                         Stream stream) {
  const DevicePlan plan = analyzed.mapped_plan(scalar.bytes);
  return for_scalar(scalar, [&]<class Scalar>(Scalar) -> std::unique_ptr<Triangles> {
    return std::make_unique<CholeskyTriangles<Scalar>>(
        analyzed,
        plan.cuda ? gpu::make_backend<Scalar>(plan.cuda, stream)
                  : cpu::make_backend<Scalar>(plan.cpu),
        plan.peak_bytes);
  });
}

template <class Scalar>
std::unique_ptr<Triangles> borrow_cholesky(const Analyzed& analyzed, Backend<Scalar>& backend) {
  return std::make_unique<CholeskyTriangles<Scalar>>(analyzed, backend);
}

#define SUNDER_INSTANTIATE(Scalar) \
  template std::unique_ptr<Triangles> borrow_cholesky(const Analyzed&, Backend<Scalar>&);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
