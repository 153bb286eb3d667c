/// Arrays of numbers as a Fortran format lays them out on lines.
#pragma once

#include <string>
#include <vector>

#include "io/line_reader.hpp"

namespace sunder::io {

/// One edit descriptor, repeated along a line: (16I5), (1P,3D24.15), (4(1X,E19.12)).
struct FortranFormat {
  int per_line = 1;
  /// Columns before the first field, and of each field. Without a width, blanks separate fields.
  int margin = 0;
  int width = 0;
  /// A real number without a point has this many digits after it.
  int decimals = 0;
  /// A real number without an exponent is divided by ten to this power.
  int scale = 0;
};

/// The formats on the line where `in` stands, of which there must be at least `needed`.
std::vector<FortranFormat> read_formats(const LineReader& in, std::size_t needed);

/// Reads one array after another, each from a new line. Fields may touch. A line that strays from
/// the format's columns is read too, if blanks divide it into the right number of fields.
class FortranReader {
 public:
  explicit FortranReader(LineReader& in) : in_(in) {}

  /// `what` names the numbers in messages.
  void start(const FortranFormat& format, Offset count, const char* what);
  /// The text of the next number, with the `LineReader` at its line.
  std::string_view next();
  double next_real();

 private:
  void read_line();
  void refuse_unended_line() const;
  void cut_columns(std::string_view text, std::size_t count);

  LineReader& in_;
  FortranFormat format_;
  const char* what_ = "";
  Offset count_ = 0;
  Offset taken_ = 0;
  std::vector<std::string_view> fields_;
  std::size_t next_field_ = 0;
  /// Whether the fields of this line end where their format says.
  bool aligned_ = true;
  /// Whether every field so far lay within its columns. Blanks may follow a zero or a G field.
  bool fixed_columns_ = true;
  /// Of the last real number without its sign, if it had an exponent.
  std::size_t usual_length_ = 0;
  std::string number_;
};

}  // namespace sunder::io
