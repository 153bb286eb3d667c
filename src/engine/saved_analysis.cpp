#include "engine/saved_analysis.hpp"

#include <algorithm>
#include <climits>

#include "engine/host_matrix.hpp"
#include "engine/structure_pivoted_columns.hpp"
#include "sparse/symmetrize.hpp"
#include "symbolic/build_tree.hpp"
#include "symbolic/check_tree.hpp"

namespace sunder::engine {
namespace {

Options read_options(io::RecordReader& file) {
  const auto optional = [&] {
    const double value = file.real();
    return value == -1 ? std::nullopt : std::optional(value);
  };
  Options options;
  options.kind = read_enum(file, Kind::general, "kind");
  options.triangle = read_enum(file, Triangle::upper, "triangle");
  options.ordering = read_enum(file, Ordering::given, "ordering");
  options.precision = read_enum(file, Precision::mixed, "precision");
  options.equilibrate = read_enum(file, Switch::off, "equilibrate");
  options.matching = read_enum(file, Switch::off, "matching");
  options.refine = read_enum(file, Switch::off, "refine");
  options.check = read_enum(file, Check::deferred, "check");
  options.reuse = read_enum(file, Reuse::once, "reuse");
  options.allow_singular = read_enum(file, true, "allow_singular");
  options.max_refinement_steps = static_cast<int>(file.integer(0, INT_MAX, "max_refinement_steps"));
  options.right_hand_sides = file.integer(0, INT64_MAX, "right_hand_sides");
  options.pivot_threshold = file.real();
  options.static_pivot = file.real();
  options.tolerance = optional();
  options.zero_pivot_tolerance = optional();
  options.permutation = file.array<std::int64_t>();
  options.pivot_signs = file.array<std::int8_t>();
  return options;
}

bool lie_below(const std::vector<Index>& indices, Index n) {
  return std::ranges::all_of(indices, [&](Index i) { return i >= 0 && i < n; });
}

Coordinates read_pattern(io::RecordReader& file, Format format) {
  Coordinates pattern;
  pattern.size = static_cast<Index>(
      file.integer(0, std::min<Offset>(max_rows, file.bytes_left() / 8), "the number of rows"));
  pattern.rows = file.array<Index>();
  pattern.columns = file.array<Index>();
  pattern.stored = file.integer(0, std::ssize(pattern.rows), "the number of entries");
  const std::vector<Index>& lines = format == Format::csr ? pattern.rows : pattern.columns;
  file.require(
      pattern.rows.size() == pattern.columns.size() && lie_below(pattern.rows, pattern.size) &&
          lie_below(pattern.columns, pattern.size) &&
          (format == Format::coo || std::is_sorted(lines.begin(), lines.begin() + pattern.stored)),
      "the pattern");
  return pattern;
}

std::vector<Index> read_permutation(io::RecordReader& file, Index n, bool may_be_empty = false) {
  std::vector<Index> order = file.array<Index>();
  if (order.empty() && may_be_empty) return order;
  file.require(std::ssize(order) == n && lie_below(order, n), "a permutation");
  std::vector<bool> seen(n);
  for (const Index i : order) seen[i] = true;
  file.require(std::ranges::find(seen, false) == seen.end(), "a permutation");
  return order;
}

/// Gives a tree the maps of the matrix, if the two fit.
void map_into(PivotedStructure& found, const Coordinates& pattern, const SortedPattern& sorted,
              Triangle triangle, const io::RecordReader& file) {
  Structure& structure = found.ordered.structure;
  std::optional<PermutedColumns> permuted;
  if (!found.column_order.empty()) {
    std::vector<Index> columns(pattern.size);
    for (Index k = 0; k < pattern.size; ++k)
      columns[structure.tree.order[k]] = found.column_order[k];
    permuted.emplace(sorted, columns, std::ssize(pattern.rows), false);
  }
  const SortedPattern& entries = permuted ? permuted->pattern() : sorted;
  const Graph graph = symmetrized(entries, triangle);
  file.require(holds_factor(structure.tree, graph), "the tree of fronts");
  file.require(
      std::ranges::all_of(sorted.repeat_list, [&](Offset k) { return k < pattern.stored; }),
      "the entries that updates added");
  link_fronts(structure.tree);
  structure.entries = map_entries(entries, triangle, graph, structure.tree);
  if (permuted) found.diagonal_places = permuted->diagonal_places(structure);
}

std::shared_ptr<const Analyzed> read_fronts(io::RecordReader& file, const Coordinates& pattern,
                                            Analyzed::Origin origin, const Options& options,
                                            bool unmatched, Stream stream) {
  const Index n = pattern.size;
  origin.expected_kind = read_enum(file, Kind::general, "the expected kind");
  PivotedStructure found;
  found.ordered.ordering = read_enum(file, Ordering::given, "the ordering");
  Structure& structure = found.ordered.structure;
  FrontTree& tree = structure.tree;
  tree.factor_entries = file.integer(n, Offset{n} * (n + 1) / 2, "the number of entries");
  tree.flops = file.real();
  tree.order = read_permutation(file, n);
  found.column_order = read_permutation(file, n, true);
  structure.shown = read_permutation(file, n);
  found.row_exponents = read_exponents(file, n);
  found.column_exponents = read_exponents(file, n);
  tree.first_pivot = file.array<Index>();
  tree.parent = file.array<Index>();
  tree.border_start = file.array<Offset>();
  tree.border_list = file.array<Index>();
  const bool general = origin.expected_kind == Kind::general && options.triangle == Triangle::full;
  // Only a Cholesky factor takes updates, and its columns are in place.
  const bool updated = pattern.stored < std::ssize(pattern.rows);
  file.require(origin.expected_kind != Kind::automatic &&
                   (options.kind == Kind::automatic || options.kind == origin.expected_kind) &&
                   (found.column_order.empty() || (general && !unmatched && !updated)) &&
                   found.row_exponents.size() == found.column_exponents.size(),
               "the matching");
  const auto complete = [&](const SortedPattern& sorted) {
    map_into(found, pattern, sorted, options.triangle, file);
    return std::move(found);
  };
  return std::make_shared<Analyzed>(pattern, origin, options, complete, stream);
}

}  // namespace

void write_options(io::RecordWriter& file, const Options& options) {
  write_enum(file, options.kind);
  write_enum(file, options.triangle);
  write_enum(file, options.ordering);
  write_enum(file, options.precision);
  write_enum(file, options.equilibrate);
  write_enum(file, options.matching);
  write_enum(file, options.refine);
  write_enum(file, options.check);
  write_enum(file, options.reuse);
  write_enum(file, options.allow_singular);
  file.integer(options.max_refinement_steps);
  file.integer(options.right_hand_sides);
  file.real(options.pivot_threshold);
  file.real(options.static_pivot);
  file.real(options.tolerance.value_or(-1));
  file.real(options.zero_pivot_tolerance.value_or(-1));
  file.array(options.permutation);
  file.array(options.pivot_signs);
}

void write_scalar(io::RecordWriter& file, ScalarKind scalar) {
  write_enum(file, scalar.complex);
  write_enum(file, scalar.single());
}

ScalarKind read_scalar(io::RecordReader& file) {
  const bool complex = read_enum(file, true, "the scalar type");
  return ScalarKind::of(complex, read_enum(file, true, "the scalar type"));
}

std::vector<int> read_exponents(io::RecordReader& file, Index count) {
  constexpr int limit = 1 << 20;
  std::vector<int> exponents = file.array<int>();
  file.require((exponents.empty() || std::ssize(exponents) == count) &&
                   std::ranges::all_of(exponents, [](int e) { return e > -limit && e < limit; }),
               "the scaling");
  return exponents;
}

void write_fronts(io::RecordWriter& file, const Analyzed& analyzed) {
  const FrontTree& tree = analyzed.structure().tree;
  write_enum(file, analyzed.expected_kind());
  write_enum(file, analyzed.ordering());
  file.integer(tree.factor_entries);
  file.real(tree.flops);
  file.array(tree.order);
  file.array(analyzed.matching().column_order);
  file.array(analyzed.structure().shown);
  file.array(analyzed.matching().row_exponents);
  file.array(analyzed.matching().column_exponents);
  file.array(tree.first_pivot);
  file.array(tree.parent);
  file.array(tree.border_start);
  file.array(tree.border_list);
}

void write_analysis(io::RecordWriter& file, const Analyzed& analyzed) {
  require_one_process(analyzed.options(), "save");
  write_enum(file, analyzed.on_gpu());
  write_scalar(file, analyzed.origin().scalar);
  write_enum(file, analyzed.origin().format);
  file.integer(analyzed.base());
  write_options(file, analyzed.options());
  const Coordinates pattern = analyzed.coordinates();
  file.integer(pattern.size);
  file.array(pattern.rows);
  file.array(pattern.columns);
  file.integer(pattern.stored);
  write_fronts(file, analyzed);
}

std::shared_ptr<const Analyzed> read_analysis(io::RecordReader& file, const LoadOptions& machine,
                                              Stream stream) {
  const bool from_gpu = read_enum(file, true, "the device");
  Analyzed::Origin origin;
  origin.scalar = read_scalar(file);
  origin.format = read_enum(file, Format::coo, "the pattern's format");
  origin.base = static_cast<int>(file.integer(0, 1, "the base"));
  Options options = read_options(file);
  options.device = machine.device;
  options.threads = machine.threads;
  options.memory_limit = machine.memory_limit;
  options.allocator = machine.allocator;
  check_options(options);
  if (options.device.type == Device::Type::automatic) {
    options.device = from_gpu && gpu::present() ? Device::cuda() : Device::cpu();
  }
  options.device = wanted_device(options.device, -1);
  const Coordinates pattern = read_pattern(file, origin.format);
  return read_fronts(file, pattern, origin, options, false, stream);
}

void read_unmatched(io::RecordReader& file, const Analyzed& analyzed, Stream stream) {
  analyzed.keep_unmatched(read_fronts(file, analyzed.coordinates(), analyzed.origin(),
                                      analyzed.unmatched_options(), true, stream));
}

}  // namespace sunder::engine
