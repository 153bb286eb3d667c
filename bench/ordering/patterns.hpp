/// The patterns that orderings are timed on, and the peer that they are compared with.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sunder/views.hpp"

namespace bench {

/// Compressed rows.
struct Pattern {
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> indices;

  [[nodiscard]] int n() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] sunder::PatternView view() const {
    return {sunder::Format::csr, n(), n(), std::ssize(indices), starts.data(), indices.data()};
  }
};

using Edges = std::vector<std::pair<int, int>>;

/// Each edge from both of its ends, once, with sorted rows and no diagonal.
Pattern symmetric_pattern(int n, const Edges& edges);

struct Shape {
  std::string name;
  /// The numbers of rows and entries together grow in proportion to `size`.
  std::function<Pattern(int size)> build;
};

/// Shapes on which a careless ordering takes quadratic time or recurses too deep.
std::vector<Shape> hard_shapes();

/// `METIS_NodeND` with its defaults, on a symmetric pattern without a diagonal. Empty in a build
/// without METIS.
std::optional<std::vector<std::int64_t>> metis_order(const Pattern& pattern);

}  // namespace bench
