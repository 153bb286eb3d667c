/// Views of the caller's arrays, in host or device memory. A view owns nothing, and Sunder keeps
/// none after the work of the call that took it is done.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>

namespace sunder {

template <class T>
concept ScalarType = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// `double` for `double` and `std::complex<double>`, `float` for the other two.
template <ScalarType Scalar>
using RealOf = typename decltype(std::complex(Scalar{}))::value_type;

enum class Memory { host, device };

/// A contiguous array.
template <class T>
struct ArrayView {
  T* data = nullptr;
  std::int64_t size = 0;
  Memory memory = Memory::host;

  ArrayView() = default;
  ArrayView(T* first, std::int64_t count, Memory where = Memory::host)
      : data(first), size(count), memory(where) {}

  /// Views a host container such as `std::vector`.
  template <std::ranges::contiguous_range Range>
  requires std::convertible_to<decltype(std::ranges::data(std::declval<Range&>())), T*> ArrayView(
      Range&& range)
      : data(std::ranges::data(range)), size(static_cast<std::int64_t>(std::ranges::size(range))) {}

  template <std::same_as<const T> Constant>
  operator ArrayView<Constant>() const {
    return {data, size, memory};
  }
};

enum class Layout { column_major, row_major };

/// A dense matrix. `leading` is the distance, in elements, between columns (column-major) or
/// between rows (row-major); 0 means that they touch.
template <class T>
struct DenseView {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  Memory memory = Memory::host;
  Layout layout = Layout::column_major;
  std::int64_t leading = 0;

  template <std::same_as<const T> Constant>
  operator DenseView<Constant>() const {
    return {data, rows, columns, memory, layout, leading};
  }
};

/// An array of 32-bit or 64-bit indices.
struct Indices {
  const void* data = nullptr;
  int bits = 32;

  Indices() = default;
  Indices(const std::int32_t* indices) : data(indices) {}
  Indices(const std::int64_t* indices) : data(indices), bits(64) {}
};

enum class Format { csr, csc, coo };

/// Where the stored entries of a sparse matrix are. They may come in any order within a row (CSR),
/// a column (CSC) or the whole (COO), and entries stored more than once are summed.
struct PatternView {
  Format format = Format::csr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  /// CSR: `rows + 1` offsets. Otherwise the row of each entry.
  Indices row_indices = {};
  /// CSC: `columns + 1` offsets. Otherwise the column of each entry.
  Indices column_indices = {};
  /// 0 or 1: where indices and offsets start, and with them the numbering of error messages.
  int base = 0;
  Memory memory = Memory::host;
};

/// A pattern and its `pattern.entries` values, which lie in the same memory as its indices.
template <ScalarType Scalar>
struct SparseView {
  PatternView pattern;
  const Scalar* values = nullptr;
};

}  // namespace sunder
