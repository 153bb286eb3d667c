/// Turns what a file stores into the whole matrix, in the caller's scalar type.
#include <complex>

#include "base/message.hpp"
#include "base/out_of_memory.hpp"
#include "base/scalar.hpp"
#include "sunder/errors.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

using Value = std::complex<double>;

constexpr Offset most_filled_zeros = Offset{1} << 28;

[[noreturn]] void refuse(const std::filesystem::path& path, Index row, Index column, bool small,
                         bool single) {
  throw InputError(message(path.string(), ": entry (", row, ", ", column, ") is too ",
                           small ? "small" : "large", " for ", single ? "single" : "double",
                           " precision"));
}

template <class Scalar>
Scalar narrowed(Value value, const std::filesystem::path& path, Index row, Index column) {
  Scalar result{};
  if constexpr (is_complex<Scalar>) {
    result = static_cast<Scalar>(value);
  } else {
    result = static_cast<Scalar>(value.real());
  }
  const bool vanished = result == Scalar{} && value != 0.0;
  if (vanished || !is_finite(result)) {
    refuse(path, row, column, vanished, sizeof(RealPart<Scalar>) == 4);
  }
  return result;
}

/// The conversions allocate through this alone, and before they change anything.
template <class T>
void make_room(std::vector<T>& array, Offset size) {
  reporting_memory("reading", [&] { array.reserve(size); });
}

/// Puts each entry's mirror image after it, working from the end.
void mirror_in_place(SparsePattern& pattern, std::vector<double>& values, double sign) {
  auto& rows = pattern.row_indices;
  auto& columns = pattern.column_indices;
  const Offset stored = pattern.entries();
  Offset place = stored;
  for (Offset k = 0; k < stored; ++k) place += rows[k] != columns[k] ? 1 : 0;
  make_room(rows, place);
  make_room(columns, place);
  make_room(values, place);
  rows.resize(place);
  columns.resize(place);
  values.resize(place);
  const auto put = [&](Index row, Index column, double value) {
    --place;
    rows[place] = row;
    columns[place] = column;
    values[place] = value;
  };
  for (Offset k = stored - 1; k >= 0; --k) {
    if (rows[k] != columns[k]) put(columns[k], rows[k], sign * values[k]);
    put(rows[k], columns[k], values[k]);
  }
}

}  // namespace

/// Calls `visit(row, column, value)`, counting from 1, on each stored entry and its mirror image.
template <class Visit>
void MatrixFile::for_each_entry(const Visit& visit) const {
  const bool skew = symmetry_ == Symmetry::skew_symmetric;
  const auto visit_stored = [&](Index row, Index column, Offset entry) {
    Value value = 1;
    if (field_ == Field::complex) {
      value = {numbers_[2 * entry], numbers_[2 * entry + 1]};
    } else if (field_ != Field::pattern) {
      value = numbers_[entry];
    }
    visit(row, column, value);
    if (symmetry_ != Symmetry::general && row != column) {
      visit(column, row, skew ? -value : conjugate_if(symmetry_ == Symmetry::hermitian, value));
    }
  };

  if (!array_) {
    for (Offset entry = 0; entry < stored_.entries(); ++entry) {
      visit_stored(stored_.row_indices[entry], stored_.column_indices[entry], entry);
    }
  } else if (rows() > 0) {
    Offset entry = 0;
    for (Index column = 1; column <= columns(); ++column) {
      const Index first = symmetry_ == Symmetry::general ? 1 : column + (skew ? 1 : 0);
      for (Index row = first; row <= rows(); ++row) visit_stored(row, column, entry++);
    }
  }
}

template <ScalarType Scalar>
void MatrixFile::require_values() const {
  if (field_ == Field::pattern) {
    throw InputError(message(path_.string(), ": the file holds only a pattern, with no values"));
  }
  if (field_ == Field::complex && !is_complex<Scalar>) {
    throw InputError(message(path_.string(), ": complex values cannot be read as real ones"));
  }
}

SparsePattern MatrixFile::pattern() const {
  SparsePattern pattern{rows(), columns(), {}, {}};
  Offset expected = stored_.entries() * (symmetry_ == Symmetry::general ? 1 : 2);
  if (array_) for_each_entry([&](Index, Index, Value value) { expected += value != 0.0 ? 1 : 0; });
  make_room(pattern.row_indices, expected);
  make_room(pattern.column_indices, expected);
  for_each_entry([&](Index row, Index column, Value value) {
    if (array_ && value == 0.0) return;
    pattern.row_indices.push_back(row);
    pattern.column_indices.push_back(column);
  });
  return pattern;
}

template <ScalarType Scalar>
SparseMatrix<Scalar> MatrixFile::sparse() && {
  if constexpr (std::is_same_v<Scalar, double>) {
    require_values<Scalar>();
    if (!array_) {
      if (symmetry_ != Symmetry::general) {
        mirror_in_place(stored_, numbers_, symmetry_ == Symmetry::skew_symmetric ? -1 : 1);
      }
      return {std::move(stored_), std::move(numbers_)};
    }
  }
  return sparse<Scalar>();
}

template <ScalarType Scalar>
SparseMatrix<Scalar> MatrixFile::sparse() const& {
  require_values<Scalar>();
  SparseMatrix<Scalar> matrix{pattern(), {}};
  make_room(matrix.values, matrix.pattern.entries());
  for_each_entry([&](Index row, Index column, Value value) {
    if (array_ && value == 0.0) return;
    matrix.values.push_back(narrowed<Scalar>(value, path_, row, column));
  });
  return matrix;
}

template <ScalarType Scalar>
DenseMatrix<Scalar> MatrixFile::dense() const {
  require_values<Scalar>();
  if (!array_ && rows() * columns() - stored_.entries() > most_filled_zeros) {
    throw InputError(message(path_.string(), ": a dense ", rows(), " x ", columns(), " matrix of ",
                             stored_.entries(), " entries has more zeros than the limit of ",
                             most_filled_zeros));
  }
  DenseMatrix<Scalar> matrix{rows(), columns(), {}};
  make_room(matrix.values, rows() * columns());
  matrix.values.resize(rows() * columns());
  for_each_entry([&](Index row, Index column, Value value) {
    Scalar& place = matrix.values[(column - 1) * rows() + row - 1];
    // Adding to the initial zero would lose the sign of -0.
    place = narrowed<Scalar>(place == Scalar{} ? value : value + Value(place), path_, row, column);
  });
  return matrix;
}

#define SUNDER_INSTANTIATE(Scalar)                           \
  template SparseMatrix<Scalar> MatrixFile::sparse() const&; \
  template SparseMatrix<Scalar> MatrixFile::sparse()&&;      \
  template DenseMatrix<Scalar> MatrixFile::dense() const;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
