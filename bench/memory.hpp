/// The benchmark's own arrays, where a solver wants them. Only this file's source calls CUDA.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "sunder/views.hpp"

namespace bench {

/// The current GPU's name. Throws if there is none.
std::string gpu_name();

/// Waits for all work on the GPU, if `memory` is there.
void synchronize(sunder::Memory memory);

/// A host array and, for device memory, its twin on the GPU. The host array must outlive it.
class Mirror {
 public:
  /// With `floats`, the host's array is made of doubles, and the solver sees them rounded. Sizes
  /// are always those of the host's.
  Mirror(void* host, std::size_t bytes, sunder::Memory memory, bool floats);
  template <class T>
  Mirror(std::vector<T>& host, sunder::Memory memory, bool floats = false)
      : Mirror(host.data(), host.size() * sizeof(T), memory, floats) {}

  /// The array that the solver sees.
  [[nodiscard]] void* data() const { return device_ ? device_.get() : on_host(); }
  /// Fills its start with NaN, so that a result that is not written cannot pass for right.
  void poison(std::size_t bytes);
  /// Brings its start to the host array.
  void fetch(std::size_t bytes);

 private:
  [[nodiscard]] void* on_host() const { return floats_ ? floats_->data() : host_; }
  [[nodiscard]] std::size_t seen(std::size_t bytes) const { return floats_ ? bytes / 2 : bytes; }

  void* host_;
  std::unique_ptr<std::vector<float>> floats_;
  std::shared_ptr<void> device_;
};

}  // namespace bench
