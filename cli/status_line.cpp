#include "status_line.hpp"

#include <unistd.h>

#include <string>

namespace cli {

void write_to_standard_error(std::string_view text) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

StatusLine::StatusLine() {
  if (isatty(STDERR_FILENO) != 0) drawer_ = std::thread([this] { draw_until_finished(); });
}

StatusLine::~StatusLine() { erase(); }

void StatusLine::erase() {
  if (!drawer_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  wake_.notify_one();
  drawer_.join();
}

void StatusLine::begin(const char* phase) {
  const std::lock_guard lock(mutex_);
  phase_ = phase;
  phase_start_ = Clock::now();
  stale_share_ = progress_.done();
}

void StatusLine::draw_until_finished() {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  if (wake_.wait_for(lock, 500ms, [&] { return finished_; })) return;
  do {
    std::string line = std::string(erase_line) + "sunder: " + phase_;
    if (const double share = progress_.done(); share != stale_share_ && share > 0 && share < 1) {
      line.append(" ").append(std::to_string(static_cast<int>(100 * share))).append("%");
    }
    write_to_standard_error(line + ", " + std::to_string((Clock::now() - phase_start_) / 1s) +
                            " s");
  } while (!wake_.wait_for(lock, 200ms, [&] { return finished_; }));
  write_to_standard_error(erase_line);
}

}  // namespace cli
