/// The empty cells of a line, as a spreadsheet or pandas writes missing values.
#pragma once

#include <cstdint>
#include <string>

#include "io/line_reader.hpp"

namespace sunder::io {

/// A line's fields do not show its empty cells, so without this check a number could move to
/// another column. Commas and semicolons divide cells; in a line with neither, tabs may.
class Cells {
 public:
  /// Of the line where `in` stands, which has fields. Refuses an empty cell between two of them,
  /// unless tabs make it.
  explicit Cells(const LineReader& in);

  [[nodiscard]] bool empty_before_a_field() const {
    return filled_.find(empty) < filled_.rfind(full);
  }
  [[nodiscard]] bool ends_empty() const { return filled_.ends_with(empty); }

  /// Refuses the line where `in` stands if it leaves other cells empty than this one.
  void require_same(const LineReader& in) const;

 private:
  static constexpr char empty = ' ';
  static constexpr char full = 'x';

  std::int64_t line_;
  bool by_commas_ = false;
  /// A letter for each cell.
  std::string filled_;
};

}  // namespace sunder::io
