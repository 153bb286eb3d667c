#include "faults/in_turn.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <exception>

#include "sunder/errors.hpp"
#include "support/failure.hpp"

namespace sunder::test {

void InTurn::in_turn(const std::function<Bits()>& trial) {
  // The first run starts oneTBB and CUDA, whose own allocations are not ours to fail.
  turn_ = {};
  errors_ = 0;
  const Bits expected = trial();
  ASSERT_EQ(trial(), expected);
  ASSERT_FALSE(expected.empty());
  ASSERT_EQ(errors_, 0);

  const std::int64_t on_host = host_requests_;
  const std::int64_t on_card = card_requests_;
  sweep(trial, expected, {&heap}, on_host);
  if (exhausts_host) sweep(trial, expected, {&heap, 0, true}, on_host);
  sweep(trial, expected, {&card_}, on_card);
  sweep(trial, expected, {&card_, 0, true}, on_card);
  EXPECT_TRUE(errors_ > 0 || on_host + on_card == 0) << "no call failed";
  EXPECT_GT(heap.requests, 0) << "allocations are not being counted";
}

void InTurn::sweep(const std::function<Bits()>& trial, const Bits& expected, Turn turn,
                   std::int64_t count) {
  const std::int64_t step =
      std::getenv("SUNDER_EVERY_TURN") != nullptr ? 1 : 1 + (count - 1) / most_turns;
  for (; turn.granted < count && !testing::Test::HasFailure(); turn.granted += step) {
    turn_ = turn;
    const std::int64_t host_blocks = heap.live_blocks;
    const std::int64_t card_bytes = card_.live_bytes;
    EXPECT_NO_THROW(EXPECT_TRUE(trial() == expected) << "other bits");
    if (!testing::Test::HasFailure()) {
      EXPECT_LE(heap.live_blocks, host_blocks) << "a leak on the host";
      EXPECT_EQ(card_.live_bytes, card_bytes) << "a leak on the device";
    }
    EXPECT_FALSE(testing::Test::HasFailure())
        << "after failing " << (turn.source == &heap ? "host" : "device") << " allocation "
        << turn.granted << " of " << count << (turn.for_good ? ", and all after it" : "");
  }
}

bool InTurn::fails(const std::function<void()>& call) {
  host_requests_ = -heap.requests;
  card_requests_ = -card_.requests;
  std::exception_ptr failure;
  if (turn_.source != nullptr) turn_.source->fail_after(turn_.granted, turn_.for_good);
  try {
    call();
  } catch (...) {
    failure = std::current_exception();
  }
  if (turn_.source != nullptr) turn_.source->stop_failing();
  host_requests_ += heap.requests;
  card_requests_ += card_.requests;
  if (!failure) return false;
  ++errors_;
  EXPECT_FAILURE(std::rethrow_exception(failure), MemoryError, "memory");
  return true;
}

}  // namespace sunder::test
