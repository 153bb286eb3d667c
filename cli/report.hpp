/// What the command prints.
#pragma once

#include <string>

#include "commands.hpp"

namespace cli {

/// The report, as a few lines or as JSON, on standard output, and its warnings on standard error.
void print_report(const Arguments& arguments, const Outcome& outcome);

/// The library's advice names an option as kind="spd", which here is --kind spd.
std::string in_command_words(const std::string& message);

/// "1,234 rows"
std::string counted(std::int64_t count, const char* one, const char* many);

/// Replaces the bytes that are not UTF-8.
std::string as_utf8(const std::string& bytes);

}  // namespace cli
