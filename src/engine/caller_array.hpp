/// One of the caller's dense arrays as the steps of a device see it, a slab of columns at a time.
#pragma once

#include "engine/analyzed.hpp"
#include "engine/arguments.hpp"
#include "engine/work.hpp"

namespace sunder::engine {

/// An array in the other memory goes through a copy, and those calls wait.
class CallerArray {
 public:
  CallerArray(const DenseShape& shape, const Analyzed& analyzed, Offset slab, const Work& work);

  /// For reading.
  [[nodiscard]] Columns load(Offset first, Offset columns) const;
  /// For writing, which `store` completes.
  [[nodiscard]] Columns view(Offset first, Offset columns) const;
  void store(Offset first, Offset columns) const;

 private:
  [[nodiscard]] std::byte* own(Offset first) const;
  void transfer(Offset first, Offset columns, bool outward) const;

  DenseShape shape_;
  Work work_;
  /// Null if the device reads the array itself.
  DeviceBlock staged_;
};

/// The columns that a call takes at once: a bounded number of elements, and never a function of
/// the threads.
Offset slab_columns(const Analyzed& analyzed, Offset columns);

}  // namespace sunder::engine
