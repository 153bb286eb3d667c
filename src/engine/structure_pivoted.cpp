#include "engine/structure_pivoted.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/message.hpp"
#include "engine/structure_pivoted_columns.hpp"
#include "engine/structure_pivoted_pairs.hpp"
#include "scale/exponents.hpp"
#include "scale/weak_diagonal.hpp"
#include "sparse/parallel.hpp"
#include "sparse/symmetrize.hpp"
#include "sparse/validate.hpp"
#include "sunder/errors.hpp"
#include "symbolic/build_tree.hpp"

namespace sunder::engine {
namespace {

// BEGIN steps
constexpr Offset threaded_size = 40'000;
constexpr Offset usual_right_hand_sides = 16;
constexpr double gpu_payback = 10;

int analysis_threads(const PatternView& pattern, const Options& options) {
  for (const auto& [option, value] :
       {std::pair<const char*, std::int64_t>("threads", options.threads),
        std::pair<const char*, std::int64_t>("right_hand_sides", options.right_hand_sides)}) {
    if (value < 0) throw InputError(message(option, " is ", value, "; it may not be negative"));
  }
  if (pattern.entries < threaded_size - pattern.rows) return 1;
  const int threads = tbb::this_task_arena::max_concurrency();
  return options.threads > 0 ? std::min(threads, options.threads) : threads;
}

struct AskedOrdering {
  Ordering ordering;
  Order fixed;
};

AskedOrdering ordering_asked_for(const PatternView& pattern, const Options& options) {
  const auto n = static_cast<Index>(pattern.rows);
  if (options.permutation.empty() && options.ordering != Ordering::given) {
    return {options.ordering, options.ordering == Ordering::natural ? natural_order(n) : Order()};
  }
  if (options.ordering != Ordering::automatic && options.ordering != Ordering::given) {
    throw InputError("both a permutation and another ordering are given; leave one of them out");
  }
  return {Ordering::given, checked_permutation(options.permutation, n, pattern.base)};
}

template <class Chooser>
std::pair<Candidate, Device::Type> choose_device(Chooser&& chooser, const Options& options,
                                                 Device::Type device, bool (*gpu_present)()) {
  const Offset columns =
      options.right_hand_sides > 0 ? options.right_hand_sides : usual_right_hand_sides;
  const CostModel gpu_model(gpu_hardware, columns);
  if (device == Device::Type::cuda) return {chooser.choose(gpu_model), device};

  Candidate on_cpu = chooser.choose(CostModel(cpu_hardware, columns));
  const double start_share =
      gpu_hardware.start_seconds / (options.reuse == Reuse::once ? 1 : gpu_payback);
  if (device == Device::Type::automatic && on_cpu.fronts.seconds > start_share) {
    Candidate on_gpu = chooser.choose(gpu_model);
    if (on_gpu.fronts.seconds + start_share < on_cpu.fronts.seconds && gpu_present()) {
      return {std::move(on_gpu), Device::Type::cuda};
    }
  }
  return {std::move(on_cpu), Device::Type::cpu};
}

OrderedStructure order_pattern(const PatternView& pattern, const SortedPattern& sorted,
                               const Pairs& pairs, const AskedOrdering& asked,
                               const Options& options, Device::Type device, bool (*gpu_present)()) {
  const Graph graph = symmetrized(sorted, options.triangle);
  const auto [chosen, chosen_device] =
      pairs.empty()
          ? choose_device(OrderingChooser(graph, asked.ordering, asked.fixed, options.reuse),
                          options, device, gpu_present)
          : choose_device(PairedChooser(graph, pairs, asked.ordering, options.reuse), options,
                          device, gpu_present);
  Structure structure;
  structure.tree = build_tree(graph, *chosen.elimination, chosen.fronts);
  structure.entries = map_entries(sorted, options.triangle, graph, structure.tree);
  structure.shown = natural_order(graph.size());
  if (!asked.fixed.empty()) {
    const Buffer<Index> place = inverse(asked.fixed);
    for (Index& pivot : structure.shown) pivot = place[structure.tree.order[pivot]];
  }
  structure.stored_entries = pattern.entries;
  return {std::move(structure), chosen.ordering, chosen_device};
}
// END steps

Buffer<double> magnitudes(const SortedPattern& sorted, std::monostate /*values*/) {
  return Buffer<double>(sorted.entries(), 1);
}

template <class Scalar>
Buffer<double> magnitudes(const SortedPattern& sorted, const Scalar* values) {
  Buffer<double> sizes(sorted.entries());
  for_each_index(sorted.entries(), sorted.entries(), [&](Offset place) {
    const Offset origin = sorted.origin(place);
    Scalar sum = origin >= 0 ? values[origin] : Scalar{};
    if (origin < 0) {
      for (Offset k = sorted.repeat_start[-2 - origin]; k < sorted.repeat_start[-1 - origin]; ++k) {
        sum += values[sorted.repeat_list[k]];
      }
    }
    sizes[place] = magnitude(sum);
  });
  return sizes;
}

/// The levels of the matrix if it is to be matched.
std::optional<LevelMatrix> levels_to_match(const SortedPattern& sorted, HostValues values,
                                           const PivotedRequest& request, Triangle triangle) {
  if (sorted.size() == 0 || !request.matching.value_or(true)) return std::nullopt;
  const bool general = request.form == Form::general;
  const Reading mirrored = triangle == Triangle::upper ? Reading::upper : Reading::lower;
  LevelMatrix levels =
      levels_of(sorted, std::visit([&](auto data) { return magnitudes(sorted, data); }, values),
                general ? Reading::whole : mirrored);
  if (request.matching.has_value() ||
      (general ? has_weak_diagonal(levels) : has_weak_symmetric_diagonal(levels))) {
    return levels;
  }
  return std::nullopt;
}

/// The largest exponent whose power of two, and its reciprocal, the scalar type holds.
int exponent_limit(HostValues values) {
  const bool single = std::holds_alternative<const float*>(values) ||
                      std::holds_alternative<const std::complex<float>*>(values);
  return single ? 1 - std::numeric_limits<float>::min_exponent
                : 1 - std::numeric_limits<double>::min_exponent;
}

/// What the later steps need of a matching, in the caller's numbering.
struct Matched {
  /// Each is empty if it would change nothing.
  std::vector<Index> columns;
  Pairs pairs;
  Exponents exponents;
};

Matched match(const LevelMatrix& levels, HostValues values, Form form, bool may_pair) {
  RowMatching matching = maximum_product_matching(levels);
  Matched matched;
  if (!std::holds_alternative<std::monostate>(values)) {
    matched.exponents =
        exponents_of(levels, matching.scaling, form != Form::general, exponent_limit(values));
  }
  if (form == Form::general) {
    if (!std::ranges::is_sorted(matching.columns)) matched.columns = std::move(matching.columns);
  } else if (may_pair) {
    matched.pairs = find_pairs(levels, matching);
  }
  return matched;
}

/// `values[order[k]]` for each k, or nothing if there are no values.
template <class T>
std::vector<T> in_order(const std::vector<T>& values, std::span<const Index> order) {
  std::vector<T> ordered(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) ordered[k] = values[order[k]];
  return ordered;
}

PivotedStructure analyze(const PatternView& pattern, HostValues values,
                         const PivotedRequest& request, const Options& options, Device::Type device,
                         bool (*gpu_present)()) {
  check_indices(pattern);
  const AskedOrdering asked = ordering_asked_for(pattern, options);
  const SortedPattern sorted = sort_pattern(pattern);

  PivotedStructure found;
  Matched matched;
  if (const auto levels = levels_to_match(sorted, values, request, options.triangle)) {
    found.matched = true;
    matched = match(*levels, values, request.form, asked.fixed.empty());
  }

  Structure& structure = found.ordered.structure;
  if (matched.columns.empty()) {
    found.ordered =
        order_pattern(pattern, sorted, matched.pairs, asked, options, device, gpu_present);
  } else {
    const PermutedColumns permuted(sorted, matched.columns, pattern.entries,
                                   request.whole_diagonal);
    found.ordered =
        order_pattern(pattern, permuted.pattern(), {}, asked, options, device, gpu_present);
    permuted.clear_gained(structure.entries);
    found.diagonal_places = permuted.diagonal_places(structure);
  }
  if (request.form == Form::general) structure.entries.matrix_entries = sorted.entries();

  const std::vector<Index>& rows = structure.tree.order;
  found.column_order = in_order(matched.columns, rows);
  found.row_exponents = in_order(matched.exponents.rows, rows);
  found.column_exponents =
      in_order(matched.exponents.columns, matched.columns.empty() ? rows : found.column_order);
  return found;
}

}  // namespace

bool would_match(const PatternView& pattern, HostValues values, const PivotedRequest& request,
                 const Options& options) {
  if (request.matching.has_value()) return *request.matching && pattern.rows > 0;
  return tbb::task_arena(analysis_threads(pattern, options)).execute([&] {
    check_indices(pattern);
    return levels_to_match(sort_pattern(pattern), values, request, options.triangle).has_value();
  });
}

PivotedStructure find_pivoted_structure(const PatternView& pattern, HostValues values,
                                        const PivotedRequest& request, const Options& options,
                                        Device::Type device, bool (*gpu_present)()) {
  return tbb::task_arena(analysis_threads(pattern, options)).execute([&] {
    return analyze(pattern, values, request, options, device, gpu_present);
  });
}

}  // namespace sunder::engine
