/// Writes Matrix Market files, and plain text.
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "base/message.hpp"
#include "base/meter.hpp"
#include "base/out_of_memory.hpp"
#include "base/scalar.hpp"
#include "io/output_file.hpp"
#include "sunder/errors.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

/// One line of numbers, separated by blanks.
class Line {
 public:
  template <class Number>
  Line& operator<<(Number number) {
    if constexpr (is_complex<Number>) {
      return *this << number.real() << number.imag();
    } else {
      char* first = text_.data() + size_;
      char* end = nullptr;
      if constexpr (std::is_same_v<Number, float>) {
        // The shortest form of a float can round to its neighbour when it is read as a double.
        end = std::to_chars(first, first + widest, number, std::chars_format::general,
                            std::numeric_limits<float>::max_digits10)
                  .ptr;
      } else {
        end = std::to_chars(first, first + widest, number).ptr;
      }
      *end = ' ';
      size_ = end + 1 - text_.data();
      return *this;
    }
  }

  void write_to(io::OutputFile& file) {
    text_[size_ - 1] = '\n';
    file.write({text_.data(), size_});
    size_ = 0;
  }

 private:
  static constexpr std::size_t widest = 31;
  std::array<char, 4 * (widest + 1)> text_{};
  std::size_t size_ = 0;
};

template <class Scalar>
std::string banner(const char* format) {
  return message("%%MatrixMarket matrix ", format, is_complex<Scalar> ? " complex" : " real",
                 " general\n");
}

template <class T>
void require_size(const std::filesystem::path& path, const std::vector<T>& array, const char* name,
                  Offset size) {
  if (std::ssize(array) != size) {
    throw InputError(message("cannot write ", path.string(), ": the matrix has ", size,
                             " entries but ", array.size(), " ", name));
  }
}

/// Writes `count` lines, each filled by `fill(line, k)`.
template <class Fill>
void write_lines(io::OutputFile& file, Offset count, const Fill& fill) {
  constexpr Offset step = 4096;
  const Meter meter(static_cast<double>(count));
  Line line;
  for (Offset first = 0; first < count; first += step) {
    for (Offset k = first; k < std::min(first + step, count); ++k) {
      fill(line, k);
      line.write_to(file);
    }
    meter.add(step);
    meter.throw_if_stopped();
  }
}

/// `write(file)` fills a file that replaces the one at `path` only once it is whole.
template <class Write>
void write_file(const std::filesystem::path& path, const WriteOptions& options,
                const Write& write) {
  reporting_memory("writing", [&] {
    io::OutputFile file(path, path.extension() == ".gz");
    write(file);
    file.commit(options.before_replacing);
  });
}

}  // namespace

template <ScalarType Scalar>
void write_matrix(const std::filesystem::path& path, const SparseMatrix<Scalar>& matrix,
                  const WriteOptions& options) {
  const SparsePattern& pattern = matrix.pattern;
  require_size(path, pattern.column_indices, "column indices", pattern.entries());
  require_size(path, matrix.values, "values", pattern.entries());
  write_file(path, options, [&](io::OutputFile& file) {
    file.write(banner<Scalar>("coordinate"));
    (Line() << pattern.rows << pattern.columns << pattern.entries()).write_to(file);
    write_lines(file, pattern.entries(), [&](Line& line, Offset k) {
      line << pattern.row_indices[k] << pattern.column_indices[k] << matrix.values[k];
    });
  });
}

template <ScalarType Scalar>
void write_matrix(const std::filesystem::path& path, const DenseMatrix<Scalar>& matrix,
                  const WriteOptions& options) {
  require_size(path, matrix.values, "values", matrix.rows * matrix.columns);
  write_file(path, options, [&](io::OutputFile& file) {
    file.write(banner<Scalar>("array"));
    (Line() << matrix.rows << matrix.columns).write_to(file);
    write_lines(file, std::ssize(matrix.values),
                [&](Line& line, Offset k) { line << matrix.values[k]; });
  });
}

void write_text(const std::filesystem::path& path, std::string_view text,
                const WriteOptions& options) {
  write_file(path, options, [&](io::OutputFile& file) { file.write(text); });
}

#define SUNDER_INSTANTIATE(Scalar)                                                      \
  template void write_matrix(const std::filesystem::path&, const SparseMatrix<Scalar>&, \
                             const WriteOptions&);                                      \
  template void write_matrix(const std::filesystem::path&, const DenseMatrix<Scalar>&,  \
                             const WriteOptions&);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder
