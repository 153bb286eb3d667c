/// Parses Matrix Market files and lists of indices.
#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "base/index.hpp"
#include "io/line_reader.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

using io::excerpt;
using io::LineReader;
using Field = MatrixFile::Field;
using Symmetry = MatrixFile::Symmetry;

struct Header {
  bool array = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Offset rows = 0;
  Offset columns = 0;
  Offset entries = 0;
  std::int64_t size_line = 0;
};

/// The place in `words` of a field of the banner.
int banner_word(const LineReader& in, std::size_t field,
                std::initializer_list<std::string_view> words) {
  std::string choices;
  int place = 0;
  for (const std::string_view word : words) {
    if (io::is_word(in.fields()[field], word)) return place;
    choices += message(place++ > 0 ? " or " : "", word);
  }
  in.fail("the banner has ", excerpt(in.fields()[field]), " in the place of ", choices);
}

void read_banner(const LineReader& in, Header& header) {
  if (!in.at_banner()) {
    in.fail_at(std::max<std::int64_t>(in.line(), 1),
               in.fields().empty() ? "the file is empty" : "there is no Matrix Market banner",
               "; the file must be ASCII or UTF-8 text that starts with a line such as "
               "\"%%MatrixMarket matrix coordinate real general\"");
  }
  if (in.fields().size() != 5) {
    in.fail(
        "the banner needs four words with plain blanks between them, such as \"matrix coordinate "
        "real general\"");
  }
  banner_word(in, 1, {"matrix"});
  header.array = banner_word(in, 2, {"coordinate", "array"}) == 1;
  header.field = static_cast<Field>(banner_word(in, 3, {"real", "integer", "complex", "pattern"}));
  header.symmetry = static_cast<Symmetry>(
      banner_word(in, 4, {"general", "symmetric", "hermitian", "skew-symmetric"}));
  if (header.array && header.field == Field::pattern) in.fail("an array cannot be a pattern");
}

Offset read_count(const LineReader& in, std::size_t field, const char* what, Offset limit) {
  const Offset count = in.integer(field);
  if (count < 0) in.fail("the number of ", what, " is negative: ", count);
  if (count > limit) in.fail(count, " ", what, " are more than the limit of ", limit);
  return count;
}

void read_sizes(LineReader& in, Header& header) {
  const char* sizes = header.array ? "\"rows columns\"" : "\"rows columns entries\"";
  if (!in.next()) in.fail("the file ends before its sizes, ", sizes);
  if (in.fields().size() != (header.array ? 2U : 3U)) {
    in.fail("expected the sizes ", sizes, ", but the line has ", in.fields().size(), " fields");
  }
  header.size_line = in.line();
  header.rows = read_count(in, 0, "rows", max_rows);
  header.columns = read_count(in, 1, "columns", max_rows);
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    in.fail("a ", header.rows, " x ", header.columns, " matrix cannot have the banner's symmetry");
  }
  if (!header.array) {
    header.entries = read_count(in, 2, "entries", std::numeric_limits<Offset>::max());
  } else if (header.symmetry == Symmetry::general) {
    header.entries = header.rows * header.columns;
  } else {
    const int diagonal = header.symmetry == Symmetry::skew_symmetric ? -1 : 1;
    header.entries = header.rows * (header.rows + diagonal) / 2;
  }
}

/// Starts at the first line, where `in` stands.
Header read_header(LineReader& in) {
  Header header;
  read_banner(in, header);
  read_sizes(in, header);
  return header;
}

/// Calls `read_entry` on each line of data, and holds the file to the count that it promised.
template <class Read>
void read_entries(LineReader& in, const Header& header, const Read& read_entry) {
  constexpr std::array forms{"value", "value", "real imaginary", ""};
  constexpr std::array<std::size_t, 4> numbers{1, 1, 2, 0};
  const auto field = static_cast<std::size_t>(header.field);
  const std::size_t expected = (header.array ? 0 : 2) + numbers[field];
  for (Offset entry = 0; entry < header.entries; ++entry) {
    if (!in.next()) {
      in.fail("the file ends after ", entry, " of the ", header.entries, " entries that line ",
              header.size_line, " promises");
    }
    // Published pattern files carry weights after the indices.
    const std::size_t found = in.fields().size();
    if (found < expected || (found > expected && header.field != Field::pattern)) {
      in.fail("expected \"", header.array ? "" : "row column", expected > 2 ? " " : "",
              forms[field], "\", but the line has ", found, found == 1 ? " field" : " fields",
              found > expected ? " (a comma separates fields; decimals take a point)" : "");
    }
    read_entry(expected);
  }
  if (in.next()) {
    in.fail("there are more entries than the ", header.entries, " that line ", header.size_line,
            " promises");
  }
}

