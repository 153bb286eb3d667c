/// Lets one thread follow a long analysis or factorization on another, and stop it.
#pragma once

#include <atomic>

#include "sunder/export.hpp"

namespace sunder {

/// Any thread may call these at any time.
class Progress {
 public:
  /// The share, from 0 to 1, of the ordering or factorization that is under way. A call may run
  /// several, and a factorization on a GPU does not report.
  [[nodiscard]] double done() const { return done_; }

  /// From now on, watched work on the host throws `InterruptedError` at its next step.
  void stop() { stopped_ = true; }
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  friend class Meter;

  std::atomic<double> done_ = 0;
  std::atomic<bool> stopped_ = false;
};

/// While it lives, the calls made by its thread report to `progress`.
class SUNDER_API Watch {
 public:
  explicit Watch(Progress& progress);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  Progress* outer_;
};

}  // namespace sunder
