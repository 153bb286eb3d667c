/// The work of `sunder solve` and `sunder analyze`.
#pragma once

#include <cstdint>
#include <optional>

#include "arguments.hpp"
#include "sunder/report.hpp"

namespace cli {

struct Outcome {
  sunder::Report report;
  /// Empty for an analysis.
  std::optional<sunder::SolveReport> solve = {};
  std::int64_t right_hand_sides = 0;
  bool complex = false;
};

Outcome run(const Arguments& arguments);

}  // namespace cli
