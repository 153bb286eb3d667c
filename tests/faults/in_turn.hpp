/// Fails each allocation of a call in turn.
#pragma once

#include <functional>
#include <vector>

#include "faults/sanitized.hpp"
#include "support/heap/heap.hpp"

namespace sunder::test {

using Bits = std::vector<double>;

class InTurn {
 public:
  /// Runs `trial` once for each allocation, on the host or from `card`, of the one call that it
  /// gives to `fails` or `insist`. That allocation fails alone, and in another run so do all after
  /// it. Each run must return the bits of an undisturbed one, and leave no memory behind.
  void in_turn(const std::function<Bits()>& trial);

  /// True if `call` threw a `MemoryError`. It must allocate only through the library.
  bool fails(const std::function<void()>& call);
  /// Makes the call again if it fails.
  void insist(const std::function<void()>& call) {
    if (fails(call)) call();
  }

 protected:
  explicit InTurn(Ledger& card) : card_(card) {}

  /// A call with more allocations than this fails that many, evenly spread. With
  /// `SUNDER_EVERY_TURN` in the environment it fails them all.
  std::int64_t most_turns = sanitized ? 16 : INT64_MAX;
  /// Whether the host's memory is also lost for good.
  bool exhausts_host = true;

 private:
  struct Turn {
    Ledger* source = nullptr;
    std::int64_t granted = 0;
    bool for_good = false;
  };

  void sweep(const std::function<Bits()>& trial, const Bits& expected, Turn turn,
             std::int64_t count);

  Ledger& card_;
  Turn turn_;
  std::int64_t host_requests_ = 0;
  std::int64_t card_requests_ = 0;
  std::int64_t errors_ = 0;
};

}  // namespace sunder::test
