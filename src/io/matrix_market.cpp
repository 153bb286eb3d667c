/// Reads Matrix Market files.
#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "io/entry_lines.hpp"
#include "io/formats.hpp"

namespace sunder::io {
namespace {

using Words = std::span<const char* const>;

constexpr std::array object_words{"matrix"};
constexpr std::array format_words{"coordinate", "array"};
/// These two are in the order of `Field` and of `Symmetry`.
constexpr std::array field_words{"real", "integer", "complex", "pattern"};
constexpr std::array symmetry_words{"general", "symmetric", "hermitian", "skew-symmetric"};

/// The place in `words` of a field of the banner.
int banner_word(const LineReader& in, std::size_t field, Words words) {
  std::string choices;
  int place = 0;
  for (const std::string_view word : words) {
    if (lower_case(in.fields()[field]) == word) return place;
    choices += message(place++ > 0 ? " or " : "", word);
  }
  in.fail("the banner has ", excerpt(in.fields()[field]), " in the place of ", choices);
}

StoredMatrix read_banner(const LineReader& in) {
  if (in.fields().size() != 5) {
    in.fail(
        "the banner needs four words with plain blanks between them, such as \"matrix coordinate "
        "real general\"");
  }
  StoredMatrix matrix;
  banner_word(in, 1, object_words);
  matrix.array = banner_word(in, 2, format_words) == 1;
  matrix.field = static_cast<Field>(banner_word(in, 3, field_words));
  matrix.symmetry = static_cast<Symmetry>(banner_word(in, 4, symmetry_words));
  if (matrix.array && matrix.field == Field::pattern) in.fail("an array cannot be a pattern");
  return matrix;
}

/// Returns the number of entries that follow.
Offset read_sizes(LineReader& in, StoredMatrix& matrix) {
  const char* sizes = matrix.array ? "\"rows columns\"" : "\"rows columns entries\"";
  if (!in.next()) in.fail("the file ends before its sizes, ", sizes);
  const auto& fields = in.fields();
  if (fields.size() != (matrix.array ? 2U : 3U)) {
    in.fail("expected the sizes ", sizes, ", but the line has ", fields.size(), " fields");
  }
  read_shape(in, fields[0], fields[1], matrix);
  const Offset rows = matrix.pattern.rows;
  if (!matrix.array) return in.count(fields[2], "entries", std::numeric_limits<Offset>::max());
  if (matrix.symmetry == Symmetry::general) return rows * matrix.pattern.columns;
  return rows * (rows + (matrix.symmetry == Symmetry::skew_symmetric ? -1 : 1)) / 2;
}

/// Whether the words of a comment end as a banner's do: a format, a field and a symmetry.
bool describes_like_a_banner(const LineReader& in) {
  const auto& words = in.fields();
  if (words.size() < 3) return false;
  const auto is = [&](std::size_t from_end, Words choices) {
    return std::ranges::count(choices, lower_case(words[words.size() - from_end])) > 0;
  };
  return is(3, format_words) && is(2, field_words) && is(1, symmetry_words);
}

}  // namespace

bool find_banner(LineReader& in) {
  std::int64_t mistyped = 0;
  while (in.next_line()) {
    const std::string_view text = in.text();
    const bool data = !in.fields().empty();
    if (!data) in.split(text.substr(std::min(text.find_first_not_of("%# \t"), text.size())));
    if (!in.fields().empty() && lower_case(in.fields()[0]).starts_with("matrixmarket")) return true;
    if (data) break;
    if (describes_like_a_banner(in)) mistyped = in.line();
  }
  // As a comment it would lose the symmetry, and make an entry of the sizes.
  if (mistyped > 0) in.fail_at(mistyped, "a banner must start with \"%%MatrixMarket matrix\"");
  return false;
}

StoredMatrix read_matrix_market(LineReader& in, int threads) {
  StoredMatrix matrix = read_banner(in);
  const Offset promised = read_sizes(in, matrix);
  const std::size_t numbers = numbers_per_entry(matrix.field);
  constexpr std::array values{"", " value", " real imaginary"};
  const EntryForm form{
      .indexed = !matrix.array,
      .last_row = matrix.pattern.rows,
      .last_column = matrix.pattern.columns,
      .numbers = numbers,
      // Published pattern files carry weights after the indices.
      .ignores_more_fields = matrix.field == Field::pattern,
      .description = excerpt(matrix.array ? std::string(values[numbers]).substr(1)
                                          : message("row column", values[numbers])),
      .promised = promised};
  const EntryLines lines = read_entries(in, form, threads, matrix);
  refuse_mirrored_entries(in, matrix, [&](Offset entry) { return lines.of(entry); });
  return matrix;
}

}  // namespace sunder::io
