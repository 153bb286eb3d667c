/// Plain lines are parsed in one pass over their bytes. Any other line, faulty or only unusual, is
/// split into fields first. Both ways give the same entry for a line that both take.
#include "io/entry_parser.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace sunder::io {
namespace {

/// Reads fields from text that ends in a line's end. Either all gaps between them are a lone comma,
/// or none is.
class PlainLine {
 public:
  /// `padding` may indent and align, beside the blank.
  PlainLine(const char* at, const char* end, char padding) : at_(at), end_(end), padding_(padding) {
    skip_blanks();
  }

  bool index(Offset first, Offset last, Index& index) {
    const char* start = at_;
    std::uint64_t number = 0;
    for (; is_digit(*at_); ++at_) number = 10 * number + (*at_ - '0');
    index = static_cast<Index>(number);
    const auto value = static_cast<Offset>(number);
    return at_ != start && at_ - start <= 10 && value >= first && value <= last && gap();
  }

  bool real(double& number) {
    const auto [end, error] = std::from_chars(at_, end_, number);
    at_ = end;
    return error == std::errc{} && std::isfinite(number) && gap();
  }

  /// The start of the next line, or null if this one is not at its end.
  [[nodiscard]] const char* finish() const {
    if (!at_end() || (blanks_ && commas_)) return nullptr;
    return at_ + (*at_ == '\r' && at_ + 1 != end_ && at_[1] == '\n' ? 2 : 1);
  }

 private:
  [[nodiscard]] bool at_end() const { return *at_ == '\n' || *at_ == '\r'; }

  void skip_blanks() {
    while (*at_ == ' ' || *at_ == padding_) ++at_;
  }

  bool gap() {
    if (*at_ == ' ' || *at_ == '\t') {
      blanks_ = true;
    } else if (*at_ == ',') {
      (at_[1] == ' ' || at_[1] == '\t' ? blanks_ : commas_) = true;
    } else {
      return at_end();
    }
    ++at_;
    skip_blanks();
    return true;
  }

  const char* at_;
  const char* end_;
  char padding_;
  bool blanks_ = false;
  bool commas_ = false;
};

/// Takes up to `room` lines, and stops before the first that is not plain.
Offset take_plain_lines(LineReader& in, const EntryForm& form, Offset room, Entries& entries) {
  // No line is plain whose empty cells could be at odds with those of the first.
  if (form.cells && form.cells->empty_before_a_field()) return 0;
  const char padding = form.cells && form.cells->ends_empty() ? ' ' : '\t';
  const std::string_view text = in.ahead();
  const char* at = text.data();
  const char* const end = at + text.size();
  Offset taken = 0;
  for (; at != end && taken < room; ++taken) {
    PlainLine line(at, end, padding);
    Index row = 0;
    Index column = 0;
    if (form.indexed && !(line.index(form.first_index, form.last_row, row) &&
                          line.index(form.first_index, form.last_column, column))) {
      break;
    }
    std::size_t found = 0;
    for (double number = 0; found < form.numbers && line.real(number); ++found) {
      entries.numbers.push_back(number);
    }
    const char* next = found == form.numbers ? line.finish() : nullptr;
    if (next == nullptr) {
      entries.numbers.resize(entries.numbers.size() - found);
      break;
    }
    if (form.indexed) {
      entries.rows.push_back(row);
      entries.columns.push_back(column);
    }
    at = next;
  }
  in.pass(at - text.data(), taken);
  return taken;
}

/// Whether two fields with a comma between them look like 2,5 or 1,000.5 or 1.000,5.
bool looks_like_one_number(std::string_view pair) {
  const auto [first, second] = std::minmax({pair.find(','), pair.find('.')});
  if (second == pair.npos) return true;
  return second == first + 4 && std::ranges::count(pair, '.') == 1 &&
         std::ranges::all_of(pair.substr(first + 1, 3), is_digit);
}

/// "1 1 2,5" has the fields of a complex entry, but its comma is unlike its other gaps.
void refuse_decimal_comma(const LineReader& in, std::size_t first_number) {
  const auto& fields = in.fields();
  std::string_view suspect;
  bool other_gap = false;
  for (std::size_t k = 1; k < fields.size(); ++k) {
    const std::string_view gap(fields[k - 1].end(), fields[k].begin());
    const std::string_view pair(fields[k - 1].begin(), fields[k].end());
    if (gap != ",") {
      other_gap = true;
    } else if (k > first_number && is_digit(fields[k][0]) && looks_like_one_number(pair)) {
      suspect = pair;
    }
  }
  if (other_gap && !suspect.empty()) {
    in.fail(excerpt(suspect),
            " seems to have a decimal comma or a thousands separator; write it like 1234.5");
  }
}

void take_fields(const LineReader& in, const EntryForm& form, Entries& entries) {
  const auto& fields = in.fields();
  const std::size_t first_number = form.indexed ? 2 : 0;
  const std::size_t expected = first_number + form.numbers;
  const std::size_t found = fields.size();
  refuse_decimal_comma(in, first_number);
  if (form.cells) form.cells->require_same(in);
  if (found < expected || (found > expected && !form.ignores_more_fields)) {
    in.fail("expected ", form.description, ", but the line has ", found,
            found == 1 ? " field" : " fields",
            in.text().find(',') != std::string_view::npos
                ? " (a comma separates fields; decimals take a point)"
                : "");
  }
  if (form.indexed) {
    entries.rows.push_back(in.index(fields[0], "row", form.first_index, form.last_row));
    entries.columns.push_back(in.index(fields[1], "column", form.first_index, form.last_column));
  }
  for (std::size_t k = first_number; k < expected; ++k) {
    entries.numbers.push_back(in.real(fields[k]));
  }
}

}  // namespace

bool parse_entries(LineReader& in, const EntryForm& form, Offset room, Entries& entries) {
  const std::int64_t lines_before = in.line();
  entries.count = 0;
  entries.rows.clear();
  entries.columns.clear();
  entries.numbers.clear();
  entries.places = {};
  const auto count_last = [&](Offset lines) {
    if (lines > 0) entries.places.add(entries.count, in.line() - lines_before - lines + 1);
    entries.count += lines;
  };
  for (;;) {
    count_last(take_plain_lines(in, form, room - entries.count, entries));
    if (!in.next_line()) break;
    if (in.fields().empty()) continue;
    if (entries.count == room) return false;
    take_fields(in, form, entries);
    count_last(1);
  }
  entries.lines = in.line() - lines_before;
  return true;
}

}  // namespace sunder::io
