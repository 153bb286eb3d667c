#include "engine/caller_array.hpp"

#include <algorithm>

namespace sunder::engine {

CallerArray::CallerArray(const DenseShape& shape, const Analyzed& analyzed, Offset slab,
                         const Work& work)
    : shape_(shape), work_(work) {
  if ((shape.memory == Memory::device) != analyzed.on_gpu()) {
    staged_ = work.algebra->workspace(shape.rows * slab * shape.element_bytes, work.stream);
  }
}

Columns CallerArray::load(Offset first, Offset columns) const {
  if (staged_) transfer(first, columns, false);
  return view(first, columns);
}

Columns CallerArray::view(Offset first, Offset columns) const {
  const bool single = shape_.element_bytes == work_.element_bytes(true);
  void* const data = staged_ ? staged_.get() : own(first);
  if (shape_.layout == Layout::column_major) {
    return {data, single, 1, staged_ ? shape_.rows : shape_.leading};
  }
  return {data, single, staged_ ? columns : shape_.leading, 1};
}

void CallerArray::store(Offset first, Offset columns) const {
  if (staged_) transfer(first, columns, true);
}

std::byte* CallerArray::own(Offset first) const {
  const Offset stride = shape_.layout == Layout::column_major ? shape_.leading : 1;
  return static_cast<std::byte*>(const_cast<void*>(shape_.data)) +
         first * stride * shape_.element_bytes;
}

void CallerArray::transfer(Offset first, Offset columns, bool outward) const {
  const bool by_columns = shape_.layout == Layout::column_major;
  const std::size_t pitch = shape_.leading * shape_.element_bytes;
  const gpu::Runs runs{
      static_cast<std::size_t>((by_columns ? shape_.rows : columns) * shape_.element_bytes),
      static_cast<std::size_t>(by_columns ? columns : shape_.rows)};
  if (outward) {
    gpu::upload(own(first), pitch, staged_.get(), runs, work_.stream);
  } else {
    gpu::download(staged_.get(), own(first), pitch, runs, work_.stream);
  }
}

Offset slab_columns(const Analyzed& analyzed, Offset columns) {
  const Offset entries = analyzed.report().factor_entries;
  const Offset n = analyzed.size();
  // A GPU sweeps a few columns no sooner than 64, and a CPU waits for memory below 48.
  const Offset elements =
      analyzed.on_gpu()
          ? std::clamp<Offset>(std::max(entries, 64 * n), 1 << 25, 1 << 26)
          : std::clamp<Offset>(48 * n, 1 << 20, std::clamp<Offset>(entries / 4, 1 << 22, 1 << 24));
  const Offset fitting = std::clamp<Offset>(elements / n, 8, 1 << 14);
  const Offset unit = analyzed.on_gpu() && fitting > 64 ? 64 : 8;
  return columns <= fitting ? columns : fitting / unit * unit;
}

}  // namespace sunder::engine
