/// What the library takes from the process: memory and threads. This file replaces `operator new`
/// for the whole test program, so as to count allocations and to fail a chosen one.
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "solver/solver_test.hpp"

namespace {

std::atomic<std::int64_t> allocations = 0;
std::atomic<std::int64_t> allocated_bytes = 0;
std::atomic<std::int64_t> failing_allocation = -1;

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* block = nullptr;
  allocated_bytes += static_cast<std::int64_t>(bytes);
  if (allocations++ == failing_allocation || posix_memalign(&block, alignment, bytes) != 0) {
    throw std::bad_alloc();
  }
  return block;
}

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

namespace sunder::test {
namespace {

SOLVER_TEST(RefactorAllocatesNothing) {
  for (const Graph& graph : {band(5, 2), grid(16, 16, 16)}) {
    const Sparse<Scalar> stored(dominant(graph, field));
    const std::int64_t at_start = allocations;
    Factor<Scalar> f = factor(stored.view(), options);
    f.refactor(stored.values);
    const std::int64_t before = allocations;
    f.refactor(stored.values, 1);
    f.refactor(stored.values, 2);
    EXPECT_EQ(allocations.load(), before);
    EXPECT_GT(before, at_start) << "the library's allocations are not being counted";
  }
}

TEST(Resources, PeakBytesIsWhatAFactorTakes) {
  const Sparse<double> stored(dominant(grid(16, 16, 16), {}));
  const Analysis analysis = analyze(stored.view(), {.device = Device::cpu()});
  const std::int64_t before = allocated_bytes;
  const Factor<double> f(analysis, stored.values);
  const auto taken = static_cast<double>(allocated_bytes - before);
  EXPECT_NEAR(taken / static_cast<double>(f.report().peak_bytes), 1, 0.01);
}

TEST(Resources, AFactorThatPivotsTakesItsPeakBytesAndNoMoreToRefactor) {
  const Sparse<double> stored(laplacian(grid(14, 14, 14), -0.1, {}));
  for (const Kind kind : {Kind::symmetric, Kind::general}) {
    const Analysis analysis = analyze(stored.view(), {.kind = kind, .device = Device::cpu()});
    const std::int64_t at_start = allocated_bytes;
    Factor<double> f(analysis, stored.values);
    const auto taken = static_cast<double>(allocated_bytes - at_start);
    EXPECT_NEAR(taken / static_cast<double>(f.report().peak_bytes), 1, 0.25);
    f.refactor(stored.values);
    const std::int64_t before = allocations;
    f.refactor(stored.values);
    EXPECT_EQ(allocations.load(), before);
  }
}

TEST(Resources, AFactorSurvivesEveryFailedAllocationOfAChangeOfKind) {
  const Matrix a = dominant(grid(7, 6), {});
  const Sparse<double> stored(a);
  const Dense b = random_dense(a.n, 2, {});
  Array<double> input(b);
  Array<double> x(a.n, 2);
  int failures = 0;
  for (bool done = false; !done;) {
    Factor<double> f = factor(stored.view(), {.device = Device::cpu()});
    failing_allocation = allocations + failures;
    try {
      f.refactor(stored.values, -3);
      f.solve(input.view(), x.view());
      done = true;
    } catch (const MemoryError&) {
      ++failures;
    }
    failing_allocation = -1;
    f.refactor(stored.values, -3);
    ASSERT_EQ(f.report().kind, "symmetric");
    ASSERT_LE(backward_error(f, shifted(a, -3, {})), stable({})) << failures;
  }
  EXPECT_GT(failures, 20);
}

TEST(Resources, TheWorkspaceDoesNotGrowWithTheColumns) {
  const Factor<double> f =
      factor_of<double>(dominant(grid(10, 10), {}), {.device = Device::cpu(), .threads = 1});
  const auto workspace = [&](int columns) {
    Array<double> x(Dense(100, columns));
    const std::int64_t before = allocated_bytes;
    f.solve(x.view(), x.view(), {.measure_errors = true});
    return allocated_bytes - before;
  };
  EXPECT_EQ(workspace(20'000), workspace(1000));
}

TEST(Resources, EveryFailedAllocationIsAMemoryError) {
  const Matrix a = dominant(grid(9, 8), {});
  const Sparse<double> stored(a);
  const Dense b = random_dense(a.n, 5, {});
  Array<double> input(b);
  Array<double> x(a.n, 5);
  const Options options{.device = Device::cpu()};
  // oneTBB starts once for the process, and hangs ever after if an allocation fails just then.
  solve(stored.view(), input.view(), x.view(), options);
  x = Array<double>(a.n, 5);
  int failures = 0;
  for (bool done = false; !done;) {
    failing_allocation = allocations + failures;
    try {
      solve(stored.view(), input.view(), x.view(), options);
      done = true;
    } catch (const MemoryError&) {
      ++failures;
    }
    failing_allocation = -1;
  }
  EXPECT_GT(failures, 20);
  EXPECT_LE(errors_of(a, b, x.dense()).backward, stable({}));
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
