/// A text file, plain or gzipped, as lines of fields.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "sunder/errors.hpp"

namespace sunder::io {

/// A line ends at LF, CRLF or CR. Blanks, commas and semicolons separate fields, and `%` or `#`
/// at the start of a field starts a comment. Views of the text last until the next line is read.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  /// Moves to the next line that is neither blank nor only a comment; false at the end. The
  /// banner is no comment if it comes before all data.
  bool next();

  /// Whether the first field starts with "MatrixMarket", after its percent signs.
  [[nodiscard]] bool at_banner() const;
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

  [[nodiscard]] std::int64_t integer(std::size_t field) const;
  /// A finite number, which may have a plus sign and a Fortran exponent.
  [[nodiscard]] double real(std::size_t field) const;

  template <class... Parts>
  [[noreturn]] void fail_at(std::int64_t line, const Parts&... parts) const {
    throw InputError(message(name_, ", line ", line, ": ", parts...));
  }
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(line_, parts...);
  }

 private:
  void refill();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::vector<char> buffer_;
  /// The buffer holds whole lines up to `complete_`, then the start of another up to `filled_`.
  std::size_t position_ = 0;
  std::size_t complete_ = 0;
  std::size_t filled_ = 0;
  bool after_carriage_return_ = false;
  bool at_start_ = true;
  std::int64_t line_ = 0;
  std::vector<std::string_view> fields_;
};

/// Compares without regard to the case of `text`.
bool is_word(std::string_view text, std::string_view lower_case);

/// A field as a message shows it: quoted, shortened, and with only printable ASCII.
std::string excerpt(std::string_view field);

}  // namespace sunder::io
