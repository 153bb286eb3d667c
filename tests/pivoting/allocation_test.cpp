/// What the CPU back end allocates.
#include <gtest/gtest.h>

#include <new>

#include "pivoting/machine.hpp"
#include "pivoting/problems.hpp"
#include "support/heap/heap.hpp"

namespace sunder::test {
namespace {

/// LU in double, with the leaves' pivots delayed through a line of small fronts.
class Delayed {
 public:
  explicit Delayed(int line) {
    std::vector<Level> levels = {{1, 200}};
    levels.insert(levels.end(), line, {1, 1, 200});
    levels.push_back({12, 14, 100});
    Problem problem(structure_ = structure_of(levels), {}, Form::general);
    Pairing pairing(*structure_);
    pairing.pair_leaves_with_borders(12);
    problem.plant(pairing);
    for_each_entry(*structure_, [&](Index i, Index j) {
      lower_.push_back(problem.m(i, j).real());
      upper_.push_back(problem.m(j, i).real());
    });
  }

  BackendPointer<double> make(int threads) const {
    AnyBackend backend = BackendPointer<double>();
    cpu_machine().make(backend, structure_, true, threads);
    return std::get<BackendPointer<double>>(std::move(backend));
  }
  PivotSummary factor(PivotedBackend<double>& backend) const {
    return backend.factor(lower_.data(), upper_.data(), {.threshold = planted_threshold}, 0, {})
        .value();
  }

 private:
  std::shared_ptr<const Structure> structure_;
  std::vector<double> lower_;
  std::vector<double> upper_;
};

TEST(CpuAllocation, TheSameDelaysAgainAllocateNothing) {
  const Delayed problem(3);
  for (const int threads : {1, 4}) {
    const auto backend = problem.make(threads);
    start_all_workers();
    const std::int64_t at_start = heap.requests;
    problem.factor(*backend);
    const std::int64_t before = heap.requests;
    for (int repeat = 0; repeat < 5; ++repeat) problem.factor(*backend);
    EXPECT_EQ(heap.requests, before);
    EXPECT_GT(before, at_start);
  }
}

TEST(CpuAllocation, BytesAreWhatWasAllocated) {
  const Delayed problem(3);
  const std::int64_t before = heap.requested_bytes;
  const auto backend = problem.make(1);
  EXPECT_NEAR(heap.requested_bytes - before, backend->footprint().peak,
              0.01 * backend->footprint().peak);
}

TEST(CpuAllocation, ALineOfFrontsDoesNotKeepACopyOfTheDelayedColumnsEach) {
  const auto bytes_after = [](int line) {
    const Delayed problem(line);
    const auto backend = problem.make(1);
    EXPECT_GT(problem.factor(*backend).delayed, 100 * line);
    return backend->footprint().peak;
  };
  EXPECT_LT(bytes_after(30), bytes_after(3) * 5 / 4);
}

TEST(CpuAllocation, EachAllocationOfAFactorizationMayFail) {
  const Delayed problem(3);
  const auto whole = problem.make(1);
  const std::int64_t before = heap.requests;
  const double logdet = problem.factor(*whole).logdet;
  const std::int64_t count = heap.requests - before;
  for (std::int64_t k = 0; k < count; ++k) {
    const auto backend = problem.make(1);
    heap.fail_after(k);
    EXPECT_THROW(problem.factor(*backend), std::bad_alloc) << k;
    heap.stop_failing();
    EXPECT_EQ(problem.factor(*backend).logdet, logdet) << k;
    EXPECT_EQ(backend->footprint().peak, whole->footprint().peak) << k;
  }
}

}  // namespace
}  // namespace sunder::test
