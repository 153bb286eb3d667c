#include "faults/malloc.hpp"

#include <cerrno>
#include <cstdlib>

#include "faults/sanitized.hpp"
#include "support/heap/heap.hpp"

constinit thread_local bool sunder::test::heap_grants_malloc = false;

#if defined(__GLIBC__) && !defined(SUNDER_SANITIZED)
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void* __libc_malloc(std::size_t size);

extern "C" __attribute__((visibility("default"))) void* malloc(std::size_t size) noexcept {
  if (!sunder::test::heap_grants_malloc || sunder::test::heap.grants(size)) {
    return __libc_malloc(size);
  }
  errno = ENOMEM;
  return nullptr;
}
#endif
