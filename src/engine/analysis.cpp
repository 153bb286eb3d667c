#include "sunder/analysis.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/scalar.hpp"
#include "cpu/algebra.hpp"
#include "engine/analyzed.hpp"
#include "engine/arguments.hpp"
#include "engine/call.hpp"
#include "engine/kind.hpp"
#include "engine/scaled_factor.hpp"
#include "engine/structure.hpp"
#include "engine/structure_steps.hpp"
#include "sparse/parallel.hpp"
#include "sparse/validate.hpp"

namespace sunder {
namespace engine {
namespace {

/// Copies an array from the device. Fresh pages cost more than the copy, so all the threads of the
/// current arena touch them first.
Buffer<std::byte> fetched(const void* array, Offset bytes, Stream stream) {
  constexpr Offset page = 4096;
  Buffer<std::byte> copy(bytes);
  for_each_index(ceil_div(bytes, page), bytes / 8, [&](Offset k) { copy[k * page] = {}; });
  gpu::receive(copy.data(), array, bytes, stream);
  return copy;
}

/// The caller's pattern in host memory, copied there if need be.
class HostPattern {
 public:
  HostPattern(const PatternView& pattern, Stream stream) : view_(pattern) {
    if (pattern.memory == Memory::host) return;
    view_.memory = Memory::host;
    const auto length = [&](Format compressed) {
      return pattern.format == compressed ? pattern.rows + 1 : pattern.entries;
    };
    fetch(view_.row_indices, length(Format::csr), rows_, "the array of row indices", stream);
    fetch(view_.column_indices, length(Format::csc), columns_, "the array of column indices",
          stream);
  }

  [[nodiscard]] const PatternView& view() const { return view_; }
  /// The GPU that the pattern came from, or -1.
  [[nodiscard]] int device() const { return device_; }

 private:
  void fetch(Indices& indices, Offset length, Buffer<std::byte>& copy, const char* name,
             Stream stream) {
    if (length == 0 || indices.data == nullptr) return;
    device_ = gpu::device_holding(indices.data, name);
    copy = fetched(indices.data, length * (indices.bits / 8), stream);
    indices.data = copy.data();
  }

