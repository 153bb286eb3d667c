#include "comm/threads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <latch>
#include <thread>
#include <vector>

#include "base/message.hpp"
#include "sunder/errors.hpp"

namespace sunder::comm {
namespace {

/// Owners meet a dozen times for each block column, and waking a thread takes about as long as a
/// GPU needs for the column. So they sleep only after a while.
class Barrier {
 public:
  explicit Barrier(int owners) : owners_(owners) {}

  void arrive_and_wait() {
    using Clock = std::chrono::steady_clock;
    const unsigned round = round_;
    if (++arrived_ == owners_) {
      arrived_ = 0;
      ++round_;
      return round_.notify_all();
    }
    const auto end = Clock::now() + std::chrono::milliseconds(2);
    while (round_ == round && Clock::now() < end) std::this_thread::yield();
    round_.wait(round);
  }

 private:
  int owners_;
  std::atomic<int> arrived_ = 0;
  std::atomic<unsigned> round_ = 0;
};

struct Meeting {
  explicit Meeting(int owners) : barrier(owners), values(owners) {}

  Barrier barrier;
  std::vector<int> values;
  const void* offered = nullptr;
};

class ThreadTransport final : public Transport {
 public:
  ThreadTransport(int owner, Meeting& meeting)
      : Transport(owner, static_cast<int>(meeting.values.size())), meeting_(meeting) {}

 private:
  int least(int value) override {
    meeting_.values[rank] = value;
    meeting_.barrier.arrive_and_wait();
    const int found = std::ranges::min(meeting_.values);
    meeting_.barrier.arrive_and_wait();
    return found;
  }

  void broadcast_host(void* data, Offset bytes, int root) override {
    offer(data, root, [&](const void* from) { std::memcpy(data, from, bytes); });
  }

  void agree_and_broadcast_device(void* data, Offset bytes, int root, const Port& port) override {
    if (rank == root) port.wait();
    agree();
    offer(data, root, [&](const void* from) { port.copy(data, from, bytes); });
  }

  template <class Copy>
  void offer(const void* data, int root, const Copy& copy) {
    if (rank == root) meeting_.offered = data;
    meeting_.barrier.arrive_and_wait();
    try {
      if (rank != root) copy(meeting_.offered);
    } catch (...) {
      meeting_.barrier.arrive_and_wait();
      throw;
    }
    meeting_.barrier.arrive_and_wait();
  }

  Meeting& meeting_;
};

}  // namespace

void run_owners(int owners, const std::function<void(Transport&)>& work) {
  Meeting meeting(owners);
  const auto run = [&](int owner) {
    ThreadTransport transport(owner, meeting);
    transport.together([&] { work(transport); });
  };
  // None begins until all exist.
  std::latch start(1);
  bool complete = false;
  bool out_of_memory = false;
  std::vector<std::jthread> threads;
  try {
    for (int owner = 1; owner < owners; ++owner) {
      threads.emplace_back([&, owner] {
        start.wait();
        try {
          if (complete) run(owner);
        } catch (...) {  // NOLINT(bugprone-empty-catch): the first owner throws the same.
        }
      });
    }
    complete = true;
  } catch (const std::bad_alloc&) {
    out_of_memory = true;
  } catch (...) {
    complete = false;
  }
  start.count_down();
  if (out_of_memory) throw std::bad_alloc();
  if (!complete)
    throw ResourceError(message("cannot start a thread for each of ", owners, " owners"));
  run(0);
}

}  // namespace sunder::comm
