/// Memory for numbers: aligned to a cache line, and not initialized.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

#include "base/index.hpp"

namespace sunder::cpu {

inline constexpr std::size_t cache_line = 64;

/// Calls `madvise` on the whole huge pages of a block.
inline void advise_on_huge_pages(void* block, std::size_t bytes, int advice) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, block, bytes) != nullptr) {
    madvise(block, bytes / huge_page * huge_page, advice);
  }
}

template <class T>
class Buffer {
 public:
  explicit Buffer(Offset size) : data_(allocate(size)) {}

  [[nodiscard]] T* data() const { return data_.get(); }
  T& operator[](Offset index) const { return data_.get()[index]; }

 private:
  struct Release {
    void operator()(T* block) const { ::operator delete (block, std::align_val_t{cache_line}); }
  };

  static T* allocate(Offset size) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(size, sizeof(T), &bytes)) throw std::bad_alloc();
    void* const block = ::operator new (bytes, std::align_val_t{cache_line});
#ifdef MADV_HUGEPAGE
    // Huge pages make the first touch cheaper, and spare the TLB a miss for each column of a front.
    advise_on_huge_pages(block, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(block);
  }

  std::unique_ptr<T, Release> data_;
};

}  // namespace sunder::cpu
