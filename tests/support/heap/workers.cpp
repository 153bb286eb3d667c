#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <latch>

#include "support/heap/heap.hpp"

void sunder::test::start_all_workers() {
  using tbb::global_control;
  const auto threads =
      static_cast<int>(global_control::active_value(global_control::max_allowed_parallelism));
  std::latch started(threads);
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_for(
        0, threads, [&](int /*task*/) { started.arrive_and_wait(); }, tbb::simple_partitioner());
  });
}
