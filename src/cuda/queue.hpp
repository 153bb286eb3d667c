/// Where launches go: to a stream, or one after another into a graph.
///
/// Graphs are built node by node. Capturing a stream would be shorter, but while any capture runs,
/// no thread of the host program may synchronize the device.
#pragma once

#include <array>
#include <type_traits>

#include "cuda/runtime.hpp"

namespace sunder::cuda {

class Queue {
 public:
  explicit Queue(Stream stream) : stream_(stream) {}
  explicit Queue(cudaGraph_t graph) : graph_(graph) {}

  void zero(Index* counters, Offset count);

  template <class... Arguments>
  void launch(void (*kernel)(Arguments...), int blocks, int threads, int shared_bytes,
              std::type_identity_t<Arguments>... arguments) {
    std::array<void*, sizeof...(Arguments)> pointers = {&arguments...};
    add({reinterpret_cast<void*>(kernel), dim3(blocks), dim3(threads),
         static_cast<unsigned>(shared_bytes), pointers.data(), nullptr});
  }

 private:
  void add(const cudaKernelNodeParams& kernel);

  Stream stream_ = nullptr;
  cudaGraph_t graph_ = nullptr;
  cudaGraphNode_t last_ = nullptr;
};

}  // namespace sunder::cuda
