/// Loops that use the threads of the current arena when they are long, and start none when they are
/// short. Where the pieces begin may depend on the thread count, so a body's result must not.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "base/buffer.hpp"
#include "base/index.hpp"

namespace sunder {

/// The number of array elements that it pays to hand to another thread.
inline constexpr Offset task_elements = 16384;

inline int available_threads() { return tbb::this_task_arena::max_concurrency(); }

/// Calls `body(begin, end)` on pieces of [0, count), which together touch about `work` elements.
template <class Count, class Body>
void for_pieces(Count count, Offset work, const Body& body) {
  if (count < 2 || work < 2 * task_elements || available_threads() == 1) {
    if (count > 0) body(Count{0}, count);
    return;
  }
  const Offset grain = std::max<Offset>(1, count / (work / task_elements));
  tbb::parallel_for(
      tbb::blocked_range<Count>(0, count, grain),
      [&](const tbb::blocked_range<Count>& piece) { body(piece.begin(), piece.end()); });
}

template <class Count, class Body>
void for_each_index(Count count, Offset work, const Body& body) {
  for_pieces(count, work, [&](Count begin, Count end) {
    for (Count i = begin; i < end; ++i) body(i);
  });
}

inline void copy_bytes(void* to, const void* from, Offset bytes) {
  for_pieces(bytes, bytes / 8, [&](Offset begin, Offset end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                end - begin);
  });
}

/// Lowers an integer that other threads may be lowering too; `raise_shared` is the reverse.
template <class Integer>
void lower_shared(Integer& shared, Integer value) {
  const std::atomic_ref least(shared);
  for (Integer seen = least; value < seen && !least.compare_exchange_weak(seen, value);) {
  }
}

template <class Integer>
void raise_shared(Integer& shared, Integer value) {
  const std::atomic_ref most(shared);
  for (Integer seen = most; value > seen && !most.compare_exchange_weak(seen, value);) {
  }
}

/// The sum of the integers `term(i)` over [0, count).
template <class Count, class Term>
Offset sum_over(Count count, Offset work, const Term& term) {
  std::atomic<Offset> total = 0;
  for_pieces(count, work, [&](Count begin, Count end) {
    Offset sum = 0;
    for (Count i = begin; i < end; ++i) sum += term(i);
    total += sum;
  });
  return total;
}

/// The least i in [0, count) for which `holds(i)`, or `count`.
template <class Count, class Test>
Count first_where(Count count, Offset work, const Test& holds) {
  std::atomic<Count> first = count;
  for_pieces(count, work, [&](Count begin, Count end) {
    if (begin > first) return;
    Count i = begin;
    while (i < end && !holds(i)) ++i;
    if (i == end) return;
    for (Count seen = first; i < seen && !first.compare_exchange_weak(seen, i);) {
    }
  });
  return first;
}

/// Where each of `count` lists starts when they are laid end to end, and then their total length.
template <class Starts = Buffer<Offset>, class Length>
Starts list_starts(Index count, Offset work, const Length& length) {
  Starts start(static_cast<std::size_t>(count) + 1);
  start[0] = 0;
  for_each_index(count, work, [&](Index i) { start[i + 1] = length(i); });
  for (Index i = 0; i < count; ++i) start[i + 1] += start[i];
  return start;
}

/// A stable counting sort. `visit(item, emit)` calls `emit(bucket, value)` for each of the item's
/// values, `values` in all. They come out in `sorted` by bucket, then in the order of emission.
/// Returns where each bucket starts.
template <class Value, class Visit>
Buffer<Offset> sort_into_buckets(Index buckets, Offset items, Offset values, const Visit& visit,
                                 Buffer<Value>& sorted) {
  // Each slice of the items counts on its own; together the counters never outnumber the values.
  const Offset slices =
      std::clamp<Offset>(values / std::max<Offset>(buckets, task_elements), 1, available_threads());
  Buffer<Offset> counters(slices * buckets);
  const auto visit_slice = [&](Offset slice, const auto& emit) {
    for (Offset i = items * slice / slices; i < items * (slice + 1) / slices; ++i) visit(i, emit);
  };
  for_each_index(slices, values, [&](Offset slice) {
    Offset* count = counters.data() + slice * buckets;
    std::fill_n(count, buckets, 0);
    visit_slice(slice, [count](Index bucket, const Value& /*value*/) { ++count[bucket]; });
  });
  Buffer<Offset> start = list_starts(buckets, slices * buckets, [&](Index bucket) {
    Offset before = 0;
    for (Offset slice = 0; slice < slices; ++slice) {
      before += std::exchange(counters[slice * buckets + bucket], before);
    }
    return before;
  });
  sorted.resize(start.back());
  for_each_index(slices, values, [&](Offset slice) {
    Offset* next = counters.data() + slice * buckets;
    visit_slice(slice, [&](Index bucket, const Value& value) {
      sorted[start[bucket] + next[bucket]++] = value;
    });
  });
  return start;
}

}  // namespace sunder
