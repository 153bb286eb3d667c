#include "io/line_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace sunder::io {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

template <class Number>
bool parse_all(std::string_view text, Number& number) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc{} && end == last;
}

/// Fortran writes D for E, and leaves the letter out before an exponent of three digits.
std::string with_plain_exponent(std::string_view field) {
  std::string text = lower_case(field);
  std::replace(text.begin(), text.end(), 'd', 'e');
  const std::size_t sign = text.find_last_of("+-");
  if (text.size() > 4 && sign == text.size() - 4 && is_digit(text[sign - 1]) &&
      text.find('.') < sign) {
    text.insert(sign, 1, 'e');
  }
  return text;
}

std::optional<double> parse_real(std::string_view field) {
  double number = 0;
  if (parse_all(field, number)) return number;
  const std::string text = with_plain_exponent(field);
  if (parse_all(text, number)) return number;
  // The wider type tells a number that is too small, which is zero, from one that is too large.
  if (long double wide = 0; parse_all(text, wide)) return static_cast<double>(wide);
  return {};
}

/// As #N/A, #REF! and #DIV/0!, which stand for a value and start no comment.
bool is_spreadsheet_error(std::string_view field) {
  return field == "#N/A" ||
         (field.size() > 4 && (field.ends_with('!') || field.ends_with('?')) &&
          std::ranges::all_of(field.substr(1, 3), [](char c) { return c >= 'A' && c <= 'Z'; }));
}

}  // namespace

LineReader::LineReader(TextFile& file) : file_(file), whole_file_(true) {
  next_block();
  if (ahead_.starts_with(byte_order_mark)) ahead_.remove_prefix(byte_order_mark.size());
}

LineReader::LineReader(TextFile& file, std::string_view block, std::int64_t lines_before)
    : file_(file), line_(lines_before) {
  take(block);
}

void LineReader::take(std::string_view block) {
  if (block.size() > longest_line) {
    fail_at(line_ + 1, "the line is longer than the limit of 16 MiB");
  }
  ahead_ = block;
}

bool LineReader::next_block() {
  if (!file_.read(block_)) {
    refuse_damage();
    return false;
  }
  take(block_);
  return true;
}

void LineReader::refuse_damage() const {
  if (file_.damage().empty()) return;
  fail_at(line_ + 1, "damaged or cut gzip file: ", file_.damage());
}

bool LineReader::next_line() {
  fields_.clear();
  text_ = {};
  if (ahead_.empty() && !(whole_file_ && next_block())) return false;
  std::size_t end = 0;
  while (ahead_[end] != '\n' && ahead_[end] != '\r') ++end;
  text_ = ahead_.substr(0, end);
  pass(end + (ahead_.substr(end).starts_with("\r\n") ? 2 : 1), 1);
  split(text_);
  return true;
}

bool LineReader::next() {
  while (next_line()) {
    if (!fields_.empty()) return true;
  }
  return false;
}

void LineReader::unread() {
  ahead_ = {text_.data(), ahead_.data() + ahead_.size()};
  --line_;
}

void LineReader::split(std::string_view part) {
  fields_.clear();
  for (const char *at = part.data(), *end = at + part.size();;) {
    while (at != end && is_separator(*at)) ++at;
    if (at == end || *at == '%') return;
    const char* first = at;
    while (at != end && !is_separator(*at)) ++at;
    if (*first == '#' && !is_spreadsheet_error({first, at})) return;
    fields_.emplace_back(first, at);
  }
}

std::int64_t LineReader::integer(std::string_view field) const {
  if (std::int64_t number = 0; parse_all(field, number)) return number;
  const std::optional<double> number = parse_real(field);
  if (!number || std::abs(*number) > 0x1p53 || *number != std::trunc(*number)) {
    fail(excerpt(field), " is not an integer of at most 64 bits");
  }
  return static_cast<std::int64_t>(*number);
}

double LineReader::real(std::string_view field) const {
  const std::optional<double> number = parse_real(field);
  if (!number) fail(excerpt(field), " is not a number");
  if (!std::isfinite(*number)) fail(excerpt(field), " is not finite in double precision");
  return *number;
}

Offset LineReader::count(std::string_view field, const char* what, Offset limit) const {
  const Offset number = integer(field);
  if (number < 0) fail("the number of ", what, " is negative: ", number);
  if (number > limit) fail(number, " ", what, " are more than the limit of ", limit);
  return number;
}

Index LineReader::index(std::string_view field, const char* what, Offset first, Offset last) const {
  const Offset number = integer(field);
  if (number < first || number > last) {
    fail(what, " ", number, " is outside ", first, " to ", last,
         number == 0 ? "; this format counts from 1" : "");
  }
  return static_cast<Index>(number);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string excerpt(std::string_view field) {
  constexpr std::size_t longest = 40;
  std::string text(field.substr(0, longest));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return message('"', text, field.size() > longest ? "..." : "", '"');
}

}  // namespace sunder::io
