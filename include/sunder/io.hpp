/// Matrices in text files, plain or gzipped. Matrix Market, Harwell-Boeing, Rutherford-Boeing and
/// bare numbers are read, and told apart by their contents; Matrix Market is written.
///
/// A file that cannot be read or written throws an `InputError` that names it, and the line where
/// there is one. A `Progress` follows reading and writing, and can stop them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "sunder/export.hpp"
#include "sunder/views.hpp"

namespace sunder {

namespace io {
struct StoredMatrix;
}  // namespace io

/// Coordinates counted from 1, as in the formats, so that error messages use their numbering.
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

/// What the lines of a file without a header are. Three numbers to a line could be either.
enum class Bare {
  triplets,  ///< "row column value" of a square matrix, counted from 1, or from 0 if a 0 occurs.
  rows,      ///< The rows of a dense real matrix.
};

struct ReadOptions {
  Bare bare = Bare::triplets;
  /// The most threads; 0 is all that the process may use.
  int threads = 0;
};

/// What a file holds, before a scalar type is chosen. The constructor reads all of it, and takes
/// no memory for entries that the header promises and the file cannot hold.
///
/// Every form of the matrix is the whole of it: the triangle of a symmetric, Hermitian or
/// skew-symmetric file is mirrored.
class SUNDER_API MatrixFile {
 public:
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, hermitian, skew_symmetric };

  explicit MatrixFile(const std::filesystem::path& path, const ReadOptions& options = {});

  [[nodiscard]] std::int64_t rows() const { return stored_.rows; }
  [[nodiscard]] std::int64_t columns() const { return stored_.columns; }
  [[nodiscard]] Field field() const { return field_; }
  [[nodiscard]] Symmetry symmetry() const { return symmetry_; }
  /// Those that a Harwell-Boeing file holds beside its matrix, or null.
  [[nodiscard]] std::shared_ptr<const MatrixFile> right_hand_sides() const {
    return right_hand_sides_;
  }

  /// Repeated entries and stored zeros are kept; the zeros of an `array` file are left out.
  [[nodiscard]] SparsePattern pattern() const;

  /// These refuse a file without values, complex values for a real `Scalar`, and a value
  /// that is too large for it.
  template <ScalarType Scalar>
  [[nodiscard]] SparseMatrix<Scalar> sparse() const&;
  /// Takes over the file's own arrays where it can.
  template <ScalarType Scalar>
  [[nodiscard]] SparseMatrix<Scalar> sparse() &&;
  /// Sums repeated entries, and refuses to fill in more than 2²⁸ zeros.
  template <ScalarType Scalar>
  [[nodiscard]] DenseMatrix<Scalar> dense() const;

 private:
  MatrixFile(io::StoredMatrix&& stored, const std::filesystem::path& path);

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
  std::shared_ptr<const MatrixFile> right_hand_sides_;
};

/// A file without a header holds triplets.
template <ScalarType Scalar>
SparseMatrix<Scalar> read_sparse(const std::filesystem::path& path) {
  return MatrixFile(path).sparse<Scalar>();
}

/// A file without a header holds a row to a line.
template <ScalarType Scalar>
DenseMatrix<Scalar> read_dense(const std::filesystem::path& path) {
  return MatrixFile(path, {.bare = Bare::rows}).dense<Scalar>();
}

/// Reads a list of integers, such as a permutation, with any number of them on a line. In a Matrix
/// Market `array` file they are the entries.
SUNDER_API std::vector<std::int64_t> read_indices(const std::filesystem::path& path);

struct WriteOptions {
  /// Called when the new file is complete. If it throws, a file that exists stays as it was.
  std::function<void()> before_replacing = {};
};

/// Writes a `general` file that reads back to the bit, gzipped if the name ends in ".gz". A file
/// that exists is replaced only once the new one is complete.
template <ScalarType Scalar>
SUNDER_API void write_matrix(const std::filesystem::path& path, const SparseMatrix<Scalar>& matrix,
                             const WriteOptions& options = {});
template <ScalarType Scalar>
SUNDER_API void write_matrix(const std::filesystem::path& path, const DenseMatrix<Scalar>& matrix,
                             const WriteOptions& options = {});

/// Writes any text, and compresses and replaces as `write_matrix` does.
SUNDER_API void write_text(const std::filesystem::path& path, std::string_view text,
                           const WriteOptions& options = {});

}  // namespace sunder
