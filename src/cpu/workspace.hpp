/// The memory that a call works in.
///
/// Fresh pages cost a solve about as much as a pass over them, and threads wait for one another to
/// get them. So large blocks go back to one pool for the process, which the kernel may take from
/// when memory is short, and which is emptied with the last `Workspaces`.
#pragma once

#include <cstddef>
#include <list>
#include <optional>

#include "cpu/buffer.hpp"

namespace sunder::cpu {

/// Holds the pool.
class Workspaces {
 public:
  Workspaces();
  Workspaces(const Workspaces&) = delete;
  Workspaces& operator=(const Workspaces&) = delete;
  ~Workspaces();

  /// Smaller blocks are left to the heap.
  static constexpr Offset least_kept_bytes = 1 << 20;
  /// Of all the blocks in the pool together.
  static constexpr Offset most_kept_bytes = 1 << 30;
};

/// Aligned to a cache line, and not initialized.
class Workspace {
 public:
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
  /// A list of one, which goes back to the pool without an allocation.
  std::list<Block> large_;
};

}  // namespace sunder::cpu
