/// What the CPU keeps from one call to the next: arenas and workspaces.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <cfenv>
#include <thread>

#include "cpu/arena.hpp"
#include "cpu/workspace.hpp"
#include "support/heap/heap.hpp"

namespace sunder::test {
namespace {

using cpu::Arena;
using cpu::Workspace;
using cpu::Workspaces;

constexpr Offset large = 4 * Workspace::least_kept_bytes;

TEST(Arenas, EachHasTheThreadsThatItAskedFor) {
  const Arena one(1);
  const Arena two(2);
  const auto threads_of = [](const Arena& arena) {
    int threads = 0;
    arena.execute([&] { threads = tbb::this_task_arena::max_concurrency(); });
    return threads;
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(threads_of(two), 2);
    EXPECT_EQ(threads_of(one), 1);
  }
}

TEST(Arenas, RoundAsTheirCallerDoes) {
  const Arena arena(2);
  for (const int mode : {FE_UPWARD, FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    arena.execute([&] { EXPECT_EQ(std::fegetround(), mode); });
  }
}

/// In one arena of one slot, the inner call would never start.
TEST(Arenas, CallsAtTheSameTimeHaveOneEach) {
  const Arena arena(1);
  bool ran = false;
  arena.execute([&] { std::thread([&] { arena.execute([&] { ran = true; }); }).join(); });
  EXPECT_TRUE(ran);
}

TEST(Arenas, AreSharedAndGoWithTheLastHolder) {
  Arena(1).execute([] {});
  const std::int64_t at_start = heap.live_blocks;
  {
    const Arena first(1);
    const Arena second(1);
    first.execute([] {});
    const std::int64_t before = heap.requests;
    second.execute([] {});
    EXPECT_EQ(heap.requests, before);
  }
  EXPECT_EQ(heap.live_blocks, at_start);
}

class KeptWorkspaces : public testing::Test {
 protected:
  KeptWorkspaces() { static_cast<void>(Workspaces()); }
  void SetUp() override {
    getrlimit(RLIMIT_AS, &limit);
    if (limit.rlim_cur != RLIM_INFINITY) GTEST_SKIP() << "the address space is limited";
    at_start_ = heap.live_bytes;
  }
  /// In units of `large`.
  [[nodiscard]] Offset kept() const { return (heap.live_bytes - at_start_) / large; }

  rlimit limit{};

 private:
  std::int64_t at_start_ = 0;
};

TEST_F(KeptWorkspaces, TheClosestIsLentOnceAtATime) {
  const Workspaces holder;
  const char* narrow = nullptr;
  const char* wide = nullptr;
  {
    const Workspace first(2 * large);
    const Workspace second(large);
    wide = first.data<char>();
    narrow = second.data<char>();
  }
  const std::int64_t before = heap.requests;
  const Workspace first(large);
  const Workspace second(large);
  EXPECT_EQ(first.data<char>(), narrow);
  EXPECT_EQ(second.data<char>(), wide);
  EXPECT_EQ(heap.requests, before);
}

TEST_F(KeptWorkspaces, ASmallRequestHoldsNoLargeBlock) {
  const Workspaces holder;
  static_cast<void>(Workspace(8 * large));
  const Workspace outer(large);
  const Workspace inner(8 * large);
  EXPECT_EQ(kept(), 9);
}

TEST_F(KeptWorkspaces, MakeWayForLargerOnesAndGoWithTheLastHolder) {
  {
    const Workspaces holder;
    for (Offset size = 1; size <= 3; ++size) {
      std::fill_n(Workspace(size * large).data<char>(), size * large, 'x');
      EXPECT_EQ(kept(), size);
    }
    static_cast<void>(Workspace(Workspace::most_kept_bytes + 1));
    EXPECT_EQ(kept(), 0);
    static_cast<void>(Workspace(large));
    EXPECT_EQ(kept(), 1);
  }
  EXPECT_EQ(kept(), 0);
  static_cast<void>(Workspace(large));
  EXPECT_EQ(kept(), 0);
}

TEST_F(KeptWorkspaces, AreNoneInALimitedAddressSpace) {
  const Workspaces holder;
  const rlimit finite{rlim_t{1} << 60, limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &finite), 0);
  static_cast<void>(Workspace(large));
  setrlimit(RLIMIT_AS, &limit);
  EXPECT_EQ(kept(), 0);
}

}  // namespace
}  // namespace sunder::test