  PatternView view_;
  Buffer<std::byte> rows_;
  Buffer<std::byte> columns_;
  int device_ = -1;
};

/// Stays `automatic` only when the choice is left to the predicted times.
Device wanted_device(Device asked, int pattern_device) {
  if (asked.type == Device::Type::cpu) return Device::cpu();
  if (asked.type == Device::Type::automatic) {
    return pattern_device < 0 ? Device{} : Device::cuda(pattern_device);
  }
  return Device::cuda(gpu::resolve_device(asked.index < 0 ? pattern_device : asked.index));
}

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

/// The caller's values in host memory, in `copy` if need be.
HostValues on_host(HostValues values, const PatternView& pattern, Buffer<std::byte>& copy,
                   Stream stream) {
  const auto fetch = [&]<class Pointer>(Pointer data) -> HostValues {
    if constexpr (std::is_pointer_v<Pointer>) {
      if (data == nullptr || pattern.entries == 0) return {};
      if (pattern.memory == Memory::device) {
        gpu::device_holding(data, "the array of values");
        copy = fetched(data, pattern.entries * sizeof(*data), stream);
        return reinterpret_cast<Pointer>(copy.data());
      }
    }
    return data;
  };
  return std::visit(fetch, values);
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
  return reporting_memory("the analysis", [&] {
    return std::make_shared<Analyzed>(pattern, values, options, scalar, stream);
  });
}

}  // namespace

Analyzed::Analyzed(const PatternView& pattern, HostValues values, const Options& options,
                   ScalarKind scalar, Stream stream)
    : options_(options), stored_entries_(pattern.entries), base_(pattern.base), scalar_(scalar) {
  const Stopwatch watch;
  check_options(options);
  if (scalar.complex) check_complex_options(options);
  check_shape(pattern);
  check_pivot_signs(options, pattern.rows, pattern.base);

  threads_ = analysis_threads(pattern, options);
  OrderedStructure found = with_threads([&] {
    const HostPattern host(pattern, stream);
    device_ = wanted_device(options.device, host.device());
    Buffer<std::byte> copy;
    return order(host.view(),
                 options.kind == Kind::spd ? HostValues{} : on_host(values, pattern, copy, stream));
  });
  if (device_.type == Device::Type::automatic) {
    device_ =
        found.device == Device::Type::cuda ? Device::cuda(gpu::resolve_device(-1)) : Device::cpu();
  }
  structure_ = std::make_shared<const Structure>(std::move(found.structure));
  algebra_ = on_gpu() ? gpu::make_algebra(device_.index, options.allocator)
                      : cpu::make_algebra(options.threads);

  report_.n = size();
  report_.device = to_string(device_);
  const bool mixed = options.precision == Precision::mixed && !scalar.single();
  report_.precision = mixed ? "mixed" : factors_in_single(scalar) ? "single" : "double";
  report_.ordering = name_of(found.ordering);
  report_.tree = engine::describe(structure_->tree);
  describe(expected_kind_, report_);
  report_.peak_bytes = expected_bytes();
  if (on_gpu() && !expects_fused()) static_cast<void>(matrix_map(stream));
  report_.seconds.analyze = watch.seconds();
}

OrderedStructure Analyzed::order(const PatternView& pattern, HostValues values) {
  const auto gpu_present = [this] {
    if (gpu::present()) return true;
    if (const std::string obstacle = gpu::obstacle(); !obstacle.empty()) {
      report_.warnings.push_back("a GPU would be faster, but the CPU is used: " + obstacle);
    }
    return false;
  };
  check_indices(pattern);
  const AskedOrdering asked = ordering_asked_for(pattern, options_);
  const SortedPattern sorted = sort_pattern(pattern);
  general_entries_ = sorted.entries();
  expected_kind_ = engine::expected_kind(sorted, values, options_);
  if (expected_kind_ == Kind::spd || pattern.rows == 0) {
    return order_pattern(pattern, sorted, {}, asked, options_, device_.type, gpu_present);
  }
  const Form form = expected_kind_ == Kind::general     ? Form::general
                    : expected_kind_ == Kind::hermitian ? Form::hermitian
                                                        : Form::symmetric;
  // A shift that needs entries which the caller does not store is served by `unmatched`.
  PivotedStructure found =
      match_and_order(pattern, sorted, values,
                      {.form = form, .matching = wants_matching(options_), .whole_diagonal = false},
                      asked, options_, device_.type, gpu_present);
  matching_ = {std::move(found.column_order), std::move(found.diagonal_places),
               std::move(found.row_exponents), std::move(found.column_exponents)};
  whole_diagonal_ = std::ranges::count(matching_.diagonal_places, none) == 0;
  return std::move(found.ordered);
}

Offset Analyzed::expected_bytes() const {
  if (expects_fused()) return plan(scalar_.bytes).peak_bytes;
  return Matrix::bytes(*structure_, scalar_.complex) +
         ScaledFactor::planned_bytes(*this, {expected_kind_, factors_in_single(scalar_)},
                                     scalar_.complex);
}

}  // namespace engine

Analysis::Analysis(const PatternView& pattern, const Options& options, Stream stream)
    : analyzed_(
          engine::analyze_for(engine::ScalarKind::of<double>(), pattern, {}, options, stream)) {}

template <ScalarType Scalar>
Analysis::Analysis(const SparseView<Scalar>& matrix, const Options& options, Stream stream)
    : analyzed_(engine::analyze_for(engine::ScalarKind::of<Scalar>(), matrix.pattern, matrix.values,
                                    options, stream)) {}

const Report& Analysis::report() const {
  if (!analyzed_) throw InputError("this analysis was moved from");
  return analyzed_->report();
}

std::vector<FrontSizes> Analysis::fronts() const {
  std::vector<FrontSizes> fronts(report().tree.fronts);
  const FrontTree& tree = analyzed_->structure().tree;
  for (Index f = 0; f < tree.fronts(); ++f) {
    fronts[f] = {tree.parent[f], tree.pivots(f), tree.border_rows(f)};
  }
  return fronts;
}

#define SUNDER_INSTANTIATE(Scalar) \
  template Analysis::Analysis(const SparseView<Scalar>&, const Options&, Stream);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
