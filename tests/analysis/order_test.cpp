#include <gtest/gtest.h>

#include "analysis/patterns.hpp"
#include "analysis/reference.hpp"
#include "order/band.hpp"
#include "order/dissection.hpp"
#include "order/minimum_degree.hpp"
#include "symbolic/elimination.hpp"

namespace sunder::test {
namespace {

/// Exact minimum degree, on the filled graph itself.
Order exact_minimum_degree(const Graph& graph) {
  const Index n = graph.size();
  std::vector<std::vector<Index>> linked(n);
  for (Index v = 0; v < n; ++v)
    linked[v].assign(graph.neighbours(v).begin(), graph.neighbours(v).end());
  Order left = natural_order(n);
  Order order;
  while (!left.empty()) {
    const Index pivot =
        *std::ranges::min_element(left, {}, [&](Index v) { return linked[v].size(); });
    std::erase(left, pivot);
    order.push_back(pivot);
    for (const Index v : linked[pivot]) {
      std::vector<Index> both;
      std::ranges::set_union(linked[v], linked[pivot], std::back_inserter(both));
      std::erase_if(both, [&](Index other) { return other == v || other == pivot; });
      linked[v] = std::move(both);
    }
  }
  return order;
}

TEST(MinimumDegree, FillsNothingInATree) {
  Random random(1);
  const Graph tree = graph_of(shuffled(power_law(5000, 1, random), random));
  EXPECT_EQ(eliminate(tree, minimum_degree(tree)).factor_entries, 2 * 5000 - 1);
}

TEST(MinimumDegree, FillsAboutAsMuchAsExactDegrees) {
  Random random(2);
  for (const Pattern& pattern : {grid(40, 40), grid(11, 11, 11), grid(7, 7, 7, 3),
                                 power_law(1500, 3, random), scattered(1200, 2500, random)}) {
    const Graph graph = graph_of(shuffled(pattern, random));
    const Order order = minimum_degree(graph);
    ASSERT_TRUE(is_permutation(order, graph.size()));
    EXPECT_LT(eliminate(graph, order).factor_entries,
              1.1 * eliminate(graph, exact_minimum_degree(graph)).factor_entries);
  }
}

TEST(Dissection, FillsLittleInStarsWhoseHubsAreNotDenseRows) {
  const Graph graph = graph_of(copies(arrow(4081, 0, 1), 8));
  for (const Order& order : {nested_dissection(graph), minimum_degree(graph)}) {
    ASSERT_TRUE(is_permutation(order, graph.size()));
    EXPECT_LT(eliminate(graph, order).factor_entries, 3 * graph.size());
  }
}

TEST(MinimumDegree, WorksTowardTheHalo) {
  // A path whose last vertex is halo has one end of degree 1.
  EXPECT_EQ(minimum_degree(graph_of(band(50, 1)), 49), natural_order(49));
}

TEST(MinimumDegree, SumsWeightsIntoDegrees) {
  Graph path = graph_of(band(4, 1));
  path.weights = {1, 9, 2, 1};
  EXPECT_EQ(minimum_degree(path).front(), 3);
  path.weights = {1, 2, 9, 1};
  EXPECT_EQ(minimum_degree(path).front(), 0);
}

TEST(Band, ProfileOfAFullBand) {
  const Profile profile(graph_of(band(1000, 7)), natural_order(1000));
  EXPECT_EQ(profile.envelope(), 7 * 1000 - 7 * 8 / 2);
  EXPECT_NEAR(profile.width(), 7, 0.05);
}

TEST(Band, OneCutAddsNoFill) {
  const Graph graph = graph_of(band(1000, 7));
  const Profile profile(graph, natural_order(1000));
  EXPECT_EQ(eliminate(graph, profile.cut(1)).factor_entries, graph.arcs() / 2 + 1000);
}

TEST(Band, CutsWhereTheProfileIsNarrow) {
  Pattern pattern = band(1000, 10);
  std::erase_if(pattern.entries,
                [](auto entry) { return (entry.first < 520) != (entry.second < 520); });
  pattern.link(519, 520);
  const Index separator = Profile(graph_of(pattern), natural_order(1000)).cut(1).back();
  EXPECT_TRUE(separator == 519 || separator == 520) << separator;
}

TEST(Band, IsChosenForABandAndGivesTheGpuAShortTree) {
  constexpr Index n = 30'000;
  for (const Index dense_rows : {0, 3}) {
    const auto result = analyzed(Stored(arrow(n, 20, dense_rows)).view(), {}, Device::Type::cuda);
    const FrontTree& tree = result.structure.tree;
    EXPECT_EQ(result.ordering, Ordering::band);
    EXPECT_LT(height(tree), 20);
    EXPECT_LT(tree.fronts(), n / 20);
    EXPECT_LT(tree.factor_entries, n * (2 * 20 + dense_rows + 1) * 1.25);
  }
}

}  // namespace
}  // namespace sunder::test
