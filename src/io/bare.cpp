/// Reads files that have no header: triplets, and dense matrices with a row to a line.
#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "io/entry_lines.hpp"
#include "io/formats.hpp"

namespace sunder::io {
namespace {

bool is_name(std::string_view field) {
  const std::string word = lower_case(field.substr(field.starts_with('"') ? 1 : 0));
  return !word.empty() && word[0] >= 'a' && word[0] <= 'z' && word != "nan" && word != "na" &&
         word != "inf" && word != "infinity";
}

/// Whether the name of a triplet's field, counted from 0, is a usual one for something else.
bool is_misplaced(std::string_view name, std::size_t field) {
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (among({"i", "row", "rows"})) return field != 0;
  if (among({"j", "col", "cols", "column", "columns"})) return field != 1;
  if (among({"val", "value", "values", "data"})) return field != 2;
  return among({"index", "id"});
}

bool has_dividers(std::string_view text) { return text.find_first_of(",;\t") != text.npos; }

/// Fields with only blanks between them share a cell, as the words of a name do.
std::size_t filled_cells(const LineReader& in) {
  const auto& fields = in.fields();
  std::size_t cells = 1;
  for (std::size_t k = 1; k < fields.size(); ++k) {
    cells += has_dividers({fields[k - 1].end(), fields[k].begin()}) ? 1 : 0;
  }
  return cells;
}

/// Moves from the names of the columns to the next line, unless they show that it would be misread.
void pass_names(LineReader& in, Bare bare) {
  for (std::size_t field = 0; bare == Bare::triplets && field < in.fields().size(); ++field) {
    std::string name = lower_case(in.fields()[field]);
    std::erase(name, '"');
    if (is_misplaced(name, field)) {
      in.fail("column ", field + 1, " is named ", excerpt(name),
              ", but the order must be \"row column value\"");
    }
  }
  const std::int64_t line = in.line();
  const std::size_t words = in.fields().size();
  const std::size_t names = filled_cells(in);
  const bool divided = has_dividers(in.text());
  if (!in.next()) in.fail("the file has no numbers");
  const std::size_t numbers = in.fields().size();
  const bool table = divided && has_dividers(in.text());
  if (table && names > numbers) {
    in.fail("line ", line, " names ", names, " columns, but only ", numbers,
            " of them hold a number");
  }
  if (numbers == words + 1 || (table && filled_cells(in) == names + 1)) {
    in.fail_at(line,
               "one column has no name; if the first only numbers the lines, leave it out, as "
               "pandas does with index=False");
  }
}

/// Passes a line that only names the columns, and requires numbers after it.
void find_numbers(LineReader& in, Bare bare) {
  if (in.fields().empty()) in.fail_at(std::max<std::int64_t>(in.line(), 1), "the file is empty");
  if (std::ranges::all_of(in.fields(), is_name)) pass_names(in, bare);
  const std::string_view first = in.fields()[0];
  if (first.find_first_of("+-.0123456789") != 0 || in.text().find('\0') != first.npos) {
    in.fail(excerpt(first),
            " is not a number, and there is no Matrix Market or Harwell-Boeing header; the file "
            "must be ASCII or UTF-8 text, plain or gzipped");
  }
}

/// pandas numbers the columns that have no names, and that line looks like an entry.
void refuse_numbered_columns(const LineReader& in) {
  const auto& fields = in.fields();
  for (std::size_t k = 0; k < fields.size(); ++k) {
    if (fields[k] != std::to_string(k)) return;
  }
  if (fields.size() < 3) return;
  in.fail(
      "this could be an entry or the numbers of the columns; write the value as 2.0, or leave the "
      "line out, as pandas does with header=False");
}

/// Taken for an entry, "rows columns entries" would quietly change the last one of the diagonal.
void refuse_sizes(const LineReader& in, std::int64_t first_line, const StoredMatrix& matrix) {
  const auto& rows = matrix.pattern.row_indices;
  const auto& columns = matrix.pattern.column_indices;
  if (matrix.field != Field::real || rows.size() < 2) return;
  const double promised = matrix.numbers[0];
  const auto found = static_cast<double>(rows.size() - 1);
  if (rows[0] != std::ranges::max(rows) || columns[0] != std::ranges::max(columns)) return;
  const bool plausible = promised == std::trunc(promised) && promised >= rows[0] &&
                         promised <= static_cast<double>(rows[0]) * columns[0];
  bool repeated = false;
  for (std::size_t k = 1; k < rows.size(); ++k) {
    repeated = repeated || (rows[k] == rows[0] && columns[k] == columns[0]);
  }
  // A cut file has fewer entries. One with more is told only by its own last diagonal entry.
  if (promised == found || (plausible && (promised > found || repeated))) {
    in.fail_at(
        first_line,
        "this could be an entry or the sizes \"rows columns entries\"; move an entry further "
        "down, and remove sizes or put a banner such as \"%%MatrixMarket matrix coordinate "
        "real general\" above them");
  }
}

}  // namespace

StoredMatrix read_bare_triplets(LineReader& in, int threads) {
  find_numbers(in, Bare::triplets);
  refuse_numbered_columns(in);
  const std::int64_t first_line = in.line();
  const std::size_t numbers = in.fields().size() == 4 ? 2 : 1;
  StoredMatrix matrix{.field = numbers == 2 ? Field::complex : Field::real};
  const EntryForm form{
      .first_index = 0,
      .numbers = numbers,
      .description = numbers == 2 ? message("\"row column real imaginary\" as on line ", first_line)
                                  : "\"row column value\" in a file with no header",
      .cells = Cells(in)};
  in.unread();
  const EntryLines lines = read_entries(in, form, threads, matrix);
  refuse_sizes(in, first_line, matrix);

  SparsePattern& pattern = matrix.pattern;
  const auto [top, bottom] = std::ranges::minmax(pattern.row_indices);
  const auto [left, right] = std::ranges::minmax(pattern.column_indices);
  const Index shift = std::min(top, left) == 0 ? 1 : 0;
  pattern.rows = pattern.columns = std::max(bottom, right) + shift;
  for (Offset k = 0; shift > 0 && k < pattern.entries(); ++k) {
    if (std::max(++pattern.row_indices[k], ++pattern.column_indices[k]) > max_rows) {
      in.fail_at(lines.of(k), pattern.rows, " rows are more than the limit of ", max_rows);
    }
  }
  return matrix;
}

StoredMatrix read_bare_rows(LineReader& in, int threads) {
  find_numbers(in, Bare::rows);
  const std::size_t columns = in.fields().size();
  const EntryForm form{.indexed = false,
                       .numbers = columns,
                       .description = message(columns, columns == 1 ? " number" : " numbers",
                                              " as on line ", in.line()),
                       .cells = Cells(in)};
  in.unread();
  StoredMatrix by_rows;
  const EntryLines lines = read_entries(in, form, threads, by_rows);
  const std::size_t rows = by_rows.numbers.size() / columns;
  if (rows > static_cast<std::size_t>(max_rows)) {
    in.fail_at(lines.of(max_rows), rows, " rows are more than the limit of ", max_rows);
  }

  StoredMatrix matrix{.array = true, .numbers = std::vector<double>(rows * columns)};
  matrix.pattern.rows = static_cast<Offset>(rows);
  matrix.pattern.columns = static_cast<Offset>(columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      matrix.numbers[column * rows + row] = by_rows.numbers[row * columns + column];
    }
  }
  return matrix;
}

}  // namespace sunder::io
