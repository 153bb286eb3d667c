/// Memory that grows when pivots are delayed, and the account that holds it to a limit.
#pragma once

#include <atomic>
#include <optional>

#include "base/message.hpp"
#include "cpu/buffer.hpp"
#include "sunder/errors.hpp"

namespace sunder::cpu {

/// Threads may use it at once.
class Ledger {
 public:
  explicit Ledger(Offset bytes) : bytes_(bytes) {}

  /// 0 for none.
  void set_limit(Offset limit) { limit_ = limit; }
  [[nodiscard]] Offset bytes() const { return bytes_; }

  template <class T>
  Buffer<T> take(Offset size) {
    const Offset wanted = size * Offset{sizeof(T)};
    const Offset total = bytes_ += wanted;
    try {
      if (limit_ == 0 || total <= limit_) return Buffer<T>(size);
      throw MemoryError(message("delayed pivots make the factor need at least ", total,
                                " bytes, and memory_limit is ", limit_,
                                "; raise it, or lower the pivot threshold"));
    } catch (...) {
      bytes_ -= wanted;
      throw;
    }
  }
  void give_back(Offset bytes) { bytes_ -= bytes; }

 private:
  std::atomic<Offset> bytes_;
  Offset limit_ = 0;
};

/// A block that is part of someone's arena, or its own. Growing loses what it held.
template <class T>
class Room {
 public:
  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] Offset size() const { return size_; }

  /// For an empty room.
  void borrow(T* data, Offset size) {
    data_ = data;
    size_ = size;
  }
  /// For an empty room, whose bytes the ledger has already.
  void own(Offset size) { borrow(own_.emplace(size).data(), size); }

  /// Grows to exactly `size`, if it is smaller.
  T* fit(Offset size, Ledger& ledger) {
    if (size > size_) {
      clear(ledger);
      borrow(own_.emplace(ledger.take<T>(size)).data(), size);
    }
    return data_;
  }
  /// Grows with a margin, since other values delay a few pivots more or less.
  T* reserve(Offset size, Ledger& ledger) {
    return size > size_ ? fit(size + size / 8, ledger) : data_;
  }

  void clear(Ledger& ledger) {
    if (own_) ledger.give_back(size_ * Offset{sizeof(T)});
    own_.reset();
    borrow(nullptr, 0);
  }
  void clear_if_own(Ledger& ledger) {
    if (own_) clear(ledger);
  }

 private:
  T* data_ = nullptr;
  Offset size_ = 0;
  std::optional<Buffer<T>> own_;
};

}  // namespace sunder::cpu
