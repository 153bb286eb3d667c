#include "cpu/division.hpp"

namespace sunder::cpu {
namespace {

/// All the slabs of a call together stay within this, unless one of the narrowest is larger.
constexpr Offset workspace_bytes = Offset{512} << 20;

}  // namespace

Division divide(const Plan& plan, Offset border_rows, Offset columns) {
  // A row of a slab is a whole number of tiles for every instruction set.
  constexpr Offset tile_bytes = 192;
  constexpr Offset first_level_cache = 16 << 10;
  const Offset n = plan.tree().size();
  const Offset tiles = 2 * tile_bytes * n > workspace_bytes
                           ? 1
                           : std::max<Offset>(2, first_level_cache / (n * tile_bytes));
  Division division;
  division.columns = static_cast<Index>(std::min(columns, tiles * tile_bytes / plan.scalar_bytes));
  division.slabs = ceil_div(columns, division.columns);

  const double work = 4 * static_cast<double>(plan.factor_elements + 8 * n) *
                      static_cast<double>(std::max<Offset>(columns, 8));
  const int threads = work < least_parallel_work ? 1 : plan.workers.count();
  const Offset slab_bytes = (n + border_rows) * division.columns * plan.scalar_bytes;
  division.streams = std::clamp<Offset>(workspace_bytes / slab_bytes, 1,
                                        std::min<Offset>(threads, division.slabs));
  // With few slabs, the threads that run out of them help with the trees of the last.
  division.by_tree = threads > 1 && plan.factor_threads > 1 &&
                     (division.streams < threads || division.slabs < 8 * threads);
  return division;
}

}  // namespace sunder::cpu
