#include "sunder/analysis.hpp"

#include <algorithm>
#include <cstddef>
#include <future>
#include <vector>

#include "base/scalar.hpp"
#include "cpu/algebra.hpp"
#include "engine/analyzed.hpp"
#include "engine/arguments.hpp"
#include "engine/call.hpp"
#include "engine/host_matrix.hpp"
#include "engine/inside.hpp"
#include "engine/kind.hpp"
#include "engine/ranks.hpp"
#include "engine/spread.hpp"
#include "engine/structure.hpp"
#include "engine/structure_steps.hpp"
#include "sparse/validate.hpp"

namespace sunder {
namespace engine {
namespace {

const char* name_of(Ordering ordering) {
  switch (ordering) {
    case Ordering::automatic:
      return "auto";
    case Ordering::nd:
      return "nd";
    case Ordering::amd:
      return "amd";
    case Ordering::band:
      return "band";
    case Ordering::natural:
      return "natural";
    case Ordering::given:
      break;
  }
  return "given";
}

TreeReport describe(const FrontTree& tree) {
  TreeReport report{.fronts = tree.fronts()};
  std::vector<Index> depth(tree.fronts());
  for (Index f = tree.fronts() - 1; f >= 0; --f) {
    depth[f] = tree.parent[f] == none ? 1 : depth[tree.parent[f]] + 1;
    report.height = std::max<Offset>(report.height, depth[f]);
    report.largest_front =
        std::max<Offset>(report.largest_front, tree.pivots(f) + tree.border_rows(f));
  }
  return report;
}

/// Unset leaves it to the diagonal. Options that ask for the diagonal as it is turn it off.
std::optional<bool> wants_matching(const Options& options) {
  if (options.matching != Switch::automatic) return options.matching == Switch::on;
  if (options.pivot_threshold == 0 || options.static_pivot > 0) return false;
  return std::nullopt;
}

std::shared_ptr<const Analyzed> analyze_for(ScalarKind scalar, const PatternView& pattern,
                                            HostValues values, const Options& options,
                                            Stream stream) {
  return reporting_memory("the analysis", [&]() -> std::shared_ptr<const Analyzed> {
    if (options.communicator) return Ranks::analyze(pattern, values, options, scalar, stream);
    return std::make_shared<Analyzed>(pattern, values, options, scalar, stream);
  });
}

}  // namespace

Analyzed::Analyzed(const PatternView& pattern, HostValues values, const Options& options,
                   ScalarKind scalar, Stream stream, std::shared_ptr<Ranks> ranks)
    : options_(options),
      stored_entries_(pattern.entries),
      origin_{pattern.format, pattern.base, scalar, Kind::spd, std::move(ranks)} {
  const Stopwatch watch;
  check_options(options);
  if (scalar.complex) check_complex_options(options);
  check_shape(pattern);
  check_pivot_signs(options, pattern.rows, pattern.base);

  threads_ = analysis_threads(pattern, options);
  PivotedStructure found = with_threads([&] {
    const HostPattern host(pattern, stream);
    device_ = wanted_device(options.device, host.device());
    Buffer<std::byte> copy;
    return order(host.view(), options.kind == Kind::spd
                                  ? HostValues{}
                                  : on_host(values, pattern.entries, pattern.memory, copy, stream));
  });
  if (device_.type == Device::Type::automatic) {
    device_ = found.ordered.device == Device::Type::cuda ? Device::cuda(gpu::resolve_device(-1))
                                                         : Device::cpu();
  }
  prepare(std::move(found), stream);
  report_.seconds.analyze = watch.seconds();
}

Analyzed::Analyzed(const Coordinates& pattern, Origin origin, const Options& options,
                   const std::function<PivotedStructure(const SortedPattern&)>& find, Stream stream)
    : options_(options),
      stored_entries_(pattern.stored),
      origin_(std::move(origin)),
      device_(options.device) {
  const Stopwatch watch;
  check_pivot_signs(options, pattern.size, base());
  PatternView view = pattern.view();
  threads_ = analysis_threads(view, options);
  PivotedStructure found = with_threads([&] {
    const SortedPattern sorted = sort_pattern(view);
    general_entries_ = sorted.entries();
    return find(sorted);
  });
  view.entries = found.ordered.structure.stored_entries = pattern.stored;
  found.ordered.structure.entries.drop_sources_from(pattern.stored);
  unread_ = unread_entries(view, options.triangle);
  prepare(std::move(found), stream);
  report_.seconds.analyze = watch.seconds();
}

void Analyzed::prepare(PivotedStructure found, Stream stream) {
  const ScalarKind scalar = origin_.scalar;
  ordering_ = found.ordered.ordering;
  structure_ = std::make_shared<const Structure>(std::move(found.ordered.structure));
  matching_ = {std::move(found.column_order), std::move(found.diagonal_places),
               std::move(found.row_exponents), std::move(found.column_exponents)};
  whole_diagonal_ = std::ranges::count(matching_.diagonal_places, none) == 0;
  algebra_ = on_gpu() ? gpu::make_algebra(device_.index, options_.allocator)
                      : cpu::make_algebra(options_.threads);
  if (size() > 0 && (ranks() != nullptr || !device_.others.empty())) {
    spread_ = with_threads([&] { return std::make_shared<Spread>(*this); });
  }

  report_.n = size();
  report_.device = to_string(device_);
  const bool mixed = options_.precision == Precision::mixed && !scalar.single();
  report_.precision = mixed ? "mixed" : factors_in_single(scalar) ? "single" : "double";
  report_.ordering = name_of(ordering_);
  report_.tree = engine::describe(structure_->tree);
  describe(expected_kind(), report_);
  const Need need = expected_need();
  report_.peak_bytes = need.peak;
  report_.least_bytes = need.least;
  if (spread_) {
    const Recipe recipe{expected_kind(), factors_in_single(scalar)};
    const Offset held =
        report_.peak_bytes - std::ranges::max(spread_->bytes(recipe, scalar.complex));
    report_.sharing = spread_->report(recipe, scalar.complex, held);
  }
  if (on_gpu() && !expects_fused()) static_cast<void>(matrix_map(stream));
}

PivotedStructure Analyzed::order(const PatternView& pattern, HostValues values) {
  // A process's first use of a card takes as long as a large analysis, so the two overlap.
  std::future<void> started;
  const auto start_gpu = [&] {
    if (threads_ > 1) started = gpu::start(device_.index);
  };
  if (on_gpu()) start_gpu();
  const auto gpu_present = [&] {
    if (gpu::present()) {
      start_gpu();
      return true;
    }
    if (const std::string obstacle = gpu::obstacle(); !obstacle.empty()) {
      report_.warnings.push_back("a GPU would be faster, but the CPU is used: " + obstacle);
    }
    return false;
  };
  check_indices(pattern);
  const AskedOrdering asked = ordering_asked_for(pattern, options_);
  const SortedPattern sorted = sort_pattern(pattern);
  general_entries_ = sorted.entries();
  unread_ = unread_entries(pattern, options_.triangle);
  const Kind kind = origin_.expected_kind = engine::expected_kind(sorted, values, options_);
  if (kind == Kind::spd || pattern.rows == 0) {
    PivotedStructure found;
    found.ordered = order_pattern(pattern, sorted, {}, asked, options_, device_.type, gpu_present);
    return found;
  }
  // A shift that needs entries which the caller does not store is served by `unmatched`.
  return match_and_order(
      pattern, sorted, values,
      {.form = Recipe{kind}.form(), .matching = wants_matching(options_), .whole_diagonal = false},
      asked, options_, device_.type, gpu_present);
}

Need Analyzed::expected_need() const {
  const ScalarKind scalar = origin_.scalar;
  if (expects_fused()) return plan(scalar.bytes).need;
  return Matrix::bytes(*structure_, scalar.complex) +
         ScaledFactor::need(*this, {expected_kind(), factors_in_single(scalar)}, scalar.complex);
}

}  // namespace engine

Analysis::Analysis(const PatternView& pattern, const Options& options, Stream stream)
    : analyzed_(
          engine::analyze_for(engine::ScalarKind::of<double>(), pattern, {}, options, stream)) {}

template <ScalarType Scalar>
Analysis::Analysis(const SparseView<Scalar>& matrix, const Options& options, Stream stream)
    : analyzed_(engine::analyze_for(engine::ScalarKind::of<Scalar>(), matrix.pattern, matrix.values,
                                    options, stream)) {}

const Report& Analysis::report() const { return engine::Inside::analyzed(*this).report(); }

const Options& Analysis::options() const { return engine::Inside::analyzed(*this).options(); }

std::vector<FrontSizes> Analysis::fronts() const {
  auto fronts = reporting_memory("the copy of a tree",
                                 [&] { return std::vector<FrontSizes>(report().tree.fronts); });
  const FrontTree& tree = analyzed_->structure().tree;
  for (Index f = 0; f < tree.fronts(); ++f) {
    fronts[f] = {tree.parent[f], tree.pivots(f), tree.border_rows(f)};
  }
  return fronts;
}

std::vector<std::int32_t> Analysis::border_rows() const {
  return reporting_memory("the copy of a tree", [&] {
    return engine::Inside::analyzed(*this).structure().tree.border_list;
  });
}

#define SUNDER_INSTANTIATE(Scalar) \
  template Analysis::Analysis(const SparseView<Scalar>&, const Options&, Stream);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
