/// Subnormal results are flushed on every thread of a loop, and only for as long as that is asked.
#include "cpu/float_mode.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <latch>
#include <stdexcept>

#include "cpu/workers.hpp"

#ifdef __x86_64__

namespace sunder::test {
namespace {

bool flushes() {
  const volatile double least = DBL_MIN;
  return least / 2 == 0;
}

TEST(Flushing, ReachesEveryThreadOfALoopAndEndsWithIt) {
  const cpu::Workers workers(2);
  const auto expect_on_each_thread = [&](bool expected) {
    std::latch all_here(workers.count());
    cpu::for_each(true, workers.count(), [&](Offset /*index*/) {
      all_here.arrive_and_wait();
      EXPECT_EQ(flushes(), expected);
    });
  };
  workers.run(true, [&] {
    for (const bool flush : {true, false, true}) {
      cpu::flushing_if(flush, [&] { expect_on_each_thread(flush); });
      expect_on_each_thread(false);
    }
  });
}

TEST(Flushing, EndsWithAnException) {
  EXPECT_THROW(cpu::flushing_if(true, [] { throw std::runtime_error("stop"); }),
               std::runtime_error);
  EXPECT_FALSE(flushes());
}

}  // namespace
}  // namespace sunder::test

#endif
