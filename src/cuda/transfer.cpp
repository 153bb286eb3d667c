#include "cuda/transfer.hpp"

#include <algorithm>
#include <cstddef>
#include <mutex>

#include "cuda/runtime.hpp"
#include "sparse/parallel.hpp"

namespace sunder::cuda {
namespace {

constexpr Offset chunk_bytes = Offset{4} << 20;
constexpr Offset least_staged_bytes = Offset{1} << 20;

/// Two chunks of pinned memory for the whole process: the threads work on one while the other is
/// on its way. The memory is the library's own, so if it cannot be pinned, or a reset of the device
/// unpins it, copies are only slower.
class Stage {
 public:
  /// It is not `usable` for a copy that would gain nothing, or while another thread has it.
  explicit Stage(Offset bytes) : lock_(mutex_, std::defer_lock) {
    if (bytes < least_staged_bytes || available_threads() == 1 || !lock_.try_lock()) return;
    if (memory_ != nullptr) return;
    memory_ = new (std::align_val_t{chunk_bytes}) std::byte[2 * chunk_bytes];
    if (cudaHostRegister(memory_, 2 * chunk_bytes, cudaHostRegisterPortable) != cudaSuccess) {
      cudaGetLastError();
    }
  }

  [[nodiscard]] bool usable() const { return lock_.owns_lock(); }
  /// For the bytes of an array from `offset` on.
  [[nodiscard]] static std::byte* chunk(Offset offset) {
    return memory_ + offset % (2 * chunk_bytes);
  }

 private:
  static inline std::mutex mutex_;
  static inline std::byte* memory_ = nullptr;
  std::unique_lock<std::mutex> lock_;
};

void enqueue(void* to, const void* from, Offset bytes, Stream stream) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

}  // namespace

void send(void* device, const void* host, Offset bytes, Stream stream) {
  const Stage stage(bytes);
  if (!stage.usable()) enqueue(device, host, bytes, stream);
  for (Offset at = 0; stage.usable() && at < bytes; at += chunk_bytes) {
    const Offset length = std::min(chunk_bytes, bytes - at);
    copy_bytes(Stage::chunk(at), static_cast<const std::byte*>(host) + at, length);
    check(cudaStreamSynchronize(stream));
    enqueue(static_cast<std::byte*>(device) + at, Stage::chunk(at), length, stream);
  }
  check(cudaStreamSynchronize(stream));
}

void receive(void* host, const void* device, Offset bytes, Stream stream) {
  const Stage stage(bytes);
  if (!stage.usable()) {
    enqueue(host, device, bytes, stream);
    check(cudaStreamSynchronize(stream));
    return;
  }
  const auto ask_for = [&](Offset at) {
    if (at >= bytes) return;
    enqueue(Stage::chunk(at), static_cast<const std::byte*>(device) + at,
            std::min(chunk_bytes, bytes - at), stream);
  };
  ask_for(0);
  for (Offset at = 0; at < bytes; at += chunk_bytes) {
    check(cudaStreamSynchronize(stream));
    ask_for(at + chunk_bytes);
    copy_bytes(static_cast<std::byte*>(host) + at, Stage::chunk(at),
               std::min(chunk_bytes, bytes - at));
  }
}

}  // namespace sunder::cuda
