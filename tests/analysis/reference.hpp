/// Checks of a structure against the pattern that it came from, by the plainest algorithms.
#pragma once

#include <vector>

#include "analysis/patterns.hpp"

namespace sunder::test {

/// The rising rows below the diagonal in each column of L, by elimination on a dense array.
std::vector<std::vector<Index>> dense_fill(const Pattern& pattern, Triangle triangle,
                                           const Order& order);

/// The promises of `FrontTree` that need no matrix.
void expect_well_formed(const FrontTree& tree);

/// The borders and counts are exactly those of `dense_fill`.
void expect_exact_fill(const FrontTree& tree, const Pattern& pattern, Triangle triangle);

/// Each entry that is read arrives once, at its own place, and nothing else does.
void expect_entries_mapped(const Structure& structure, const Pattern& pattern, Triangle triangle);

void expect_same(const Structure& one, const Structure& other);

bool is_permutation(const Order& order, Index n);

Index height(const FrontTree& tree);

}  // namespace sunder::test
