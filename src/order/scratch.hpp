/// Memory for arrays that die in the reverse order of their birth. Reusing it spares nested
/// dissection the page faults of its many short-lived graphs.
#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/buffer.hpp"
#include "base/index.hpp"

namespace sunder::dissection {

struct Stack {
  struct Top {
    std::size_t block = 0;
    std::size_t used = 0;
  };
  std::vector<Buffer<std::byte>> blocks;
  Top top;
};

/// A stack for each thread. A task that a waiting thread takes on ends before that wait does, so
/// each stack keeps its order.
using Stacks = tbb::enumerable_thread_specific<Stack>;

/// Frees what was taken from it when it ends. Only the thread that made it may take from it, and
/// only while it is that thread's newest; any thread may use the arrays.
class Scratch {
 public:
  explicit Scratch(Stacks& stacks) : stacks_(stacks), stack_(stacks.local()), bottom_(stack_.top) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { stack_.top = bottom_; }

  [[nodiscard]] Stacks& stacks() const { return stacks_; }

  /// The elements are unset.
  template <class T>
  T* take(Offset count) {
    const std::size_t bytes = round_up(count * sizeof(T), alignof(std::max_align_t));
    Stack::Top& top = stack_.top;
    std::vector<Buffer<std::byte>>& blocks = stack_.blocks;
    while (top.block < blocks.size() && top.used + bytes > blocks[top.block].size()) {
      top = {top.block + 1, 0};
    }
    if (top.block == blocks.size()) blocks.emplace_back(std::max(2 * bytes, least_block));
    std::byte* first = blocks[top.block].data() + top.used;
    top.used += bytes;
    return reinterpret_cast<T*>(first);
  }

  template <class T>
  T* filled(Offset count, T value) {
    T* array = take<T>(count);
    std::fill_n(array, count, value);
    return array;
  }

 private:
  static constexpr std::size_t least_block = std::size_t{1} << 20;

  Stacks& stacks_;
  Stack& stack_;
  Stack::Top bottom_;
};

}  // namespace sunder::dissection
