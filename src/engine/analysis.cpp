#include "sunder/analysis.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/scalar.hpp"
#include "engine/analyzed.hpp"
#include "engine/arguments.hpp"
#include "engine/call.hpp"
#include "engine/staging.hpp"
#include "engine/structure.hpp"
#include "sparse/validate.hpp"

namespace sunder {
namespace engine {
namespace {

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
  void fetch(Indices& indices, Offset length, std::vector<std::byte>& copy, const char* name,
             Stream stream) {
    if (length == 0 || indices.data == nullptr) return;
    device_ = gpu::device_holding(indices.data, name);
    download(copy, static_cast<const std::byte*>(indices.data), length * (indices.bits / 8),
             stream);
    indices.data = copy.data();
  }

  PatternView view_;
  std::vector<std::byte> rows_;
  std::vector<std::byte> columns_;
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

std::shared_ptr<const Analyzed> analyze_for(ScalarKind scalar, const PatternView& pattern,
                                            const Options& options, Stream stream) {
  return reporting_memory(
      "the analysis", [&] { return std::make_shared<Analyzed>(pattern, options, scalar, stream); });
}

}  // namespace

Analyzed::Analyzed(const PatternView& pattern, const Options& options, ScalarKind scalar,
                   Stream stream)
    : options_(options), stored_entries_(pattern.entries), base_(pattern.base) {
  const Stopwatch watch;
  check_options(options);
  if (scalar.complex) check_complex_options(options);
  check_shape(pattern);

  const HostPattern host(pattern, stream);
  device_ = wanted_device(options.device, host.device());
  OrderedStructure found =
      find_structure(host.view(), options, device_.type, [] { return gpu::device_count() > 0; });
  if (device_.type == Device::Type::automatic) {
    device_ =
        found.device == Device::Type::cuda ? Device::cuda(gpu::resolve_device(-1)) : Device::cpu();
  }
  structure_ = std::make_shared<const Structure>(std::move(found.structure));

  report_.n = size();
  report_.nnz = structure_->entries.matrix_entries;
  report_.kind = "spd";
  report_.device = to_string(device_);
  report_.precision = scalar.precision();
  report_.ordering = name_of(found.ordering);
  report_.factor_entries = structure_->tree.factor_entries;
  report_.flops = structure_->tree.flops;
  report_.tree = describe(structure_->tree);
  report_.peak_bytes = plan(scalar.bytes).peak_bytes;
  report_.seconds.analyze = watch.seconds();
}

DevicePlan Analyzed::plan(int scalar_bytes) const {
  if (size() == 0) return {};
  const std::scoped_lock lock(plans_mutex_);
  DevicePlan& kept = plans_.at(scalar_bytes / 8);
  if (kept.cpu || kept.cuda) return kept;
  if (on_gpu()) {
    kept.cuda = gpu::make_plan(structure_, scalar_bytes, device_.index, options_.allocator);
    kept.peak_bytes = gpu::peak_bytes(*kept.cuda);
  } else {
    kept.cpu = cpu::make_plan(structure_, scalar_bytes, options_.threads);
    kept.peak_bytes = cpu::peak_bytes(*kept.cpu);
  }
  return kept;
}

}  // namespace engine

Analysis::Analysis(const PatternView& pattern, const Options& options, Stream stream)
    : analyzed_(engine::analyze_for(engine::ScalarKind::of<double>(), pattern, options, stream)) {}

template <ScalarType Scalar>
Analysis::Analysis(const SparseView<Scalar>& matrix, const Options& options, Stream stream)
    : analyzed_(
          engine::analyze_for(engine::ScalarKind::of<Scalar>(), matrix.pattern, options, stream)) {}

const Report& Analysis::report() const {
  if (!analyzed_) throw InputError("this analysis was moved from");
  return analyzed_->report();
}

#define SUNDER_INSTANTIATE(Scalar) \
  template Analysis::Analysis(const SparseView<Scalar>&, const Options&, Stream);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
