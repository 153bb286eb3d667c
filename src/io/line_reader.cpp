#include "io/line_reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <system_error>

namespace sunder::io {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 24;
constexpr std::size_t first_capacity = std::size_t{1} << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

enum class Role : std::uint8_t { text, separator, comment, line_end };

constexpr std::array<Role, 256> roles = [] {
  std::array<Role, 256> table{};
  for (const unsigned char c : {' ', '\t', '\v', '\f', ',', ';'}) table[c] = Role::separator;
  table['%'] = table['#'] = Role::comment;
  table['\n'] = table['\r'] = Role::line_end;
  return table;
}();

Role role(char c) { return roles[static_cast<unsigned char>(c)]; }

/// Appends the fields up to a comment or the end of the line, and returns that place.
const char* split(const char* at, std::vector<std::string_view>& fields) {
  for (;;) {
    while (role(*at) == Role::separator) ++at;
    if (role(*at) != Role::text) return at;
    const char* first = at;
    while (role(*at) == Role::text || role(*at) == Role::comment) ++at;
    fields.emplace_back(first, at - first);
  }
}

template <class Number>
bool parse_all(std::string_view text, Number& number) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc{} && end == last;
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    throw InputError(message("cannot read ", name_, ": ", std::generic_category().message(errno)));
  }
  buffer_.resize(first_capacity);
  refill();
  if (std::string_view(buffer_.data(), complete_).starts_with(byte_order_mark)) {
    position_ = byte_order_mark.size();
  }
}

void LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + complete_, filled_ - complete_);
  filled_ -= complete_;
  position_ = complete_ = 0;
  while (complete_ == 0) {
    if (filled_ == longest_line) fail_at(line_ + 1, "the line is longer than the limit of 16 MiB");
    if (filled_ == buffer_.size()) buffer_.resize(2 * filled_);
    const int count = gzread(file_.get(), buffer_.data() + filled_,
                             static_cast<unsigned>(buffer_.size() - filled_));
    if (count <= 0) {
      int status = Z_OK;
      const char* reason = gzerror(file_.get(), &status);  // It starts with the file's name.
      if (status == Z_ERRNO) throw InputError(message("cannot read ", reason));
      if (status != Z_OK) throw InputError(message("damaged or cut gzip file ", reason));
      if (filled_ > 0) buffer_[filled_++] = '\n';
      complete_ = filled_;
      return;
    }
    filled_ += count;
    complete_ = std::string_view(buffer_.data(), filled_).find_last_of("\r\n") + 1;
  }
}

bool LineReader::next() {
  fields_.clear();
  while (fields_.empty()) {
    if (position_ == complete_) refill();
    if (complete_ == 0) return false;
    const char* at = buffer_.data() + position_;
    if (!(after_carriage_return_ && *at == '\n')) ++line_;
    at = split(at, fields_);
    if (at_start_ && fields_.empty()) {
      while (role(*at) == Role::comment) ++at;
      at = split(at, fields_);
      if (!at_banner()) fields_.clear();
    }
    while (role(*at) != Role::line_end) ++at;
    after_carriage_return_ = *at == '\r';
    position_ = at + 1 - buffer_.data();
  }
  at_start_ = false;
  return true;
}

bool LineReader::at_banner() const {
  constexpr std::string_view word = "matrixmarket";
  return !fields_.empty() && is_word(fields_[0].substr(0, word.size()), word);
}

std::int64_t LineReader::integer(std::size_t field) const {
  std::int64_t number = 0;
  if (!parse_all(fields_[field], number)) {
    fail(excerpt(fields_[field]), " is not an integer of at most 64 bits");
  }
  return number;
}

double LineReader::real(std::size_t field) const {
  double number = 0;
  if (!parse_all(fields_[field], number)) {
    std::string text(fields_[field]);
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
    // The wider type tells a number that is too small, which is zero, from one that is too large.
    if (long double wide = 0; !parse_all(text, number)) {
      if (!parse_all(text, wide)) fail(excerpt(fields_[field]), " is not a number");
      number = static_cast<double>(wide);
    }
  }
  if (!std::isfinite(number)) fail(excerpt(fields_[field]), " is not finite in double precision");
  return number;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::equal(text.begin(), text.end(), lower_case.begin(), lower_case.end(),
                    [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a + 32 : a) == b; });
}

std::string excerpt(std::string_view field) {
  constexpr std::size_t longest = 40;
  std::string text(field.substr(0, longest));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return message('"', text, field.size() > longest ? "..." : "", '"');
}

}  // namespace sunder::io
