/// The report, for people and for programs.
#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace cli {

std::string text_report(const Arguments& arguments, const Outcome& outcome);

/// Has every field, with null where one does not apply.
std::string json_report(const Outcome& outcome);

/// Those of the factor, then those of the solve.
std::vector<std::string> warnings(const Outcome& outcome);

}  // namespace cli
