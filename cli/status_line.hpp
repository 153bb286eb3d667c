/// A line on standard error that follows a long run, if that is a terminal.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

#include "sunder/progress.hpp"

namespace cli {

constexpr std::string_view erase_line = "\r\033[K";

/// Unbuffered, and safe in a signal handler.
void write_to_standard_error(std::string_view text);

/// Watches the library's calls on the thread that made it. The line appears after half a second,
/// and stays until `erase` or the destructor.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  /// `phase` is a literal.
  void begin(const char* phase);
  void erase();
  [[nodiscard]] sunder::Progress& progress() { return progress_; }

 private:
  using Clock = std::chrono::steady_clock;

  void draw_until_finished();

  sunder::Progress progress_;
  sunder::Watch watch_{progress_};
  std::mutex mutex_;
  std::condition_variable wake_;
  bool finished_ = false;
  const char* phase_ = "starting";
  Clock::time_point phase_start_ = Clock::now();
  /// What the phase before left in `progress_`.
  double stale_share_ = 0;
  std::thread drawer_;
};

}  // namespace cli
