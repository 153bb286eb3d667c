/// Joins the parts of an error message.
#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace sunder {

template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);  // Or a failed allocation would cut the text short.
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

}  // namespace sunder
