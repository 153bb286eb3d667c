#include "io/fortran.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

namespace sunder::io {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// As the first half of "1.0E 05" does.
bool ends_in_exponent_letter(std::string_view field) {
  return field.ends_with('E') || field.ends_with('D');
}

/// Removes a number from the start of `text`. One that is missing or too large is 0, and stays.
int take_number(std::string_view& text) {
  std::int16_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc{}) text = {end, text.end()};
  return number;
}

bool take_one_of(std::string_view& text, std::string_view letters) {
  const bool found = !text.empty() && letters.find(text[0]) != npos;
  if (found) text.remove_prefix(1);
  return found;
}

/// `text` is in lower case and has no blanks.
std::optional<FortranFormat> parse_format(std::string_view text) {
  FortranFormat format;
  bool in_group = false;
  for (take_one_of(text, "(");; take_one_of(text, ",")) {
    const int number = take_number(text);
    if (take_one_of(text, "p")) {
      format.scale = number;
    } else if (number < 0) {
      return {};
    } else if (take_one_of(text, "x")) {
      (in_group ? format.width : format.margin) = number;
    } else if (!in_group && take_one_of(text, "(")) {
      format.per_line = std::max(number, 1);
      in_group = true;
    } else {
      format.per_line *= std::max(number, 1);
      break;
    }
  }
  if (!take_one_of(text, "idefg")) return {};
  take_one_of(text, "sn");
  format.width += take_number(text);
  if (take_one_of(text, ".")) format.decimals = take_number(text);
  if (take_one_of(text, "e")) take_number(text);
  if (format.width < 0 || format.decimals < 0 || text.find_first_not_of(')') != npos) return {};
  return format;
}

}  // namespace

std::vector<FortranFormat> read_formats(const LineReader& in, std::size_t needed) {
  std::vector<FortranFormat> formats;
  std::string text;
  int depth = 0;
  for (const char c : lower_case(in.text())) {
    if (formats.size() == needed) break;
    if (c == '(') ++depth;
    if (depth == 0 || c == ' ') continue;
    text += c;
    if (c != ')' || --depth > 0) continue;
    const std::optional<FortranFormat> format = parse_format(text);
    if (!format) in.fail(excerpt(text), " is not a Fortran format such as (16I5) or (1P,4E20.12)");
    formats.push_back(*format);
    text.clear();
  }
  if (formats.size() < needed) {
    in.fail("expected ", needed, " Fortran formats, but the line has ", formats.size());
  }
  return formats;
}

void FortranReader::start(const FortranFormat& format, Offset count, const char* what) {
  format_ = format;
  what_ = what;
  count_ = count;
  taken_ = 0;
  usual_length_ = 0;
}

void FortranReader::cut_columns(std::string_view text, std::size_t count) {
  const std::size_t width = format_.width;
  const auto columns = [&](std::size_t first, std::size_t fields) {
    const std::size_t start = std::min(format_.margin + first * width, text.size());
    return trim_end(text.substr(start, fields * width));
  };
  fields_.clear();
  for (std::size_t k = 0; k < count; ++k) {
    const std::string_view field = columns(k, 1);
    if (field.empty()) in_.fail("expected ", count, " ", what_, ", but the line has ", k);
    if (field.size() < width) {
      in_.fail("expected ", count, " ", what_, " of ", width, " columns each, but ", excerpt(field),
               " ends early");
    }
    fields_.push_back(field.substr(field.find_first_not_of(" \t")));
  }
  // Columns beyond the format may hold a card's sequence number.
  if (!columns(count, format_.per_line - count).empty()) {
    in_.fail("there are more ", what_, " than the ", count_, " that the header promises");
  }
}

void FortranReader::refuse_unended_line() const {
  if (!in_.ahead().empty() || !in_.file().ended_inside_line()) return;
  in_.fail("the file ends in the middle of a line of ", what_, "; if it is whole, end that line");
}

void FortranReader::read_line() {
  if (!in_.next()) {
    in_.fail("the file ends after ", taken_, " of the ", count_, " ", what_,
             " that its header promises");
  }
  const auto left = static_cast<std::size_t>(count_ - taken_);
  const std::size_t count = std::min<std::size_t>(left, format_.per_line);
  const std::string_view text = trim_end(in_.text());
  const std::size_t length = format_.margin + count * format_.width;
  // After a line that is not aligned, the length of a number is the better witness.
  if (fixed_columns_ && (aligned_ || usual_length_ == 0) && in_.text().size() < length) {
    refuse_unended_line();
  }
  fields_ = in_.fields();
  next_field_ = 0;
  if (format_.width == 0) {
    if (fields_.size() > left) in_.fail("there are more ", what_, " than the header promises");
  } else if (fields_.size() != count || std::ranges::any_of(fields_, ends_in_exponent_letter)) {
    cut_columns(text, count);
  }
  aligned_ = true;
  for (Offset start = format_.margin; const std::string_view field : fields_) {
    const Offset before = field.data() - text.data() - start;
    const Offset after = format_.width - before - std::ssize(field);
    aligned_ = aligned_ && after == 0;
    fixed_columns_ = fixed_columns_ && before >= 0 && after >= 0;
    start += format_.width;
  }
}

std::string_view FortranReader::next() {
  if (next_field_ == fields_.size()) read_line();
  ++taken_;
  return fields_[next_field_++];
}

double FortranReader::next_real() {
  const std::string_view field = next();
  // SciPy strays from its format's columns, but writes every number at one length.
  const std::size_t length = field.size() - (field.starts_with('-') ? 1 : 0);
  if (length < usual_length_ && field.end() == in_.text().end()) refuse_unended_line();
  const auto exponent =
      std::find_if(field.begin() + 1, field.end(), [](char c) { return !is_digit(c) && c != '.'; });
  const std::string_view digits(field.begin(), exponent);
  std::string_view power(exponent, field.end());
  usual_length_ = power.empty() ? 0 : length;
  int shift = power.empty() ? -format_.scale : 0;
  if (aligned_ && digits.find('.') == npos) shift -= format_.decimals;

  // The exponent may lack its letter, or have a blank for its plus sign.
  const bool has_exponent = take_one_of(power, "EeDdQq") || power.find_first_of("+-") == 0;
  take_one_of(power, "+ ");
  if (has_exponent && power.empty()) return in_.real(field);
  if (has_exponent) shift += take_number(power);
  if (!power.empty() || std::ranges::none_of(digits, is_digit)) return in_.real(field);
  number_.assign(digits).append(1, 'e').append(std::to_string(shift));
  return in_.real(number_);
}

}  // namespace sunder::io
