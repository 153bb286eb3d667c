/// The work of `sunder solve` and `sunder analyze`.
#pragma once

#include <cstdint>
#include <optional>

#include "arguments.hpp"
#include "sunder/report.hpp"

namespace cli {

/// Where the right-hand sides came from.
enum class Source { own_file, matrix_file, times_ones };

struct Outcome {
  sunder::Report report;
  /// Empty for an analysis.
  std::optional<sunder::SolveReport> solve = {};
  std::int64_t right_hand_sides = 0;
  bool complex = false;
  Source source = Source::own_file;
};

/// Does the work, writes the output and prints the report.
void run(const Arguments& arguments);

}  // namespace cli
