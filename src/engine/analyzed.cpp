/// What an analysis makes when a factor first asks for it, and what it knows of its factors.
#include "engine/analyzed.hpp"

#include "base/message.hpp"
#include "engine/kind.hpp"
#include "engine/matrix_map.hpp"
#include "engine/structure_steps.hpp"
#include "sunder/errors.hpp"

namespace sunder::engine {
namespace {

/// The same structure for values that are its own lower triangle.
std::shared_ptr<const Structure> with_mapped_values(const Structure& structure) {
  auto mapped = std::make_shared<Structure>();
  mapped->tree = structure.tree;
  mapped->shown = structure.shown;
  mapped->stored_entries = std::ssize(structure.entries.positions);
  EntryMap& map = mapped->entries;
  map.column_start = structure.entries.column_start;
  map.positions = structure.entries.positions;
  map.matrix_entries = structure.entries.matrix_entries;
  map.sources.resize(map.positions.size());
  for (Offset entry = 0; entry < mapped->stored_entries; ++entry) map.sources[entry] = 2 * entry;
  return mapped;
}

template <class GpuPlan>
Need need_of(const GpuPlan& plan, bool spills) {
  return {gpu::peak_bytes(plan), spills ? gpu::least_bytes(plan) : gpu::peak_bytes(plan)};
}

}  // namespace

DevicePlan Analyzed::make_plan(const std::shared_ptr<const Structure>& structure, int scalar_bytes,
                               int card) const {
  DevicePlan made;
  if (on_gpu()) {
    made.cuda = with_threads(
        [&] { return gpu::make_plan(structure, scalar_bytes, card, options_.allocator); });
    made.need = need_of(*made.cuda, allowance(0).spills);
  } else {
    made.cpu = cpu::make_plan(structure, scalar_bytes, options_.threads);
    made.need.least = made.need.peak = cpu::peak_bytes(*made.cpu);
  }
  return made;
}

PivotedPlan Analyzed::make_pivoted_plan(const std::shared_ptr<const Structure>& structure,
                                        int scalar_bytes, bool two_sided, int card) const {
  PivotedPlan made;
  if (on_gpu()) {
    made.cuda = with_threads([&] {
      return gpu::make_pivoted_plan(structure, scalar_bytes, two_sided, card, options_.allocator);
    });
    made.need = need_of(*made.cuda, allowance(0).spills);
  } else {
    made.cpu = cpu::make_pivoted_plan(structure, scalar_bytes, two_sided, options_.threads);
    made.need.least = made.need.peak = cpu::peak_bytes(*made.cpu);
  }
  return made;
}

DevicePlan Analyzed::plan(int scalar_bytes) const {
  if (size() == 0) return {};
  const std::scoped_lock lock(mutex_);
  DevicePlan& kept = plans_.at(scalar_bytes / 8);
  if (!kept.cpu && !kept.cuda) kept = make_plan(structure_, scalar_bytes, device_.index);
  return kept;
}

DevicePlan Analyzed::mapped_plan(int scalar_bytes) const {
  const std::scoped_lock lock(mutex_);
  DevicePlan& kept = mapped_plans_.at(scalar_bytes / 8);
  if (!kept.cpu && !kept.cuda)
    kept = make_plan(with_mapped_values(*structure_), scalar_bytes, device_.index);
  return kept;
}

PivotedPlan Analyzed::pivoted_plan(int scalar_bytes, bool two_sided) const {
  const std::scoped_lock lock(mutex_);
  PivotedPlan& kept = pivoted_plans_.at(two_sided ? 1 : 0).at(scalar_bytes / 8);
  if (!kept.cpu && !kept.cuda)
    kept = make_pivoted_plan(structure_, scalar_bytes, two_sided, device_.index);
  return kept;
}

const MatrixMap& Analyzed::matrix_map(Stream stream) const {
  const std::scoped_lock lock(mutex_);
  if (!matrix_map_) {
    matrix_map_ = with_threads([&] {
      return std::make_shared<MatrixMap>(*structure_, matching_, options_.pivot_signs,
                                         Work{algebra_.get(), false, stream});
    });
  }
  return *matrix_map_;
}

std::shared_ptr<const Analyzed> Analyzed::unmatched() const {
  const std::scoped_lock lock(mutex_);
  if (!unmatched_) {
    const Options options = unmatched_options();
    const AskedOrdering asked = ordering_asked_for({.rows = size(), .base = base()}, options);
    unmatched_ = reordered(coordinates(), origin_, options, asked, std::nullopt, {});
  }
  return unmatched_;
}

Options Analyzed::unmatched_options() const {
  Options options = options_;
  options.device = device_;
  return options;
}

void Analyzed::keep_unmatched(std::shared_ptr<const Analyzed> unmatched) const {
  const std::scoped_lock lock(mutex_);
  unmatched_ = std::move(unmatched);
}

std::shared_ptr<const Analyzed> Analyzed::in_same_order(const Coordinates& pattern,
                                                        Stream stream) const {
  AskedOrdering asked{Ordering::given, Order(size())};
  for (Index k = 0; k < size(); ++k) asked.fixed[structure_->shown[k]] = structure_->tree.order[k];
  Origin origin = origin_;
  origin.expected_kind = Kind::spd;
  Options options = options_;
  options.device = device_;
  return reordered(pattern, origin, options, asked, ordering_, stream);
}

std::shared_ptr<const Analyzed> Analyzed::reordered(const Coordinates& pattern,
                                                    const Origin& origin, const Options& options,
                                                    const AskedOrdering& asked,
                                                    std::optional<Ordering> named,
                                                    Stream stream) const {
  const auto find = [&](const SortedPattern& sorted) {
    PivotedStructure found;
    found.ordered = order_pattern(pattern.view(), sorted, {}, asked, options, device_.type, {});
    if (named) found.ordered.ordering = *named;
    return found;
  };
  return std::make_shared<Analyzed>(pattern, origin, options, find, stream);
}

Coordinates Analyzed::coordinates() const {
  return with_threads(
      [&] { return coordinates_of(*structure_, column_order(), options_.triangle, unread_); });
}

std::span<const Index> Analyzed::pivot_of_row() const {
  const std::scoped_lock lock(mutex_);
  if (pivot_of_row_.empty())
    pivot_of_row_ = with_threads([&] { return inverse(structure_->tree.order); });
  return pivot_of_row_;
}

void Analyzed::describe(Kind kind, Report& report) const {
  const FrontTree& tree = structure_->tree;
  const bool two_sided = kind == Kind::general;
  report.kind = name_of(kind);
  report.nnz = two_sided ? general_entries_ : structure_->entries.matrix_entries;
  report.factor_entries = two_sided ? 2 * tree.factor_entries - size() : tree.factor_entries;
  report.flops = two_sided ? 2 * tree.flops : tree.flops;
  report.ordering = report_.ordering;
  report.tree = report_.tree;
}

bool Analyzed::factors_in_single(ScalarKind scalar) const {
  return options_.precision == Precision::input ? scalar.single()
                                                : options_.precision != Precision::double_;
}

bool Analyzed::fuses(ScalarKind scalar) const {
  const bool may_be_cholesky = options_.kind == Kind::spd ||
                               (options_.kind == Kind::automatic && options_.static_pivot == 0);
  return may_be_cholesky && !spread_ && options_.refine != Switch::on &&
         factors_in_single(scalar) == scalar.single();
}

Allowance Analyzed::allowance(Offset held) const {
  return {options_.memory_limit == 0 ? 0 : options_.memory_limit - held,
          on_gpu() && device_.others.empty() && ranks() == nullptr && options_.check == Check::now};
}

void Analyzed::require_room(Need need) const {
  if (options_.memory_limit == 0 || need.least <= options_.memory_limit) return;
  throw MemoryError(message("the factor needs at least ", need.least, " bytes on ", report_.device,
                            ", but memory_limit is ", options_.memory_limit, " bytes"));
}

void Analyzed::check_columns(const DenseShape& input, const DenseShape& output) const {
  check_input_and_output(input, output, size());
  if (size() == 0 || input.columns == 0) return;
  check_memory(input, "the input");
  check_memory(output, "the output");
}

void Analyzed::check_block(const DenseShape& block, Offset rows, Offset columns,
                           std::string_view name) const {
  engine::check_block(block, rows, columns, name);
  if (rows > 0 && columns > 0) check_memory(block, name);
}

void Analyzed::check_memory(const DenseShape& array, std::string_view name) const {
  if (array.memory == Memory::host) return;
  const int holder = gpu::device_holding(array.data, name);
  if (!on_gpu()) return;
  if (holder != device_.index) {
    throw InputError(message(name, " is on cuda:", holder, ", but the factor on ", report_.device));
  }
  // Kernels load a complex number whole, which needs twice the alignment of `std::complex`.
  if (reinterpret_cast<std::uintptr_t>(array.data) % array.element_bytes != 0) {
    throw InputError(
        message(name, " is not aligned to the ", array.element_bytes, " bytes of its elements"));
  }
}

}  // namespace sunder::engine
