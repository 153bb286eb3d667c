/// Divides the columns of a sweep into slabs, and the slabs among the threads.
#pragma once

#include <algorithm>
#include <atomic>

#include "cpu/plan.hpp"

namespace sunder::cpu {

/// How a call is divided. A column has other bits only if it is a slab by itself, and whether the
/// last one is does not depend on the threads.
struct Division {
  Index columns = 1;
  Offset slabs = 1;
  /// Slabs in work at once.
  Offset streams = 1;
  /// Whether each slab is itself spread over the tree's tasks.
  bool by_tree = false;

  [[nodiscard]] bool parallel() const { return streams > 1 || by_tree; }
};

/// `border_rows` is what a slab needs beyond its n rows.
Division divide(const Plan& plan, Offset border_rows, Offset columns);

/// Hands each slab of a call to one of the streams.
class SlabQueue {
 public:
  SlabQueue(const Division& division, Offset columns) : division_(division), columns_(columns) {}

  [[nodiscard]] bool empty() const { return next_ >= division_.slabs; }

  /// Calls `body(first_column, columns)` until no slab is left.
  template <class Body>
  void drain(const Body& body) {
    // Tiny slabs are drawn many at a time, so that each thread streams through its own memory.
    const Offset draw = std::max<Offset>(1, division_.slabs / (64 * division_.streams));
    const Offset width = division_.columns;
    for (Offset drawn = 0; (drawn = next_.fetch_add(draw)) < division_.slabs;) {
      const Offset end = std::min(columns_, (drawn + draw) * width);
      for (Offset first = drawn * width; first < end; first += width) {
        body(first, static_cast<Index>(std::min(width, end - first)));
      }
    }
  }

 private:
  Division division_;
  Offset columns_;
  std::atomic<Offset> next_ = 0;
};

}  // namespace sunder::cpu
