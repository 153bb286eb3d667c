/// What every public call does around its work: it is timed, and reports exhausted memory.
#pragma once

#include <chrono>
#include <memory>

#include "base/message.hpp"
#include "base/out_of_memory.hpp"
#include "sunder/errors.hpp"

namespace sunder::engine {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <class State>
State& alive(const std::unique_ptr<State>& state, const char* name = "factor") {
  if (!state) throw InputError(message("this ", name, " was moved from"));
  return *state;
}

}  // namespace sunder::engine
