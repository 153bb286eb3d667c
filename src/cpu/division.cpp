#include "cpu/division.hpp"

namespace sunder::cpu {
namespace {

/// All the slabs of a call together stay within this, unless one of the narrowest is larger.
constexpr Offset workspace_bytes = Offset{512} << 20;

/// A row of it is a whole number of tiles for every instruction set.
Offset widest_slab(const Plan& plan) {
  constexpr Offset tile_bytes = 192;
  constexpr Offset first_level_cache = 16 << 10;
  const Offset n = plan.tree().size();
  const Offset tiles = 2 * tile_bytes * n > workspace_bytes
                           ? 1
                           : std::max<Offset>(2, first_level_cache / (n * tile_bytes));
  return tiles * tile_bytes / plan.scalar_bytes;
}

/// A tree with few branches, such as a band's, leaves threads idle unless the slabs are narrower.
Offset columns_for_threads(const Plan& plan, Offset columns, int threads) {
  const Offset widest = widest_slab(plan);
  const Offset slabs = std::max<Offset>(threads / std::ssize(plan.schedule.leaves), 1);
  const Offset line = static_cast<Offset>(cache_line) / plan.scalar_bytes;
  Offset width = round_up(ceil_div(columns, slabs), line);
  while (width < widest && (columns % width == 1) != (columns % widest == 1)) width += line;
  return std::min({width, widest, columns});
}

}  // namespace

Division divide(const Plan& plan, Offset border_rows, Offset columns) {
  const Offset n = plan.tree().size();
  const double work = 4 * static_cast<double>(plan.factor_elements + 8 * n) *
                      static_cast<double>(std::max<Offset>(columns, 8));
  const int threads = work < least_parallel_work ? 1 : plan.workers.count();
  Division division;
  division.columns = static_cast<Index>(columns_for_threads(plan, columns, threads));
  division.slabs = ceil_div(columns, division.columns);
  const Offset slab_bytes = (n + border_rows) * division.columns * plan.scalar_bytes;
  division.streams = std::clamp<Offset>(workspace_bytes / slab_bytes, 1,
                                        std::min<Offset>(threads, division.slabs));
  // With few slabs, the threads that run out of them help with the trees of the last.
  division.by_tree = threads > 1 && plan.factor_threads > 1 &&
                     (division.streams < threads || division.slabs < 8 * threads);
  return division;
}

}  // namespace sunder::cpu
