/// The structure for a factorization that pivots: matching first, where the diagonal is weak, and
/// then ordering, fronts and maps as for any other.
#pragma once

#include <complex>
#include <optional>
#include <variant>
#include <vector>

#include "dense/pivot_rules.hpp"
#include "engine/structure.hpp"

namespace sunder::engine {

/// The caller's values in host memory, duplicates still to be summed. Without values every stored
/// entry counts as 1. A value that is not finite counts as 0, and is left for the factor to refuse.
using HostValues = std::variant<std::monostate, const float*, const double*,
                                const std::complex<float>*, const std::complex<double>*>;

struct PivotedRequest {
  /// `Form::general` needs `Triangle::full`.
  Form form = Form::general;
  /// Unset, it matches only if the diagonal is weak.
  std::optional<bool> matching = {};
  /// Gives every Aᵢᵢ an entry even if the caller stores none, as a shift needs. Once the columns
  /// are permuted those entries lie far from the diagonal, and can make the factor 25 times larger.
  /// So leave it off, and analyze again when a shift meets a `none` in `diagonal_places`.
  bool whole_diagonal = true;
};

/// Pivot k is at the caller's row `tree.order[k]` and column `column_order[k]`.
///
/// The structure is the one that `order_pattern` defines for B, where column `tree.order[k]` of B
/// is the caller's column `column_order[k]`. So for the general form, of the `sources` and
/// `mirrors` of an entry off the diagonal, the one that is marked as conjugated is above the
/// diagonal in pivot order and the other is below. Both index the caller's values.
struct PivotedStructure {
  OrderedStructure ordered;
  bool matched = false;
  /// Empty if it equals `tree.order`, as it does for the symmetric forms.
  std::vector<Index> column_order;
  /// For each pivot k, where the caller's Aᵢᵢ is, i = `tree.order[k]`: at `2·e` if it is entry e of
  /// the map, on or below the diagonal, at `2·e + 1` if it is above, and `none` if there is no such
  /// entry. Empty with `column_order`: then it is the first entry of column k.
  std::vector<Offset> diagonal_places;
  /// For each pivot, the power of two that multiplies its row and its column. Matched entries
  /// become about 1/2 to 2, and no other is larger. Equal for the symmetric forms. Empty without
  /// matching, without values, and if a power would be beyond the range of the scalar type.
  std::vector<int> row_exponents;
  std::vector<int> column_exponents;
};

}  // namespace sunder::engine
