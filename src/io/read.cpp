/// Tells a file's format from its contents, and hands it to that format's reader.
#include <cmath>
#include <utility>

#include "base/out_of_memory.hpp"
#include "io/formats.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

io::StoredMatrix read_any_format(const std::filesystem::path& path, const ReadOptions& options) {
  io::TextFile file(path);
  io::LineReader in(file);
  if (io::is_harwell_boeing(in)) return io::read_harwell_boeing(in);
  if (io::find_banner(in)) return io::read_matrix_market(in, options.threads);
  return options.bare == Bare::triplets ? io::read_bare_triplets(in, options.threads)
                                        : io::read_bare_rows(in, options.threads);
}

std::vector<std::int64_t> read_array_of_indices(io::LineReader& in) {
  const std::int64_t banner_line = in.line();
  const io::StoredMatrix matrix = io::read_matrix_market(in, 1);
  if (!matrix.array || matrix.field == io::Field::complex) {
    in.fail_at(banner_line, "expected an array of integers");
  }
  std::vector<std::int64_t> indices;
  for (const double number : matrix.numbers) {
    if (std::abs(number) > 0x1p53 || number != std::trunc(number)) {
      throw InputError(message(in.file().name(), ": entry ", indices.size() + 1, " is ", number,
                               ", which is no index"));
    }
    indices.push_back(static_cast<std::int64_t>(number));
  }
  return indices;
}

}  // namespace

MatrixFile::MatrixFile(const std::filesystem::path& path, const ReadOptions& options)
    : MatrixFile(reporting_memory(
          "reading", [&] { return MatrixFile(read_any_format(path, options), path); })) {}

MatrixFile::MatrixFile(io::StoredMatrix&& stored, const std::filesystem::path& path)
    : path_(path),
      field_(stored.field),
      symmetry_(stored.symmetry),
      array_(stored.array),
      stored_(std::move(stored.pattern)),
      numbers_(std::move(stored.numbers)) {
  if (stored.right_hand_sides) {
    right_hand_sides_ =
        std::make_shared<MatrixFile>(MatrixFile(std::move(*stored.right_hand_sides), path));
  }
}

std::vector<std::int64_t> read_indices(const std::filesystem::path& path) {
  return reporting_memory("reading", [&] {
    io::TextFile file(path);
    io::LineReader in(file);
    if (io::find_banner(in)) return read_array_of_indices(in);
    std::vector<std::int64_t> indices;
    do {
      for (const std::string_view field : in.fields()) indices.push_back(in.integer(field));
    } while (in.next());
    return indices;
  });
}

}  // namespace sunder
