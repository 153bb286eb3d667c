/// The body of a file that gives each entry a line of its own.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/cells.hpp"
#include "io/formats.hpp"

namespace sunder::io {

struct EntryForm {
  /// Whether a row and a column come before the numbers.
  bool indexed = true;
  Offset first_index = 1;
  Offset last_row = max_rows;
  Offset last_column = max_rows;
  std::size_t numbers = 1;
  bool ignores_more_fields = false;
  /// What a message says was expected of a line.
  std::string description = {};
  /// The entries that the line before them promises.
  std::optional<Offset> promised = {};
  /// Of the first entry, where no header says how many fields a line has.
  std::optional<Cells> cells = {};
};

/// The line of each entry, kept only where a comment or a blank line breaks the sequence.
class EntryLines {
 public:
  /// The entries from this one on stand on consecutive lines.
  void add(Offset entry, std::int64_t line);
  void append(const EntryLines& later, Offset entries_before, std::int64_t lines_before);
  [[nodiscard]] std::int64_t of(Offset entry) const;

 private:
  /// An entry, and its line less itself.
  std::vector<std::pair<Offset, std::int64_t>> runs_;
};

/// Appends the rest of the file to `matrix`, parsing its blocks on up to `threads` threads. Of
/// several faults, the first in the file is reported.
EntryLines read_entries(LineReader& in, const EntryForm& form, int threads, StoredMatrix& matrix);

}  // namespace sunder::io
