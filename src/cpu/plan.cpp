#include "cpu/plan.hpp"

#include <algorithm>
#include <utility>

#include "cpu/backend.hpp"
#include "cpu/buffer.hpp"
#include "cpu/kernels.hpp"

namespace sunder::cpu {
namespace {

std::vector<Index> inverse(const std::vector<Index>& permutation) {
  std::vector<Index> result(permutation.size());
  for (Index k = 0; k < std::ssize(permutation); ++k) result[permutation[k]] = k;
  return result;
}

/// Block columns of up to 2 KiB a row: `packed_rows` of them stay in the L2 cache.
Index block_shift(int scalar_bytes) {
  static_assert(widest_block == 1 << 8);
  return scalar_bytes > 8 ? 7 : 8;
}

}  // namespace

Plan::Plan(std::shared_ptr<const Structure> analyzed, int scalar_size, int threads)
    : structure(std::move(analyzed)),
      scalar_bytes(scalar_size),
      workers(threads),
      schedule(make_schedule(tree(), workers.count())),
      factor_threads(schedule.work < least_parallel_work ? 1 : workers.count()),
      pivot_of_original(inverse(tree().order)),
      pivot_of_shown(inverse(structure->shown)) {
  const FrontShape shape{.shift = block_shift(scalar_bytes)};
  FrontLayout layout = lay_out_fronts(tree(), std::vector<FrontShape>(tree().fronts(), shape));
  fronts = std::move(layout.fronts);
  factor_elements = layout.factor_elements;

  const Offset line = static_cast<Offset>(cache_line) / scalar_bytes;
  std::vector<Offset> sizes(fronts.size());
  for (Index f = 0; f < tree().fronts(); ++f) {
    const Front& front = fronts[f];
    sizes[f] = round_up(front.update.elements(front.border), line);
    const Index depth = std::min(front.border_row, front.panel.width());
    scratch_elements = std::max(scratch_elements, cpu::scratch_elements(front.panel.rows, depth));
  }
  const Placement updates = place_blocks(tree(), schedule, sizes);
  update_elements = updates.total;
  for (Index f = 0; f < tree().fronts(); ++f) {
    fronts[f].update.start = updates.start[f];
    sizes[f] = fronts[f].border;
  }
  border_rows = place_blocks(tree(), schedule, sizes);
}

std::shared_ptr<const Plan> make_plan(std::shared_ptr<const Structure> structure, int scalar_bytes,
                                      int threads) {
  return std::make_shared<const Plan>(std::move(structure), scalar_bytes, threads);
}

}  // namespace sunder::cpu
