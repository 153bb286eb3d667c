/// Counts a test program's allocations and fails chosen ones. Linking `sunder_test_heap` replaces
/// `operator new` for the whole program, and with it for the library.
#pragma once

#include <atomic>
#include <cstdint>

namespace sunder::test {

/// One source of memory. Any thread may allocate from it.
class Ledger {
 public:
  /// Counts an allocation, and says whether it is to succeed.
  bool grants(std::size_t bytes) {
    requested_bytes += static_cast<std::int64_t>(bytes);
    const std::int64_t number = requests++;
    if (number < first_failure_ || number > last_failure_) return true;
    ++refusals;
    return false;
  }
  void took(std::size_t bytes) {
    ++live_blocks;
    live_bytes += static_cast<std::int64_t>(bytes);
  }
  void released(std::size_t bytes) {
    --live_blocks;
    live_bytes -= static_cast<std::int64_t>(bytes);
  }

  /// Grants `granted` more allocations and fails the next; if `for_good`, all later ones too.
  void fail_after(std::int64_t granted, bool for_good = false) {
    first_failure_ = requests + granted;
    last_failure_ = for_good ? INT64_MAX : first_failure_.load();
  }
  void stop_failing() { last_failure_ = -1; }

  std::atomic<std::int64_t> requests = 0;
  std::atomic<std::int64_t> requested_bytes = 0;
  std::atomic<std::int64_t> refusals = 0;
  std::atomic<std::int64_t> live_blocks = 0;
  std::atomic<std::int64_t> live_bytes = 0;

 private:
  std::atomic<std::int64_t> first_failure_ = 0;
  std::atomic<std::int64_t> last_failure_ = -1;
};

/// Of `operator new`. Its `live_bytes` include what `malloc` rounds up.
extern constinit Ledger heap;

/// A worker of oneTBB allocates as it starts, which on a busy machine may be several calls after
/// the one that asked for it. A test that counts exactly waits for them all first.
void start_all_workers();

}  // namespace sunder::test
