#include "interrupts.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "status_line.hpp"

namespace cli {
namespace {

std::atomic<sunder::Progress*> deferring = nullptr;
std::atomic<int> pending = 0;

/// Makes only calls that are safe in a signal handler.
void die_of(int signal) {
  if (isatty(STDERR_FILENO) != 0) write_to_standard_error(erase_line);
  if (signal == SIGINT) write_to_standard_error("sunder: interrupted\n");
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  const bool first = pending.exchange(signal) == 0;
  if (sunder::Progress* progress = deferring; first && progress != nullptr) {
    progress->stop();
  } else {
    die_of(signal);
  }
}

}  // namespace

void handle_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = on_signal;
    // Without SA_RESTART, a write that waits for a pipe gives up.
    action.sa_flags = 0;
    sigaction(signal, &action, nullptr);
  }
  // A write past `ulimit -f` then fails as one to a full disk does, and leaves no partial file.
  std::signal(SIGXFSZ, SIG_IGN);
}

DeferredInterrupts::DeferredInterrupts(sunder::Progress& progress) { deferring = &progress; }

DeferredInterrupts::~DeferredInterrupts() {
  deferring = nullptr;
  if (pending != 0) die_of(pending);
}

}  // namespace cli
