#include "engine/structure_pivoted.hpp"

#include <algorithm>
#include <utility>

#include "engine/structure_pivoted_columns.hpp"
#include "engine/structure_steps.hpp"
#include "scale/exponents.hpp"
#include "scale/weak_diagonal.hpp"
#include "sparse/parallel.hpp"

namespace sunder::engine {
namespace {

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

bool is_single(HostValues values) {
  return std::holds_alternative<const float*>(values) ||
         std::holds_alternative<const std::complex<float>*>(values);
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
    matched.exponents = exponents_of(levels, matching.scaling, form != Form::general,
                                     exponent_limit(is_single(values)));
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

}  // namespace

PivotedStructure match_and_order(const PatternView& pattern, const SortedPattern& sorted,
                                 HostValues values, const PivotedRequest& request,
                                 const AskedOrdering& asked, const Options& options,
                                 Device::Type device, const GpuPresent& gpu_present) {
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
    structure.entries.drop_sources_from(pattern.entries);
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

}  // namespace sunder::engine
