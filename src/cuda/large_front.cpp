#include "cuda/large_front.hpp"

#include <algorithm>

namespace sunder::cuda {

LargeFronts::LargeFronts(std::byte* workspace) {
  for (int lane = 0; lane <= update_streams; ++lane) {
    lanes_.emplace_back(lane == update_streams, workspace + lane * cublas_workspace_bytes);
  }
}

template <class T>
void LargeFronts::factor(const FactorView<T>& factor, const Front& front,
                         const std::function<void(Index, Stream)>& factor_block_column,
                         Stream stream) const {
  const Index width = front.panel.width();
  const Index panel_blocks = ceil_div(front.pivots, width);
  const Index blocks = panel_blocks + ceil_div(front.border, width);
  const Lane& urgent = lanes_.back();

  // The products run through the spare rows of the panel, which no other row depends on.
  const auto apply = [&](Index source, Index target, const Lane& lane) {
    const bool in_panel = target < panel_blocks;
    const Trapezoid& shape = in_panel ? front.panel : front.update;
    const Index corner = (in_panel ? target : target - panel_blocks) * width;
    const Index row = in_panel ? corner : front.border_row + corner;
    const Index first = source * width;
    const DenseBlock columns{factor.panels + front.panel.at(row, first),
                             front.panel.leading(first)};
    lane.cublas.subtract<T>({(in_panel ? factor.panels : factor.updates) + shape.at(corner, corner),
                             shape.leading(corner)},
                            columns, columns, Cublas::Op::adjoint,
                            front.border_row + front.border - row,
                            std::min(width, (in_panel ? front.pivots : front.border) - corner),
                            std::min(width, front.pivots - first));
  };

  order(stream, urgent.stream.get(), event_);
  for (Index source = 0; source < panel_blocks; ++source) {
    factor_block_column(source, urgent.stream.get());
    for (int lane = 0; lane < update_streams; ++lane) {
      order(urgent.stream.get(), lanes_[lane].stream.get(), event_);
    }
    Index target = source + 1;
    if (target < panel_blocks) {
      if (source > 0) check(cudaStreamWaitEvent(urgent.stream.get(), next_ready_.get()));
      apply(source, target++, urgent);
    }
    for (; target < blocks; ++target) {
      const Lane& lane = lanes_[target % update_streams];
      apply(source, target, lane);
      if (target == source + 2) check(cudaEventRecord(next_ready_.get(), lane.stream.get()));
    }
  }
  for (const Lane& lane : lanes_) order(lane.stream.get(), stream, event_);
}

#define SUNDER_INSTANTIATE(T)                                           \
  template void LargeFronts::factor(const FactorView<T>&, const Front&, \
                                    const std::function<void(Index, Stream)>&, Stream) const;
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
