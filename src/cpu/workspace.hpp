/// The memory that a call works in.
///
/// Fresh pages cost a solve about as much as a pass over them, and threads wait for one another to
/// get them. So large blocks go back to one pool for the process, which the kernel may take from
/// when memory is short, and which is emptied with the last `Workspaces`.
#pragma once

#include <cstddef>
#include <optional>

#include "cpu/buffer.hpp"
#include "cpu/pool.hpp"

namespace sunder::cpu {

/// Aligned to a cache line, and not initialized.
class Workspace {
 public:
  /// Smaller blocks are left to the heap.
  static constexpr Offset least_kept_bytes = 1 << 20;
  /// Of all the blocks in the pool together.
  static constexpr Offset most_kept_bytes = 1 << 30;

  explicit Workspace(Offset bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>((small_ ? *small_ : large_.front().buffer).data());
  }

  struct Block {
    Offset bytes;
    Buffer<std::byte> buffer;
  };

 private:
  std::optional<Buffer<std::byte>> small_;
  Pool<Block>::Items large_;
};

using Workspaces = Pool<Workspace::Block>;

}  // namespace sunder::cpu
