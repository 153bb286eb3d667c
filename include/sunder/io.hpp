/// Matrix Market files, plain or gzipped. A file that cannot be read or written throws an
/// `InputError` that names it, and the line where there is one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "sunder/export.hpp"
#include "sunder/views.hpp"

namespace sunder {

/// Coordinates counted from 1, as in a file, so that error messages use the file's numbering.
struct SparsePattern {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::int32_t> row_indices;
  std::vector<std::int32_t> column_indices;

  [[nodiscard]] std::int64_t entries() const { return std::ssize(row_indices); }
  [[nodiscard]] PatternView view() const {
    return {Format::coo, rows, columns, entries(), row_indices.data(), column_indices.data(), 1};
  }
};

template <ScalarType Scalar>
struct SparseMatrix {
  SparsePattern pattern;
  std::vector<Scalar> values;

  [[nodiscard]] SparseView<Scalar> view() const { return {pattern.view(), values.data()}; }
};

/// Column-major.
template <ScalarType Scalar>
struct DenseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<Scalar> values;

  [[nodiscard]] DenseView<Scalar> view() { return {values.data(), rows, columns}; }
  [[nodiscard]] DenseView<const Scalar> view() const { return {values.data(), rows, columns}; }
};

/// What a file holds, before a scalar type is chosen. The constructor reads all of it, and takes
/// memory for the entries that it finds, not for those that the header promises.
///
/// Every form of the matrix is the whole of it: the triangle of a symmetric, Hermitian or
/// skew-symmetric file is mirrored.
class SUNDER_API MatrixFile {
 public:
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, hermitian, skew_symmetric };

  explicit MatrixFile(const std::filesystem::path& path);

  [[nodiscard]] std::int64_t rows() const { return stored_.rows; }
  [[nodiscard]] std::int64_t columns() const { return stored_.columns; }
  [[nodiscard]] Field field() const { return field_; }
  [[nodiscard]] Symmetry symmetry() const { return symmetry_; }

  /// Repeated entries and stored zeros are kept; the zeros of an `array` file are left out.
  [[nodiscard]] SparsePattern pattern() const;

  /// These two refuse a file without values, complex values for a real `Scalar`, and a value
  /// that is too large for it.
  template <ScalarType Scalar>
  [[nodiscard]] SparseMatrix<Scalar> sparse() const;
  /// Sums repeated entries, and refuses to fill in more than 2²⁸ zeros.
  template <ScalarType Scalar>
  [[nodiscard]] DenseMatrix<Scalar> dense() const;

 private:
  template <class Visit>
  void for_each_entry(const Visit& visit) const;
  template <ScalarType Scalar>
  void require_values() const;

  std::filesystem::path path_;
  Field field_ = Field::real;
  Symmetry symmetry_ = Symmetry::general;
  /// An `array` file has no indices.
  bool array_ = false;
  SparsePattern stored_;
  /// One number an entry, two if complex, none for a pattern.
  std::vector<double> numbers_;
};

template <ScalarType Scalar>
SparseMatrix<Scalar> read_sparse(const std::filesystem::path& path) {
  return MatrixFile(path).sparse<Scalar>();
}

template <ScalarType Scalar>
DenseMatrix<Scalar> read_dense(const std::filesystem::path& path) {
  return MatrixFile(path).dense<Scalar>();
}

/// Reads a list of integers, such as a permutation, with any number of them on a line. In a Matrix
/// Market `array` file they are the entries.
SUNDER_API std::vector<std::int64_t> read_indices(const std::filesystem::path& path);

/// Writes a `general` file that reads back to the bit, gzipped if the name ends in ".gz". A file
/// that exists is replaced only once the new one is complete.
template <ScalarType Scalar>
SUNDER_API void write_matrix(const std::filesystem::path& path, const SparseMatrix<Scalar>& matrix);
template <ScalarType Scalar>
SUNDER_API void write_matrix(const std::filesystem::path& path, const DenseMatrix<Scalar>& matrix);

}  // namespace sunder
