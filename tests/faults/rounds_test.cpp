/// A long run of refactorizations and solves holds no more memory at its end than near its start.
#include <malloc.h>

#include <array>

#include "faults/each_kind.hpp"
#include "faults/sanitized.hpp"

namespace sunder::test {
namespace {

constexpr int rounds = 10'000;

/// This sees what CUDA keeps on the host too, such as events and graphs.
std::int64_t malloc_bytes() {
  const struct mallinfo2 now = mallinfo2();
  return static_cast<std::int64_t>(now.uordblks + now.hblkhd);
}

using Rounds = EachKind;
FOR_EACH_KIND(Rounds);

TEST_P(Rounds, TenThousandGrowNoMemory) {
  if (sanitized) GTEST_SKIP() << "the sanitizer keeps the heap, and looks for leaks itself";
  const Graph graph = grid(9, 8);
  const std::array matrices = {Sparse<double>(graph.n, entries_on(graph, {}, 1)),
                               Sparse<double>(graph.n, entries_on(graph, {}, 2)),
                               Sparse<double>(graph.n, entries_on(graph, {}, 3))};
  Array<double> b(random_dense(graph.n, 2, {}));
  Array<double> x(graph.n, 2);
  const auto stream = own_stream(device);
  Factor<double> f = factor(matrices[0].view(), options, stream.get());
  const auto run = [&](int count) {
    for (int round = count - 1; round >= 0; --round) {
      f.refactor(matrices.at(round % matrices.size()).values, 0, stream.get());
      f.solve(b.view(), x.view(), {.measure_errors = round % 2 == 0, .stream = stream.get()});
    }
  };
  // By now it has met every delay that it will meet.
  run(300);
  const Array<double> first = x;
  const std::int64_t blocks = heap.live_blocks;
  const std::int64_t bytes = heap.live_bytes;
  const std::int64_t all_bytes = malloc_bytes();
  const std::int64_t device_bytes = card.live_bytes;
  run(rounds);

  EXPECT_EQ(heap.live_blocks, blocks);
  EXPECT_EQ(card.live_bytes, device_bytes);
  // Bytes depend on which free block serves a request; a block for each round would be 32 or more.
  EXPECT_LE(heap.live_bytes, bytes + 256);
  EXPECT_LE(malloc_bytes(), all_bytes + 16 * rounds);
  EXPECT_TRUE(x.has_bits_of(first));
  EXPECT_EQ(device_bytes > 0, is_gpu(device));
}

}  // namespace
}  // namespace sunder::test
