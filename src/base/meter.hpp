/// The library's side of a `Progress`.
#pragma once

#include <algorithm>

#include "sunder/errors.hpp"
#include "sunder/progress.hpp"

namespace sunder {

inline thread_local Progress* watched_progress = nullptr;

/// Counts the work of one stage. Made on the caller's thread, and then used from any.
class Meter {
 public:
  /// Reports to nobody.
  Meter() = default;
  explicit Meter(double total) : progress_(watched_progress), total_(std::max(total, 1.0)) {
    if (progress_ != nullptr) progress_->done_ = 0;
  }

  void add(double work) const {
    if (progress_ == nullptr) return;
    double done = progress_->done_;
    while (!progress_->done_.compare_exchange_weak(done, std::min(1.0, done + work / total_))) {
    }
  }

  [[nodiscard]] bool stopped() const { return progress_ != nullptr && progress_->stopped(); }

  /// Not for a task that oneTBB runs: it would cut short the loops of other tasks.
  void throw_if_stopped() const {
    if (stopped()) throw InterruptedError("stopped at the caller's request");
  }

 private:
  Progress* progress_ = nullptr;
  double total_ = 1;
};

}  // namespace sunder
