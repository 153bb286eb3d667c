/// Ctrl-C, SIGTERM, SIGHUP and SIGPIPE. The command dies of the signal, so that a script's loop
/// stops too, and does so at once unless it has a file to remove first.
#pragma once

#include "sunder/progress.hpp"

namespace cli {

/// A signal that the parent ignores, as `nohup` does, stays ignored.
void handle_interrupts();

/// While it lives, a first signal only stops `progress`, and the command dies in the destructor.
class DeferredInterrupts {
 public:
  explicit DeferredInterrupts(sunder::Progress& progress);
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();
};

}  // namespace cli
