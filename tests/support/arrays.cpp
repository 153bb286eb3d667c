#include "support/arrays.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace sunder::test {
namespace {

template <class Scalar>
Scalar narrowed(Complex value) {
  if constexpr (field_of<Scalar>.complex) {
    return Scalar(value);
  } else {
    return static_cast<Scalar>(value.real());
  }
}

template <class Scalar>
constexpr Scalar not_a_number = std::numeric_limits<RealOf<Scalar>>::quiet_NaN();

/// The duplicates are v/2, v/4 and v/4, whose sum in any order is within a rounding of v.
std::vector<Entry> made_untidy(const std::vector<Entry>& tidy, int n, Triangle triangle) {
  std::vector<Entry> entries;
  for (std::size_t k = 0; k < tidy.size(); ++k) {
    const auto& [row, column, value] = tidy[k];
    if (k % 3 == 0) {
      entries.insert(entries.end(), {{row, column, value / 2.0}, {row, column, value / 4.0}});
    }
    entries.push_back({row, column, k % 3 == 0 ? value / 4.0 : value});
  }
  // In a full matrix these zeros have no mirror.
  for (int i = 0; i < n; i += 7) {
    const bool upper = triangle == Triangle::upper;
    entries.push_back({upper ? i / 2 : i, upper ? i : i / 2, 0});
  }
  std::vector<Entry> shuffled;
  for (const std::int64_t k : random_order(static_cast<int>(entries.size()))) {
    shuffled.push_back(entries[k]);
  }
  return shuffled;
}

std::vector<std::int64_t> offsets_of(const std::vector<std::int64_t>& lines, int n, int base) {
  std::vector<std::int64_t> offsets(n + 1);
  offsets[0] = base;
  for (const std::int64_t line : lines) ++offsets[line - base + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace

std::vector<Entry> entries_of(const Matrix& matrix, const Storage& storage) {
  std::vector<Entry> entries;
  for (const auto& [row, column, value] : matrix.lower) {
    if (row == column || storage.triangle != Triangle::upper)
      entries.push_back({row, column, value});
    if (row != column && storage.triangle != Triangle::lower) {
      entries.push_back({column, row, std::conj(value)});
    }
  }
  if (storage.untidy) return made_untidy(entries, matrix.n, storage.triangle);
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return std::pair(a.row, a.column) < std::pair(b.row, b.column);
  });
  return entries;
}

template <class Scalar>
Sparse<Scalar>::Sparse(int n, std::vector<Entry> entries, const Storage& storage)
    : n_(n), storage_(storage) {
  const Format format = storage.format;
  const auto by_line = [&](const Entry& a, const Entry& b) {
    return format == Format::csr ? a.row < b.row : a.column < b.column;
  };
  if (format != Format::coo) std::stable_sort(entries.begin(), entries.end(), by_line);
  for (const Entry& entry : entries) {
    rows_.push_back(entry.row + storage.base);
    columns_.push_back(entry.column + storage.base);
    values.push_back(narrowed<Scalar>(entry.value));
  }
  if (format == Format::csr) rows_ = offsets_of(rows_, n, storage.base);
  if (format == Format::csc) columns_ = offsets_of(columns_, n, storage.base);
  narrow_rows_.assign(rows_.begin(), rows_.end());
  narrow_columns_.assign(columns_.begin(), columns_.end());
}

template <class Scalar>
PatternView Sparse<Scalar>::pattern() const {
  const bool wide = storage_.bits == 64;
  return {.format = storage_.format,
          .rows = n_,
          .columns = n_,
          .entries = std::ssize(values),
          .row_indices = wide ? Indices(rows_.data()) : Indices(narrow_rows_.data()),
          .column_indices = wide ? Indices(columns_.data()) : Indices(narrow_columns_.data()),
          .base = storage_.base};
}

template <class Scalar>
Array<Scalar>::Array(int rows, int columns, Layout layout, int padding)
    : rows_(rows),
      columns_(columns),
      layout_(layout),
      padding_(padding),
      leading_((layout == Layout::column_major ? rows : columns) + padding) {
  const std::size_t runs = layout == Layout::column_major ? columns : rows;
  elements.assign(runs * leading_, not_a_number<Scalar>);
}

template <class Scalar>
Array<Scalar>::Array(const Dense& dense, Layout layout, int padding)
    : Array(dense.rows, dense.columns, layout, padding) {
  for (int j = 0; j < columns_; ++j) {
    for (int i = 0; i < rows_; ++i) elements[place(i, j)] = narrowed<Scalar>(dense(i, j));
  }
}

template <class Scalar>
std::size_t Array<Scalar>::place(std::size_t row, std::size_t column) const {
  return layout_ == Layout::column_major ? row + column * leading_ : row * leading_ + column;
}

template <class Scalar>
DenseView<Scalar> Array<Scalar>::view() {
  return {elements.data(), rows_, columns_, Memory::host, layout_, padding_ == 0 ? 0 : leading_};
}

template <class Scalar>
Dense Array<Scalar>::dense() const {
  Dense result(rows_, columns_);
  for (int j = 0; j < columns_; ++j) {
    for (int i = 0; i < rows_; ++i) result(i, j) = elements[place(i, j)];
  }
  return result;
}

template <class Scalar>
bool Array<Scalar>::padding_is_untouched() const {
  Array blank(rows_, columns_, layout_, padding_);
  for (int j = 0; j < columns_; ++j) {
    for (int i = 0; i < rows_; ++i) blank.elements[place(i, j)] = elements[place(i, j)];
  }
  return has_bits_of(blank);
}

template <class Scalar>
bool Array<Scalar>::has_bits_of(const Array& other) const {
  return elements.size() == other.elements.size() &&
         (elements.empty() || std::memcmp(elements.data(), other.elements.data(),
                                          elements.size() * sizeof(Scalar)) == 0);
}

template class Sparse<float>;
template class Sparse<double>;
template class Sparse<std::complex<float>>;
template class Sparse<std::complex<double>>;
template class Array<float>;
template class Array<double>;
template class Array<std::complex<float>>;
template class Array<std::complex<double>>;

}  // namespace sunder::test
