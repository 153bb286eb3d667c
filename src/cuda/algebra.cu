#include "cuda/algebra.hpp"

#include <algorithm>

#include "cuda/memory.hpp"
#include "cuda/residual_kernels.hpp"
#include "cuda/runtime.hpp"
#include "cuda/transfer.hpp"
#include "plan/algebra.hpp"

namespace sunder::cuda {
namespace {

constexpr int threads = 256;

template <class Body>
constexpr bool may_idle = requires(const Body& body) {
  body.idle();
};

/// One thread a call. Neighbours share a row, as the engine's own columns are row-major.
template <class W, class Body>
__global__ void __launch_bounds__(threads)
    step_kernel(const __grid_constant__ Body body, Offset calls, Offset columns) {
  const Offset call = Offset{blockIdx.x} * threads + threadIdx.x;
  if (call >= calls) return;
  if constexpr (may_idle<Body>) {
    if (body.idle()) return;
  }
  const Offset row = columns == 1 ? call : call / columns;
  body.template run<W>(row, call - row * columns);
}

/// A thread takes every `stride`-th row of a column, so that few meet at the column's maximum.
template <class W>
__global__ void __launch_bounds__(threads)
    exponents_kernel(const __grid_constant__ FindColumnExponents step, Offset rows, Offset columns,
                     Offset stride) {
  const Offset call = Offset{blockIdx.x} * threads + threadIdx.x;
  if (call >= stride * columns) return;
  const Offset column = call % columns;
  int largest = FindColumnExponents::of_zero;
#pragma unroll 4
  for (Offset k = call / columns; k < rows; k += stride) {
    largest = max(largest, step.of<W>(k, column));
  }
  step.take(largest, column);
}

struct Launcher {
  bool complex;
  Offset calls;
  Offset columns;
  Stream stream;

  void operator()(const FindColumnExponents& step) const {
    constexpr Offset enough_threads = 1 << 18;
    const Offset rows = calls / columns;
    const Offset stride = std::min(rows, ceil_div(enough_threads, columns));
    const auto kernel = complex ? exponents_kernel<WideComplex> : exponents_kernel<double>;
    kernel<<<ceil_div(stride * columns, threads), threads, 0, stream>>>(step, rows, columns,
                                                                        stride);
  }

  template <class Body>
  void operator()(const Body& body) const {
    if constexpr (std::is_same_v<Body, SumRowParts> || std::is_same_v<Body, FindResidual>) {
      if (run_by_warps(body, complex, stream)) return;
    }
    const auto blocks = static_cast<unsigned>(ceil_div(calls, threads));
    if (complex) {
      step_kernel<WideComplex, Body><<<blocks, threads, 0, stream>>>(body, calls, columns);
    } else {
      step_kernel<double, Body><<<blocks, threads, 0, stream>>>(body, calls, columns);
    }
  }
};

class GpuAlgebra final : public Algebra {
 public:
  explicit GpuAlgebra(MemorySource source) : source_(std::move(source)) {
    const DeviceScope scope(source_.device);
    Workspace::prepare(source_);
  }

  DeviceBlock lasting(Offset bytes, const char* purpose, Stream stream) const override {
    const DeviceScope scope(source_.device);
    const auto block =
        std::make_shared<LastingBlock>(source_, std::max<Offset>(bytes, 1), stream, purpose);
    return {block, block->data()};
  }

  DeviceBlock workspace(Offset bytes, Stream stream) const override {
    const DeviceScope scope(source_.device);
    auto* const block = new Workspace(source_, std::max<Offset>(bytes, 1), stream);
    // The default stream is that of the current device, so the release needs this one too.
    DeviceBlock owner(block->data(), [block, device = source_.device](void* /*data*/) {
      int previous = device;
      cudaGetDevice(&previous);
      if (previous != device) cudaSetDevice(device);
      delete block;
      if (previous != device) cudaSetDevice(previous);
    });
    if (owner.get() == nullptr) throw_no_room(source_, bytes, "the workspace");
    return owner;
  }

  void clear(void* block, Offset bytes, Stream stream) const override {
    const DeviceScope scope(source_.device);
    if (bytes > 0) check(cudaMemsetAsync(block, 0, bytes, stream));
  }

  void copy(void* to, const void* from, Offset bytes, Stream stream) const override {
    const DeviceScope scope(source_.device);
    if (bytes > 0) copy_anywhere(to, from, bytes, stream);
  }

  void send(void* to, const void* host, Offset bytes, Stream stream) const override {
    const DeviceScope scope(source_.device);
    cuda::send(to, host, bytes, stream);
  }

  void fetch(void* host, const void* from, Offset bytes, Stream stream) const override {
    copy(host, from, bytes, stream);
    wait(stream);
  }

  void wait(Stream stream) const override {
    const DeviceScope scope(source_.device);
    check(cudaStreamSynchronize(stream));
  }

  void run(const Step& step, bool complex, Offset rows, Offset columns,
           Stream stream) const override {
    if (rows == 0 || columns == 0) return;
    const DeviceScope scope(source_.device);
    std::visit(Launcher{complex, rows * columns, columns, stream}, step);
    check(cudaGetLastError());
  }

 private:
  MemorySource source_;
};

}  // namespace

std::shared_ptr<const Algebra> make_algebra(int device, std::shared_ptr<Allocator> allocator) {
  return std::make_shared<GpuAlgebra>(MemorySource{device, std::move(allocator)});
}

}  // namespace sunder::cuda
