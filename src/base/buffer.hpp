/// A vector for large arrays that several threads fill.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

namespace sunder {

/// Leaves new elements unset, so that their pages are first touched by whoever fills them, and asks
/// for huge pages under large blocks.
template <class T>
struct UnsetAllocator {
  using value_type = T;

  UnsetAllocator() = default;
  template <class U>
  UnsetAllocator(const UnsetAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* block = std::allocator<T>().allocate(count);
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t bytes = count * sizeof(T);
    if (bytes >= 2 * huge_page) {
      const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
      madvise(reinterpret_cast<char*>(block) + skipped, (bytes - skipped) / huge_page * huge_page,
              MADV_HUGEPAGE);
    }
#endif
    return block;
  }
  void deallocate(T* block, std::size_t count) { std::allocator<T>().deallocate(block, count); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  friend bool operator==(const UnsetAllocator&, const UnsetAllocator&) { return true; }
};

/// `Buffer<T>(count)` and `resize(count)` leave numbers unset; the forms with a value set them.
template <class T>
using Buffer = std::vector<T, UnsetAllocator<T>>;

}  // namespace sunder
