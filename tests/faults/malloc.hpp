/// zlib and the C library take memory from `malloc` directly.
#pragma once

namespace sunder::test {

/// While set, `heap` also counts and fails this thread's calls of `malloc`, unless a sanitizer has
/// its own `malloc`.
extern constinit thread_local bool heap_grants_malloc;

}  // namespace sunder::test
