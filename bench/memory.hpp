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
  Mirror(void* host, std::size_t bytes, sunder::Memory memory);
  template <class T>
  Mirror(std::vector<T>& host, sunder::Memory memory)
      : Mirror(host.data(), host.size() * sizeof(T), memory) {}

  /// The array that the solver sees.
  [[nodiscard]] void* data() const { return device_ ? device_.get() : host_; }
  /// Fills its start with NaN, so that a result that is not written cannot pass for right.
  void poison(std::size_t bytes);
  /// Brings its start to the host array.
  void fetch(std::size_t bytes);

 private:
  void* host_;
  std::shared_ptr<void> device_;
};

}  // namespace bench
