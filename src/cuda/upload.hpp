/// Copies the arrays of a plan to the device, in one block, with the current arena's threads.
#pragma once

#include <optional>
#include <vector>

#include "cuda/memory.hpp"
#include "cuda/runtime.hpp"
#include "cuda/transfer.hpp"

namespace sunder::cuda {

/// Runs `place(copy)` twice, where `copy(vector)` gives the vector's address on the device: first
/// to measure `block`, then to fill it. Returns its bytes, when the copies have arrived.
template <class Place>
Offset upload(std::optional<LastingBlock>& block, const MemorySource& source, const char* purpose,
              Place place) {
  Cutter cutter;
  const auto cut = [&]<class T, class Source>(const std::vector<T, Source>& array) {
    return array.empty() ? nullptr : cutter.take<T>(std::ssize(array));
  };
  place(cut);
  const OwnedStream stream = make_stream();
  block.emplace(source, cutter.bytes(), stream.get(), purpose);
  cutter = Cutter(block->data());
  place([&]<class T, class Source>(const std::vector<T, Source>& array) {
    T* const copy = cut(array);
    if (copy != nullptr) send(copy, array.data(), array.size() * sizeof(T), stream.get());
    return copy;
  });
  return cutter.bytes();
}

}  // namespace sunder::cuda
