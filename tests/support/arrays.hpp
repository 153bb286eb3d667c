/// Test data in the arrays that a caller would hand to the library.
#pragma once

#include <cstdint>
#include <vector>

#include "sunder/options.hpp"
#include "sunder/views.hpp"
#include "support/matrices.hpp"

namespace sunder::test {

struct Storage {
  Format format = Format::csr;
  /// The part that is stored.
  Triangle triangle = Triangle::full;
  int bits = 32;
  int base = 0;
  /// Entries in no order, a third of them split into duplicates, and stored zeros among them.
  bool untidy = false;
};

/// The entries of the matrix that `storage` asks for. The pattern does not depend on the values.
std::vector<Entry> entries_of(const Matrix& matrix, const Storage& storage = {});

template <class Scalar>
class Sparse {
 public:
  explicit Sparse(const Matrix& matrix, const Storage& storage = {})
      : Sparse(matrix.n, entries_of(matrix, storage), storage) {}
  /// Exactly these entries, which need not be Hermitian.
  Sparse(int n, std::vector<Entry> entries, const Storage& storage = {});

  [[nodiscard]] PatternView pattern() const;
  [[nodiscard]] SparseView<Scalar> view() const { return {pattern(), values.data()}; }

  std::vector<Scalar> values;

 private:
  int n_;
  Storage storage_;
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> columns_;
  std::vector<std::int32_t> narrow_rows_;
  std::vector<std::int32_t> narrow_columns_;
};

/// A dense matrix with `padding` elements after each column or row. They hold NaN, which spoils
/// any result that reads them.
template <class Scalar>
class Array {
 public:
  explicit Array(const Dense& dense, Layout layout = Layout::column_major, int padding = 0);
  /// All NaN.
  Array(int rows, int columns, Layout layout = Layout::column_major, int padding = 0);

  [[nodiscard]] DenseView<Scalar> view();
  [[nodiscard]] Dense dense() const;
  [[nodiscard]] bool padding_is_untouched() const;
  [[nodiscard]] bool has_bits_of(const Array& other) const;

  std::vector<Scalar> elements;

 private:
  [[nodiscard]] std::size_t place(std::size_t row, std::size_t column) const;

  int rows_;
  int columns_;
  Layout layout_;
  int padding_;
  int leading_;
};

}  // namespace sunder::test
