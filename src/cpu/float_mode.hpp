/// How a thread rounds, and whether it flushes subnormal numbers to zero.
#pragma once

#include <cfenv>
#include <cstring>

namespace sunder::cpu {

inline unsigned floating_point_mode() {
#ifdef __x86_64__
  constexpr unsigned status_flags = 0x3f;
  return __builtin_ia32_stmxcsr() & ~status_flags;
#else
  femode_t mode;
  fegetmode(&mode);
  unsigned bits = 0;
  std::memcpy(&bits, &mode, sizeof bits);
  return bits;
#endif
}

/// Calls `work`, and if `flush` is set, with subnormal results turned to zero on x86-64. Intel's
/// processors take over a hundred cycles for each.
template <class Work>
void flushing_if([[maybe_unused]] bool flush, const Work& work) {
#ifdef __x86_64__
  if (flush) {
    constexpr unsigned flush_to_zero = 0x8000;
    const struct Restore {
      unsigned before = __builtin_ia32_stmxcsr();
      ~Restore() { __builtin_ia32_ldmxcsr(before); }
    } restore;
    __builtin_ia32_ldmxcsr(restore.before | flush_to_zero);
    return work();
  }
#endif
  work();
}

}  // namespace sunder::cpu
