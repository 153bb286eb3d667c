/// The structure after matching: where the caller's entries go, and that pairs stay together.
#include <gtest/gtest.h>

#include "scale/pairs.hpp"
#include "scale/triplets.hpp"
#include "support/structure.hpp"

namespace sunder::test {
namespace {

using engine::PivotedRequest;
using engine::PivotedStructure;

PivotedStructure analyzed(const Triplets& matrix, const PivotedRequest& request,
                          const Options& options = {}, Device::Type device = Device::Type::cpu) {
  return engine::find_pivoted_structure(matrix.view(), matrix.values.data(), request, options,
                                        device, nullptr);
}

/// The value of a source if it is on the wanted side of the diagonal, and 0 otherwise.
double value_of(const EntryMap& map, const Triplets& matrix, Source source, bool above) {
  if (source >= 0) return (source % 2 == 1) == above ? matrix.values.at(source / 2) : 0;
  double sum = 0;
  if (source == no_source) return sum;
  for (Offset k = map.repeat_start[-2 - source]; k < map.repeat_start[-1 - source]; ++k) {
    sum += value_of(map, matrix, map.repeat_list[k], above);
  }
  return sum;
}

/// The matrix in pivot order, by rows, as the map assembles it with 1000 added to the diagonal of
/// the caller's.
std::vector<double> assembled(const PivotedStructure& found, const Triplets& matrix) {
  const FrontTree& tree = found.ordered.structure.tree;
  const EntryMap& map = found.ordered.structure.entries;
  std::vector<double> shifts(2 * map.positions.size());
  for (const Offset place : found.diagonal_places) {
    if (place != none) shifts.at(place) += 1000;
  }
  std::vector<double> dense(Offset{matrix.n} * matrix.n);
  for (Index front = 0; front < tree.fronts(); ++front) {
    for (Index j = tree.first_pivot[front]; j < tree.first_pivot[front + 1]; ++j) {
      for (Offset e = map.column_start[j]; e < map.column_start[j + 1]; ++e) {
        const Index past = map.positions[e] - tree.pivots(front);
        const Index i = past < 0 ? tree.first_pivot[front + 1] + past : tree.border(front)[past];
        for (const bool above : {false, true}) {
          dense[above ? j * matrix.n + i : i * matrix.n + j] +=
              value_of(map, matrix, map.sources[e], above) +
              value_of(map, matrix, map.mirrors[e], above) + shifts[2 * e + (above ? 1 : 0)];
        }
      }
    }
  }
  return dense;
}

/// Sparse, with a full matching, few entries on the diagonal, and some duplicates.
Triplets scrambled(Random& random, Index n) {
  Triplets matrix = random_matrix(random, n, 3, 2);
  for (Index i = 0; i < n; ++i) matrix.add(i, (7 * i + 3) % n, random_value(random, 2));
  for (Index k = 0; k < 10; ++k) matrix.add(matrix.rows[k], matrix.columns[k], 0.25);
  return matrix;
}

TEST(PivotedStructure, MapsEachEntryAndTheShiftToItsPlaceInThePermutedMatrix) {
  Random random(1);
  for (const Format format : {Format::csr, Format::csc, Format::coo}) {
    for (const bool whole : {true, false}) {
      const Triplets matrix = scrambled(random, 60).as(format);
      const PivotedStructure found = analyzed(matrix, {Form::general, {}, whole});
      ASSERT_TRUE(found.matched);
      const Order& rows = found.ordered.structure.tree.order;
      const std::vector<double> dense = assembled(found, matrix);
      for (Index i = 0; i < matrix.n; ++i) {
        const bool shifted = found.diagonal_places[i] != none;
        ASSERT_TRUE(shifted || (!whole && matrix.at(rows[i], rows[i]) == 0));
        for (Index j = 0; j < matrix.n; ++j) {
          const double entry = matrix.at(rows[i], found.column_order[j]);
          const double shift = shifted && rows[i] == found.column_order[j] ? 1000 : 0;
          ASSERT_EQ(dense[i * matrix.n + j], entry + shift);
          const double scaled =
              std::ldexp(std::fabs(entry), found.row_exponents[i] + found.column_exponents[j]);
          ASSERT_LT(scaled, 2.02);
          ASSERT_TRUE(i != j || scaled > 0.49);
        }
      }
    }
  }
}

TEST(PivotedStructure, KeepsEachPairAdjacentInOneFront) {
  Random random(2);
  const Triplets matrix = saddle_point(random, 900, 400);
  const LevelMatrix levels = matrix.levels();
  const Pairs pairs = find_pairs(levels, maximum_product_matching(levels));
  const std::vector<Index>& mates = pairs.mates;
  ASSERT_LT(std::ranges::count(mates, none), 600);
  for (const Ordering ordering :
       {Ordering::automatic, Ordering::nd, Ordering::amd, Ordering::band}) {
    for (const Device::Type device : {Device::Type::cpu, Device::Type::cuda}) {
      const Triangle triangle = device == Device::Type::cpu ? Triangle::full : Triangle::upper;
      const PivotedStructure found = analyzed(matrix, {.form = Form::symmetric},
                                              {.triangle = triangle, .ordering = ordering}, device);
      EXPECT_TRUE(found.column_order.empty());
      EXPECT_EQ(found.row_exponents, found.column_exponents);
      const FrontTree& tree = found.ordered.structure.tree;
      const Buffer<Index> place = inverse(tree.order);
      for (Index row = 900; row < matrix.n; ++row) {
        if (pairs.follows[row] != none) continue;
        ASSERT_NE(mates[row], none);
        ASSERT_EQ(std::abs(place[row] - place[mates[row]]), 1);
        ASSERT_FALSE(
            std::ranges::binary_search(tree.first_pivot, std::max(place[row], place[mates[row]])));
      }
    }
  }
}

TEST(PivotedStructure, PutsAWeakRowAfterTheShortRowThatFillsItsDiagonal) {
  // A flow on the edges of a grid, which is conserved at each node.
  constexpr Index side = 20, nodes = side * side;
  Triplets matrix{nodes};
  for (Index node = 0; node < nodes; ++node) {
    for (const Index step : {1, side}) {
      const Index edge = matrix.n++;
      matrix.add(edge, edge, 1);
      matrix.add_both(edge, node, 1);
      if (node + step < nodes) matrix.add_both(edge, node + step, -1);
    }
  }
  const LevelMatrix levels = matrix.levels();
  const Pairs pairs = find_pairs(levels, maximum_product_matching(levels));
  ASSERT_GT(nodes - std::count(pairs.follows.begin(), pairs.follows.begin() + nodes, none), 390);
  for (const Ordering ordering : {Ordering::nd, Ordering::band, Ordering::amd}) {
    const PivotedStructure found =
        analyzed(matrix, {.form = Form::symmetric}, {.ordering = ordering});
    const Buffer<Index> place = inverse(found.ordered.structure.tree.order);
    for (Index node = 0; node < nodes; ++node) {
      ASSERT_TRUE(pairs.follows[node] == none || place[pairs.follows[node]] < place[node]);
    }
  }
  const auto entries = [&](bool matching) {
    return analyzed(matrix, {Form::symmetric, matching}, {.ordering = Ordering::amd})
        .ordered.structure.tree.factor_entries;
  };
  EXPECT_LT(entries(true), 1.1 * entries(false));
}

TEST(PivotedStructure, MapsEveryEntryOfAPairedMatrix) {
  Random random(3);
  const Triplets matrix = saddle_point(random, 70, 30);
  const PivotedStructure found = analyzed(matrix, {.form = Form::symmetric});
  const Order& rows = found.ordered.structure.tree.order;
  const std::vector<double> dense = assembled(found, matrix);
  for (Index i = 0; i < matrix.n; ++i) {
    for (Index j = 0; j < matrix.n; ++j) {
      ASSERT_EQ(dense[i * matrix.n + j], matrix.at(rows[i], rows[j]));
    }
  }
}

TEST(PivotedStructure, ScalesButKeepsAnOrderingThatTheCallerFixed) {
  Random random(4);
  const Triplets matrix = saddle_point(random, 70, 30);
  const Options options{.ordering = Ordering::natural};
  const PivotedStructure found = analyzed(matrix, {.form = Form::symmetric}, options);
  const Structure plain =
      engine::find_structure(matrix.view(), options, Device::Type::cpu, nullptr).structure;
  EXPECT_EQ(found.ordered.structure.tree.order, plain.tree.order);
  EXPECT_EQ(found.ordered.structure.shown, plain.shown);
  EXPECT_EQ(std::ssize(found.row_exponents), matrix.n);
}

TEST(PivotedStructure, MatchesOnlyAWeakDiagonalUnlessToldOtherwise) {
  Random random(5);
  const Triplets strong = saddle_point(random, 50, 0);
  Triplets cancelled = strong;
  cancelled.add(7, 7, -4);
  for (const Form form : {Form::symmetric, Form::general}) {
    for (const std::optional<bool> wanted : {std::optional<bool>(), {true}, {false}}) {
      for (const bool weak : {false, true}) {
        const Triplets& matrix = weak ? cancelled : strong;
        const PivotedStructure found = analyzed(matrix, {form, wanted});
        EXPECT_EQ(found.matched, wanted.value_or(weak));
        EXPECT_EQ(found.row_exponents.empty(), !found.matched);
      }
    }
  }
}

TEST(PivotedStructure, MatchesAPatternWithoutValuesButDoesNotScaleIt) {
  const Triplets shift{3, {0, 1, 2}, {1, 2, 0}, {1, 1, 1}};
  const PivotedStructure found =
      engine::find_pivoted_structure(shift.view(), {}, {}, {}, Device::Type::cpu, nullptr);
  for (Index k = 0; k < 3; ++k) {
    EXPECT_EQ(found.column_order[k], (found.ordered.structure.tree.order[k] + 1) % 3);
  }
  EXPECT_TRUE(found.row_exponents.empty());
}

TEST(PivotedStructure, TakesAnEmptyMatrixAndOneWithoutEntries) {
  for (const Form form : {Form::symmetric, Form::general}) {
    EXPECT_FALSE(analyzed(Triplets{0}, {form, true}).matched);
    const PivotedStructure found = analyzed(Triplets{40}, {.form = form});
    EXPECT_EQ(found.ordered.structure.tree.size(), 40);
    EXPECT_EQ(found.row_exponents, std::vector<int>(40, 0));
  }
}

TEST(PivotedStructure, DoesNotDependOnTheThreadCount) {
  Random random(6);
  const Triplets matrix = saddle_point(random, 9000, 3000);
  for (const Form form : {Form::symmetric, Form::general}) {
    const PivotedStructure one = analyzed(matrix, {.form = form}, {.threads = 1});
    const PivotedStructure all = analyzed(matrix, {.form = form});
    EXPECT_EQ(one.ordered.structure.tree.order, all.ordered.structure.tree.order);
    EXPECT_EQ(one.column_order, all.column_order);
    EXPECT_EQ(one.row_exponents, all.row_exponents);
  }
}

}  // namespace
}  // namespace sunder::test
