/// What the library takes from the process: memory and threads.
#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>

#include "solver/solver_test.hpp"
#include "support/heap/heap.hpp"

namespace sunder::test {
namespace {

SOLVER_TEST(RefactorAllocatesNothing) {
  start_all_workers();
  for (const Graph& graph : {band(5, 2), grid(16, 16, 16)}) {
    const Sparse<Scalar> stored(dominant(graph, field));
    const std::int64_t at_start = heap.requests;
    Factor<Scalar> f = factor(stored.view(), options);
    f.refactor(stored.values);
    const std::int64_t before = heap.requests;
    f.refactor(stored.values, 1);
    f.refactor(stored.values, 2);
    EXPECT_EQ(heap.requests, before);
    EXPECT_GT(before, at_start) << "the library's allocations are not being counted";
  }
}

TEST(Resources, PeakBytesIsWhatAFactorTakes) {
  const Sparse<double> stored(dominant(grid(16, 16, 16), {}));
  const Analysis analysis = analyze(stored.view(), {.device = Device::cpu()});
  const std::int64_t before = heap.requested_bytes;
  const Factor<double> f(analysis, stored.values);
  const auto taken = static_cast<double>(heap.requested_bytes - before);
  EXPECT_NEAR(taken / static_cast<double>(f.report().peak_bytes), 1, 0.01);
}

TEST(Resources, AFactorThatPivotsTakesItsPeakBytesAndNoMoreToRefactor) {
  start_all_workers();
  const Sparse<double> stored(laplacian(grid(14, 14, 14), -0.1, {}));
  for (const Kind kind : {Kind::symmetric, Kind::general}) {
    const Analysis analysis = analyze(stored.view(), {.kind = kind, .device = Device::cpu()});
    const std::int64_t at_start = heap.requested_bytes;
    Factor<double> f(analysis, stored.values);
    const auto taken = static_cast<double>(heap.requested_bytes - at_start);
    EXPECT_NEAR(taken / static_cast<double>(f.report().peak_bytes), 1, 0.25);
    f.refactor(stored.values);
    const std::int64_t before = heap.requests;
    f.refactor(stored.values);
    EXPECT_EQ(heap.requests, before);
  }
}

TEST(Resources, TheWorkspaceDoesNotGrowWithTheColumns) {
  const Factor<double> f =
      factor_of<double>(dominant(grid(10, 10), {}), {.device = Device::cpu(), .threads = 1});
  const auto workspace = [&](int columns) {
    Array<double> x(Dense(100, columns));
    const std::int64_t before = heap.requested_bytes;
    f.solve(x.view(), x.view(), {.measure_errors = true});
    return heap.requested_bytes - before;
  };
  EXPECT_EQ(workspace(20'000), workspace(1000));
}

TEST(Resources, ASecondSolveFindsTheWorkspaceOfTheFirst) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur != RLIM_INFINITY) GTEST_SKIP() << "the address space is limited";
  const Matrix a = dominant(grid(64, 64), {});
  for (const Kind kind : {Kind::spd, Kind::general}) {
    const Factor<double> f =
        factor_of<double>(a, {.kind = kind, .device = Device::cpu(), .threads = 1});
    Array<double> b(random_dense(64 * 64, 48, {}));
    const auto solved = [&] {
      Array<double> x = b;
      const std::int64_t before = heap.requested_bytes;
      f.solve(x.view(), x.view());
      return std::pair(x, heap.requested_bytes - before);
    };
    const auto [first, first_bytes] = solved();
    const auto [second, second_bytes] = solved();
    EXPECT_LT(second_bytes, first_bytes / 10);
    EXPECT_TRUE(second.has_bits_of(first));
  }
}

/// Runs in a process of its own, which no earlier test has given threads.
[[noreturn]] void exit_with_threads_started(const Graph& graph, int threads) {
  const auto count = [] {
    const std::filesystem::directory_iterator tasks("/proc/self/task");
    return static_cast<int>(std::distance(begin(tasks), end(tasks)));
  };
  const int before = count();
  const Matrix a = dominant(graph, {});
  backward_error(factor_of<double>(a, {.device = Device::cpu(), .threads = threads}), a, 10);
  std::_Exit(count() - before);
}

TEST(Resources, NoThreadStartsForASmallProblemOrWhenOneIsAskedFor) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(exit_with_threads_started(grid(20, 20), 0), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_with_threads_started(grid(22, 22, 22), 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace sunder::test
