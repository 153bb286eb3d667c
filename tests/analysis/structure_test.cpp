#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "analysis/patterns.hpp"
#include "analysis/reference.hpp"

namespace sunder::test {
namespace {

constexpr std::array devices = {Device::Type::cpu, Device::Type::cuda};
constexpr std::array computed_orderings = {Ordering::automatic, Ordering::nd, Ordering::amd,
                                           Ordering::band, Ordering::natural};

Pattern small_pattern(Random& random) {
  const Index n = 1 + below(random, 300);
  switch (below(random, 7)) {
    case 0:
      return band(n, below(random, 12));
    case 1:
      return arrow(n, below(random, 3), std::min(n, 1 + below(random, 3)));
    case 2:
      return shuffled(grid(1 + n % 9, 1 + n % 7, 1 + n % 4, 1 + below(random, 3)), random);
    case 3:
      return power_law(n, 1 + below(random, 3), random);
    case 4:
      return shuffled(copies(scattered(1 + n / 8, n / 4, random), 8), random);
    case 5:
      return grid(1 + n / 12, 1 + below(random, 24));
    default:
      return scattered(n, below(random, 4 * n), random);
  }
}

Storage any_storage(Random& random) {
  return {static_cast<Format>(below(random, 3)), 32 << below(random, 2), 32 << below(random, 2),
          below(random, 2), below(random, 2) == 0};
}

TEST(Structure, AgreesWithDenseEliminationInEveryFormat) {
  for (int seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Pattern pattern = small_pattern(random);
    const Stored stored(pattern, any_storage(random));
    Options options;
    options.triangle = static_cast<Triangle>(below(random, 3));
    options.ordering = computed_orderings[below(random, computed_orderings.size())];
    const Structure structure = analyzed(stored.view(), options, devices[seed % 2]).structure;
    ASSERT_NO_FATAL_FAILURE(expect_well_formed(structure.tree));
    expect_exact_fill(structure.tree, stored.pattern, options.triangle);
    expect_entries_mapped(structure, stored.pattern, options.triangle);
  }
}

TEST(Structure, AFixedOrderingKeepsItsFactorUnderTheShownNumbers) {
  for (int seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Stored stored(small_pattern(random), {.base = seed % 2});
    const bool natural = seed % 5 == 0;
    const Index n = stored.pattern.n;
    const Order order = natural ? natural_order(n) : random_order(n, random);
    Options options;
    if (natural) {
      options.ordering = Ordering::natural;
    } else {
      for (const Index row : order) options.permutation.push_back(row + seed % 2);
    }
    const auto result = analyzed(stored.view(), options, devices[seed / 2 % 2]);
    EXPECT_EQ(result.ordering, natural ? Ordering::natural : Ordering::given);

    const std::vector<Index>& shown = result.structure.shown;
    const auto theirs = dense_fill(stored.pattern, Triangle::full, order);
    auto ours = dense_fill(stored.pattern, Triangle::full, result.structure.tree.order);
    for (Index k = 0; k < n; ++k) {
      ASSERT_EQ(result.structure.tree.order[k], order[shown[k]]);
      for (Index& row : ours[k]) row = shown[row];
      ASSERT_TRUE(std::ranges::is_permutation(ours[k], theirs[shown[k]]));
    }
  }
}

TEST(Structure, IsTheSameAtEveryThreadCount) {
  const tbb::global_control workers(tbb::global_control::max_allowed_parallelism, 7);
  tbb::task_arena arena(7);
  Random random(1);
  const std::vector<Pattern> patterns = {grid(190, 170),
                                         shuffled(grid(24, 22, 20), random),
                                         grid(16, 15, 14, 3),
                                         arrow(20'000, 9, 2),
                                         power_law(12'000, 2, random),
                                         copies(grid(30, 20), 40),
                                         scattered(3000, 90'000, random)};
  for (const Pattern& pattern : patterns) {
    for (const Ordering ordering : computed_orderings) {
      const Stored stored(pattern, any_storage(random));
      const Device::Type device = devices[below(random, 2)];
      const auto with_threads = [&](int threads) {
        const Options options = {.ordering = ordering, .threads = threads};
        return arena.execute([&] { return analyzed(stored.view(), options, device).structure; });
      };
      const Structure threaded = with_threads(7);
      ASSERT_NO_FATAL_FAILURE(expect_well_formed(threaded.tree));
      expect_entries_mapped(threaded, stored.pattern, Triangle::full);
      expect_same(threaded, with_threads(1));
      expect_same(threaded, with_threads(3));
    }
  }
}

TEST(Structure, OfAnEmptyMatrixHasNoFronts) {
  for (const Ordering ordering : computed_orderings) {
    for (const Format format : {Format::csr, Format::csc, Format::coo}) {
      const Structure structure = analyzed({.format = format}, {.ordering = ordering}).structure;
      EXPECT_EQ(structure.tree.fronts(), 0);
      expect_well_formed(structure.tree);
      expect_entries_mapped(structure, {}, Triangle::full);
    }
  }
}

TEST(Structure, OfATinyMatrixIsOneFrontWithTheTrueCounts) {
  for (const Index n : {1, 5, tiny_system_rows}) {
    for (const Device::Type device : devices) {
      const FrontTree tree = analyzed(Stored(arrow(n, 0, 1)).view(), {}, device).structure.tree;
      EXPECT_EQ(tree.fronts(), 1);
      EXPECT_EQ(tree.factor_entries, 2 * n - 1);
    }
  }
}

TEST(Structure, OfShapesWithoutFillHasFewFronts) {
  constexpr Index n = 200'000;
  for (const Pattern& pattern : {diagonal(n), arrow(n, 0, 1), copies(band(2, 1), n / 2)}) {
    const Stored stored(pattern);
    for (const Ordering ordering : {Ordering::automatic, Ordering::nd, Ordering::amd}) {
      const FrontTree tree =
          analyzed(stored.view(), {.ordering = ordering}, Device::Type::cuda).structure.tree;
      expect_well_formed(tree);
      EXPECT_EQ(tree.factor_entries, (std::ssize(pattern.entries) + n) / 2);
      EXPECT_LT(tree.fronts(), n / 12);
    }
  }
}

TEST(Structure, OfALongPathNeedsNoStack) {
  constexpr Index n = 1'000'000;
  const FrontTree tree =
      analyzed(Stored(band(n, 1)).view(), {.ordering = Ordering::natural}).structure.tree;
  expect_well_formed(tree);
  EXPECT_EQ(tree.factor_entries, 2 * n - 1);
  EXPECT_EQ(height(tree), tree.fronts());
}

TEST(Structure, OfADenseBlockIsOneFront) {
  const Stored stored(band(400, 400));
  for (const Ordering ordering : computed_orderings) {
    EXPECT_EQ(analyzed(stored.view(), {.ordering = ordering}).structure.tree.fronts(), 1);
  }
}

bool has_gpu() { return true; }

Device::Type chosen(const Pattern& pattern, const Options& options, bool (*gpu_present)()) {
  return engine::find_structure(Stored(pattern).view(), options, Device::Type::automatic,
                                gpu_present)
      .device;
}

TEST(Device, TheGpuIsAskedForOnlyWhenItWouldWin) {
  const Options options = {.ordering = Ordering::natural, .reuse = Reuse::once};
  const auto must_not_ask = [] {
    ADD_FAILURE() << "a small problem asked for the GPU";
    return true;
  };
  EXPECT_EQ(chosen(grid(50, 50), options, must_not_ask), Device::Type::cpu);
  const Pattern fills_in = arrow(20'000, 0, 1);
  EXPECT_EQ(chosen(fills_in, options, has_gpu), Device::Type::cuda);
  EXPECT_EQ(chosen(fills_in, options, [] { return false; }), Device::Type::cpu);
}

TEST(Device, ManyFactorizationsStartTheGpuSoonerOnlyAfterALongAnalysis) {
  const Options many = {.ordering = Ordering::amd, .reuse = Reuse::many};
  const Options once = {.ordering = Ordering::amd, .reuse = Reuse::once};
  // Ten factorizations of either would repay the start, and one would not.
  EXPECT_EQ(chosen(grid(32, 32, 32), many, has_gpu), Device::Type::cpu);
  const Pattern plane = grid(1100, 1100);
  EXPECT_EQ(chosen(plane, many, has_gpu), Device::Type::cuda);
  EXPECT_EQ(chosen(plane, once, has_gpu), Device::Type::cpu);
}

}  // namespace
}  // namespace sunder::test