Index read_index(const LineReader& in, std::size_t field, const char* what, Offset count) {
  const Offset index = in.integer(field);
  if (index < 1 || index > count) {
    in.fail(what, " ", index, " is outside 1 to ", count,
            index == 0 ? "; Matrix Market counts from 1" : "");
  }
  return static_cast<Index>(index);
}

/// The line of each entry, kept only where a comment or a blank line breaks the sequence.
class EntryLines {
 public:
  void add(Offset entry, std::int64_t line) {
    if (runs_.empty() || runs_.back().second != line - entry) {
      runs_.emplace_back(entry, line - entry);
    }
  }

  [[nodiscard]] std::int64_t of(Offset entry) const {
    const auto after = std::partition_point(runs_.begin(), runs_.end(),
                                            [&](const auto& run) { return run.first <= entry; });
    return entry + std::prev(after)->second;
  }

 private:
  std::vector<std::pair<Offset, std::int64_t>> runs_;
};

/// An entry beside its mirror image could mean either their sum or one of them.
void refuse_mirrored_entries(const LineReader& in, const SparsePattern& stored,
                             const EntryLines& lines) {
  const auto& rows = stored.row_indices;
  const auto& columns = stored.column_indices;
  if (std::equal(rows.begin(), rows.end(), columns.begin(), std::greater_equal{})) return;
  if (std::equal(rows.begin(), rows.end(), columns.begin(), std::less_equal{})) return;

  std::vector<std::tuple<Index, Index, Offset>> above;
  for (Offset k = 0; k < stored.entries(); ++k) {
    if (rows[k] < columns[k]) above.emplace_back(rows[k], columns[k], k);
  }
  std::sort(above.begin(), above.end());
  for (Offset k = 0; k < stored.entries(); ++k) {
    const auto match =
        std::lower_bound(above.begin(), above.end(), std::tuple(columns[k], rows[k], Offset{0}));
    if (match == above.end()) continue;
    if (const auto [row, column, mirror] = *match; row == columns[k] && column == rows[k]) {
      in.fail_at(lines.of(k), "entry (", column, ", ", row, ") mirrors the one on line ",
                 lines.of(mirror), "; store one triangle, or write \"general\" in the banner");
    }
  }
}

}  // namespace

MatrixFile::MatrixFile(const std::filesystem::path& path) : path_(path) {
  LineReader in(path);
  in.next();
  const Header header = read_header(in);
  field_ = header.field;
  symmetry_ = header.symmetry;
  array_ = header.array;
  stored_.rows = header.rows;
  stored_.columns = header.columns;

  EntryLines lines;
  read_entries(in, header, [&](std::size_t fields) {
    if (!array_) {
      lines.add(stored_.entries(), in.line());
      stored_.row_indices.push_back(read_index(in, 0, "row", header.rows));
      stored_.column_indices.push_back(read_index(in, 1, "column", header.columns));
    }
    for (std::size_t k = array_ ? 0 : 2; k < fields; ++k) numbers_.push_back(in.real(k));
  });
  if (symmetry_ != Symmetry::general) refuse_mirrored_entries(in, stored_, lines);
}

std::vector<std::int64_t> read_indices(const std::filesystem::path& path) {
  LineReader in(path);
  std::vector<std::int64_t> indices;
  const auto take_line = [&](std::size_t fields) {
    for (std::size_t k = 0; k < fields; ++k) indices.push_back(in.integer(k));
  };
  in.next();
  if (in.at_banner()) {
    const Header header = read_header(in);
    if (!header.array || header.field == Field::complex) in.fail("expected an array of integers");
    read_entries(in, header, take_line);
  } else {
    do {
      take_line(in.fields().size());
    } while (in.next());
  }
  return indices;
}

}  // namespace sunder
