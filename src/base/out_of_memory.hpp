/// How the public calls report that the host's memory ran out.
#pragma once

#include <new>
#include <stdexcept>

#include "base/message.hpp"
#include "sunder/errors.hpp"

namespace sunder {

/// Made while there is memory. A copy shares its words, and so needs none.
inline const MemoryError spare_memory_error("out of host memory");

[[noreturn]] inline void throw_out_of_memory(const char* phase, const char* reason = "") {
  try {
    throw MemoryError(message("out of host memory during ", phase, reason));
  } catch (const std::bad_alloc&) {
    throw MemoryError(spare_memory_error);
  }
}

/// Runs `work`, and turns a failed host allocation into a `MemoryError` that names `phase`.
template <class Work>
auto reporting_memory(const char* phase, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw_out_of_memory(phase);
  } catch (const std::length_error&) {
    throw_out_of_memory(phase, ": an array is too long");
  }
}

}  // namespace sunder
