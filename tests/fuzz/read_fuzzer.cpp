/// Any bytes are either refused with an `InputError`, or give a matrix that is well formed. They
/// give the same one when they are gzipped.
#include <sys/mman.h>
#include <zlib.h>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <optional>
#include <string>

#include "sunder/errors.hpp"
#include "sunder/io.hpp"

namespace {

using Complex = std::complex<double>;
/// A matrix's sizes, indices and values in one list. A file that is refused has none.
using Contents = std::optional<std::vector<Complex>>;

void require(bool condition) {
  if (!condition) std::abort();
}

void check(const sunder::MatrixFile& file, std::vector<Complex>& contents) {
  const sunder::SparsePattern pattern = file.pattern();
  for (const int row : pattern.row_indices) require(row >= 1 && row <= file.rows());
  for (const int column : pattern.column_indices) require(column >= 1 && column <= file.columns());
  contents.emplace_back(file.rows(), file.columns());
  for (std::int64_t k = 0; k < pattern.entries(); ++k) {
    contents.emplace_back(pattern.row_indices[k], pattern.column_indices[k]);
  }
  if (file.field() == sunder::MatrixFile::Field::pattern) return;
  const auto matrix = file.sparse<Complex>();
  require(std::ssize(matrix.values) == pattern.entries());
  for (const Complex z : matrix.values) require(std::isfinite(z.real()) && std::isfinite(z.imag()));
  contents.insert(contents.end(), matrix.values.begin(), matrix.values.end());
  if (const auto b = file.right_hand_sides()) {
    require(b->rows() == file.rows());
    check(*b, contents);
  }
  const std::int64_t size = file.rows() * file.columns();
  if (size <= 10'000) require(std::ssize(file.dense<Complex>().values) == size);
}

template <class Read>
void attempt(const Read& read) {
  try {
    read();
  } catch (const sunder::InputError&) {
    // A refusal is a right answer.
  }
}

/// The path of a file in memory that holds these bytes, until the next call.
std::string stored(std::string_view bytes, bool gzipped = false) {
  static const int file = memfd_create("matrix", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  gzFile output = gzopen(path.c_str(), gzipped ? "wb1" : "wbT");
  require(gzfwrite(bytes.data(), 1, bytes.size(), output) == bytes.size());
  require(gzclose(output) == Z_OK);
  return path;
}

Contents read(const std::string& path, sunder::Bare bare) {
  Contents contents;
  attempt([&] {
    sunder::MatrixFile file(path, {.bare = bare});
    std::vector<Complex> list;
    check(file, list);
    contents = std::move(list);
    for (const float x : std::move(file).sparse<float>().values) require(std::isfinite(x));
  });
  return contents;
}

/// With blanks after its first lines, a short text fills enough blocks to be read by threads.
std::string stretched(std::string_view text) {
  std::string longer;
  int lines = 0;
  for (const char c : text) {
    if (c == '\n' && ++lines <= 8) longer.append(1 << 17, ' ');
    longer += c;
  }
  return longer;
}

}  // namespace

/// The length chooses among the ways to read, so that every input is also a file for the command.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const sunder::Bare bare = size % 2 == 0 ? sunder::Bare::triplets : sunder::Bare::rows;
  const std::string path = stored(bytes);
  const Contents plain = read(path, bare);
  if (size % 3 == 0) attempt([&] { sunder::read_indices(path); });
  if (bytes.starts_with("\x1f\x8b")) return 0;
  if (size % 5 == 0) require(read(stored(bytes, true), bare) == plain);
  if (size % 101 == 0 && plain) read(stored(stretched(bytes)), bare);
  return 0;
}
