#include "cuda/dense_kernels.hpp"

#include <optional>
#include <utility>

#include "cuda/block_column.hpp"
#include "cuda/cublas.hpp"
#include "cuda/memory.hpp"
#include "cuda/runtime.hpp"

namespace sunder::cuda {
namespace {

/// Several products at once fill the multiprocessors that the end of each leaves idle.
constexpr int side_lanes = 3;
/// Of each handle. Products as shallow as a block column need little.
constexpr Offset workspace_bytes = Offset{8} << 20;

template <class T>
class GpuKernels final : public DenseKernels {
  using Op = Cublas::Op;
  using State = BlockColumnState<T>;
  static_assert((side_lanes + 1) * workspace_bytes + sizeof(State) <= dense_kernel_bytes);

 public:
  GpuKernels(const MemorySource& source, bool needed) : device_(source.device) {
    if (!needed) return;
    block_.emplace(source, dense_kernel_bytes, stream(), "the work on block columns");
    Cutter cutter(block_->data());
    cublas_.emplace(stream(), cutter.take<std::byte>(workspace_bytes), workspace_bytes);
    for (int lane = 0; lane < side_lanes; ++lane)
      lanes_.emplace_back(false, cutter.take<std::byte>(workspace_bytes), workspace_bytes);
    state_ = cutter.take<State>(1);
    BlockColumnKernels<T>::prepare();
  }
  GpuKernels(const GpuKernels&) = delete;
  GpuKernels& operator=(const GpuKernels&) = delete;
  ~GpuKernels() override {
    when_idle(device_, [&] {
      lanes_.clear();
      cublas_.reset();
    });
  }

  [[nodiscard]] Stream stream() const override { return stream_.get(); }

  void subtract_product(DenseBlock c, DenseBlock a, DenseBlock b, Index rows, Index columns,
                        Index depth) const override {
    const DeviceScope scope(device_);
    cublas().template subtract<T>(c, a, b, Op::adjoint, rows, columns, depth);
  }

  void subtract_beside(DenseBlock c, DenseBlock a, DenseBlock b, Index rows, Index columns,
                       Index depth) const override {
    const DeviceScope scope(device_);
    const Lane& lane = lanes_[turns_++ % side_lanes];
    lane.cublas.subtract<T>(c, a, b, Op::adjoint, rows, columns, depth);
  }

  void meet() const override {
    const DeviceScope scope(device_);
    const int used = std::min(std::exchange(turns_, 0), side_lanes);
    for (int lane = 0; lane < used; ++lane) order(lanes_[lane].stream.get(), stream(), event_);
    check(cudaEventRecord(event_.get(), stream()));
    for (const Lane& lane : lanes_) check(cudaStreamWaitEvent(lane.stream.get(), event_.get()));
  }

  [[nodiscard]] bool speculate(const Speculation& block) const override {
    const DeviceScope scope(device_);
    BlockColumnKernels<T>::run(block, state_, stream());
    return true;
  }

  [[nodiscard]] std::vector<std::complex<double>> speculated(Index count) const override {
    const DeviceScope scope(device_);
    const State state = fetch(state_, stream());
    std::vector<std::complex<double>> pivots(state.failed != 0 ? 0 : count);
    for (std::size_t k = 0; k < pivots.size(); ++k) {
      if constexpr (is_complex<T>) pivots[k].imag(state.pivots[k].im);
      pivots[k].real(real_part(state.pivots[k]));
    }
    return pivots;
  }

  void solve_rows(DenseBlock l, Index size, DenseBlock x, Index rows) const override {
    const DeviceScope scope(device_);
    cublas().template solve_rows<T>(l, Op::adjoint, size, x, rows);
  }

  [[nodiscard]] Index width(Index columns) const override { return columns; }

  /// cuBLAS sees xᵀ.
  void sweep(DenseBlock l, Index rows, Index pivots, void* x, Index width,
             bool transposed) const override {
    const DeviceScope scope(device_);
    const DenseBlock solved{x, width};
    const DenseBlock rest{static_cast<T*>(x) + Offset{pivots} * width, width};
    const DenseBlock below{static_cast<T*>(l.data) + pivots, l.leading};
    if (transposed) {
      cublas().template subtract<T>(solved, rest, below, Op::plain, width, pivots, rows - pivots);
      cublas().template solve_rows<T>(l, Op::plain, pivots, solved, width);
    } else {
      cublas().template solve_rows<T>(l, Op::transposed, pivots, solved, width);
      cublas().template subtract<T>(rest, solved, below, Op::transposed, width, rows - pivots,
                                    pivots);
    }
  }

 private:
  [[nodiscard]] const Cublas& cublas() const { return cublas_.value(); }

  int device_;
  OwnedStream stream_ = make_stream(true);
  OwnedEvent event_ = make_event();
  std::optional<LastingBlock> block_;
  std::optional<Cublas> cublas_;
  std::vector<Lane> lanes_;
  /// The products that the lanes have taken since they last met.
  mutable int turns_ = 0;
  State* state_ = nullptr;
};

}  // namespace

template <class Scalar>
std::unique_ptr<DenseKernels> make_dense_kernels(int device, std::shared_ptr<Allocator> allocator,
                                                 bool needed) {
  const DeviceScope scope(device);
  return std::make_unique<GpuKernels<OnDevice<Scalar>>>(MemorySource{device, std::move(allocator)},
                                                        needed);
}

#define SUNDER_INSTANTIATE(Scalar)                                   \
  template std::unique_ptr<DenseKernels> make_dense_kernels<Scalar>( \
      int, std::shared_ptr<Allocator>, bool);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
