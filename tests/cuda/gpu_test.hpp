/// What the tests of the GPU share: a fixture that skips without one, and arrays on it.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>
#include <vector>

#include "sunder/sunder.hpp"
#include "support/arrays.hpp"
#include "support/failure.hpp"
#include "support/reference.hpp"

namespace sunder::test {

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;

/// Has a stream that the legacy one does not order, so that work on a wrong stream shows.
class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  }
  void TearDown() override {
    if (stream != nullptr) must(cudaStreamDestroy(stream));
  }

  cudaStream_t stream = nullptr;
};

/// What `enqueue` puts on a stream, as a graph.
class Captured {
 public:
  Captured(cudaStream_t stream, const std::function<void()>& enqueue) : stream_(stream) {
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(enqueue());
    must(cudaStreamEndCapture(stream, &graph_));
    must(cudaGraphInstantiateWithFlags(&executable_, graph_, 0));
  }
  Captured(const Captured&) = delete;
  Captured& operator=(const Captured&) = delete;
  ~Captured() {
    cudaGraphExecDestroy(executable_);
    cudaGraphDestroy(graph_);
  }

  void launch() const { must(cudaGraphLaunch(executable_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

template <class T>
class DeviceArray {
 public:
  DeviceArray(const T* values, std::size_t count) : count_(count) {
    must(cudaMalloc(reinterpret_cast<void**>(&data_), count * sizeof(T)));
    assign(values);
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.data(), values.size()) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  void assign(const T* values) {
    must(cudaDeviceSynchronize());
    must(cudaMemcpy(data_, values, count_ * sizeof(T), cudaMemcpyHostToDevice));
    must(cudaDeviceSynchronize());
  }
  /// Waits for `stream` alone.
  [[nodiscard]] std::vector<T> fetch(cudaStream_t stream) const {
    std::vector<T> values(count_);
    must(cudaMemcpyAsync(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost, stream));
    must(cudaStreamSynchronize(stream));
    return values;
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] ArrayView<T> view() const {
    return {data_, static_cast<std::int64_t>(count_), Memory::device};
  }

 private:
  std::size_t count_;
  T* data_ = nullptr;
};

/// An `Array` and its copy on the device.
template <class Scalar>
class DeviceMatrix {
 public:
  explicit DeviceMatrix(Array<Scalar> array) : host_(std::move(array)), device_(host_.elements) {}

  [[nodiscard]] DenseView<Scalar> view() {
    DenseView<Scalar> view = host_.view();
    view.data = device_.data();
    view.memory = Memory::device;
    return view;
  }
  const Array<Scalar>& fetch(cudaStream_t stream) {
    host_.elements = device_.fetch(stream);
    return host_;
  }

 private:
  Array<Scalar> host_;
  DeviceArray<Scalar> device_;
};

}  // namespace sunder::test
