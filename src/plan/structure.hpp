/// All that analysis knows of a pattern, whatever the back end and the scalar type.
#pragma once

#include <vector>

#include "symbolic/entry_map.hpp"
#include "symbolic/front_tree.hpp"

namespace sunder {

struct Structure {
  FrontTree tree;
  EntryMap entries;
  /// Building fronts renumbers the pivots without changing the entries of L. A caller who fixed
  /// the ordering still sees their own: pivot k is their pivot `shown[k]`. Otherwise `shown[k]` =
  /// k.
  std::vector<Index> shown;
  /// The length of the caller's array of values.
  Offset stored_entries = 0;
};

}  // namespace sunder
