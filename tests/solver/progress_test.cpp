/// Following and stopping a call, and the list of an analysis's fronts.
#include <future>

#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

Sparse<double> cube() { return Sparse<double>(dominant(grid(14, 14, 14), {})); }

TEST(Progress, ReachesTheEndOfEachStage) {
  const Sparse<double> a = cube();
  for (const Kind kind : {Kind::spd, Kind::symmetric, Kind::general}) {
    for (const Ordering ordering : {Ordering::nd, Ordering::amd}) {
      Progress ordered;
      const Watch outer(ordered);
      const Analysis analysis(a.view(),
                              {.kind = kind, .device = Device::cpu(), .ordering = ordering});
      EXPECT_NEAR(ordered.done(), 1, 1e-9);
      Progress factored;
      const Watch inner(factored);
      const Factor<double> f(analysis, a.values);
      EXPECT_NEAR(factored.done(), 1, 1e-9);
    }
  }
}

TEST(Progress, AStopEndsTheCallsOfOneThreadAndLeavesTheObjectsUsable) {
  const Sparse<double> a = cube();
  for (const Kind kind : {Kind::automatic, Kind::spd, Kind::symmetric, Kind::general}) {
    Options options{.kind = kind, .device = Device::cpu()};
    Factor<double> f = factor(a.view(), options);
    const double logdet = f.logdet();
    {
      Progress progress;
      const Watch watch(progress);
      progress.stop();
      for (const Ordering ordering : {Ordering::nd, Ordering::amd}) {
        options.ordering = ordering;
        EXPECT_THROW(analyze(a.view(), options), InterruptedError);
      }
      EXPECT_THROW(f.refactor(a.values), InterruptedError);
      EXPECT_EQ(progress.done(), 0);
      EXPECT_THROW(static_cast<void>(f.logdet()), NumericalError);
      EXPECT_NO_THROW(std::async(std::launch::async, [&] { f.refactor(a.values); }).get());
    }
    f.refactor(a.values);
    EXPECT_EQ(f.logdet(), logdet);
  }
}

TEST(Fronts, AgreeWithTheReport) {
  const Analysis analysis(cube().view(), {.device = Device::cpu()});
  const std::vector<FrontSizes> fronts = analysis.fronts();
  ASSERT_EQ(std::ssize(fronts), analysis.report().tree.fronts);
  std::int64_t pivots = 0;
  std::int64_t largest = 0;
  for (std::int64_t f = 0; f < std::ssize(fronts); ++f) {
    pivots += fronts[f].pivots;
    largest = std::max(largest, fronts[f].pivots + fronts[f].border);
    EXPECT_TRUE(fronts[f].border == 0 ? fronts[f].parent == -1 : fronts[f].parent > f);
  }
  EXPECT_EQ(pivots, analysis.report().n);
  EXPECT_EQ(largest, analysis.report().tree.largest_front);
}

}  // namespace
}  // namespace sunder::test
