#include "io/cells.hpp"

#include <algorithm>

namespace sunder::io {
namespace {

constexpr const char* advice = "; write 0 where a value is zero";

bool is_comma(char c) { return c == ',' || c == ';'; }

}  // namespace

Cells::Cells(const LineReader& in) : line_(in.line()) {
  // The line without its comment.
  const std::string_view data(
      in.text().begin(), std::find_if_not(in.fields().back().end(), in.text().end(), is_separator));
  by_commas_ = std::ranges::any_of(data, is_comma);
  const auto dividers = [&](const char* first, const char* last) {
    return by_commas_ ? std::count_if(first, last, is_comma) : std::count(first, last, '\t');
  };
  const char* after = data.data();
  for (const std::string_view field : in.fields()) {
    const auto skipped = dividers(after, field.data()) - (filled_.empty() ? 0 : 1);
    if (skipped > 0) {
      if (by_commas_ && !filled_.empty()) {
        in.fail("column ", filled_.size() + 1, " is empty", advice);
      }
      filled_.append(skipped, empty);
    }
    filled_ += full;
    after = field.data() + field.size();
  }
  filled_.append(dividers(after, data.data() + data.size()), empty);
}

void Cells::require_same(const LineReader& in) const {
  const Cells other(in);
  // Tabs also indent and align, but only a table has as many on every line.
  if (!(by_commas_ && other.by_commas_) && filled_.size() != other.filled_.size()) return;
  const std::size_t common = std::min(filled_.rfind(full), other.filled_.rfind(full)) + 1;
  for (std::size_t k = 0; k < common; ++k) {
    if (filled_[k] == other.filled_[k]) continue;
    const bool here = other.filled_[k] == empty;
    in.fail_at(here ? other.line_ : line_, "column ", k + 1, " is empty, but not on line ",
               here ? line_ : other.line_, advice);
  }
}

}  // namespace sunder::io
