/// Factors large fronts right-looking, by block columns.
///
/// An urgent stream factors a block column and at once updates the next. Meanwhile other streams
/// apply it to the rest of the front. A block column always belongs to the same one of them, so its
/// sums keep their order.
#pragma once

#include <functional>
#include <vector>

#include "cuda/cublas.hpp"
#include "cuda/runtime.hpp"

namespace sunder::cuda {

class LargeFronts {
 public:
  /// Several products at once fill the multiprocessors that the end of each leaves idle.
  static constexpr int update_streams = 3;
  static constexpr Offset workspace_bytes = (update_streams + 1) * cublas_workspace_bytes;

  explicit LargeFronts(std::byte* workspace);

  /// Enqueues the work on an assembled front, in the order of `stream`.
  /// `factor_block_column(number, stream)` enqueues the panel kernel.
  template <class T>
  void factor(const FactorView<T>& factor, const Front& front,
              const std::function<void(Index, Stream)>& factor_block_column, Stream stream) const;

 private:
  std::vector<Lane> lanes_;
  OwnedEvent event_ = make_event();
  OwnedEvent next_ready_ = make_event();
};

}  // namespace sunder::cuda
