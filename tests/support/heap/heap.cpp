/// Every form of `operator new` and `operator delete`, since a sanitizer's own forms would not pair
/// with these. The blocks are `malloc`'s, without a header, so it still guards both their ends.
#include "support/heap/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

constinit sunder::test::Ledger sunder::test::heap;

namespace {

using std::align_val_t;
using std::nothrow_t;
using std::size_t;
using sunder::test::heap;

constexpr align_val_t plain{alignof(std::max_align_t)};

void* try_allocate(size_t bytes, align_val_t alignment) noexcept {
  void* block = nullptr;
  if (!heap.grants(bytes) ||
      posix_memalign(&block, static_cast<size_t>(std::max(alignment, plain)), bytes) != 0) {
    return nullptr;
  }
  heap.took(malloc_usable_size(block));
  return block;
}

void* allocate(size_t bytes, align_val_t alignment) {
  void* const block = try_allocate(bytes, alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void release(void* block) noexcept {
  if (block != nullptr) heap.released(malloc_usable_size(block));
  std::free(block);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-named-parameter)
#define SUNDER_REPLACE(New, Delete)                                                   \
  void* operator New(size_t bytes) { return allocate(bytes, plain); }                 \
  void* operator New(size_t bytes, align_val_t to) { return allocate(bytes, to); }    \
  void* operator New(size_t bytes, const nothrow_t&) noexcept {                       \
    return try_allocate(bytes, plain);                                                \
  }                                                                                   \
  void* operator New(size_t bytes, align_val_t to, const nothrow_t&) noexcept {       \
    return try_allocate(bytes, to);                                                   \
  }                                                                                   \
  void operator Delete(void* block) noexcept { release(block); }                      \
  void operator Delete(void* block, size_t) noexcept { release(block); }              \
  void operator Delete(void* block, align_val_t) noexcept { release(block); }         \
  void operator Delete(void* block, size_t, align_val_t) noexcept { release(block); } \
  void operator Delete(void* block, const nothrow_t&) noexcept { release(block); }    \
  void operator Delete(void* block, align_val_t, const nothrow_t&) noexcept { release(block); }
SUNDER_REPLACE(new, delete)
SUNDER_REPLACE(new[], delete[])
// NOLINTEND(bugprone-macro-parentheses, readability-named-parameter)
