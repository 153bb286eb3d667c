/// A case: one analysis, and a few factorizations on it, each with a solve.
#pragma once

#include <string>

#include "property/generate.hpp"
#include "sunder/factor.hpp"
#include "support/arrays.hpp"

namespace sunder::test::property {

enum class Load {
  random,      ///< Each row on the scale of the matrix's.
  unscaled,    ///< All rows of one size.
  point,       ///< One entry, or in the last of several columns none.
  consistent,  ///< The matrix times a random column.
};

struct Step {
  /// A, with the shift added, is diag(rows)·core·diag(columns), and the scales are powers of two.
  Dense core{0, 0};
  std::vector<double> rows;
  std::vector<double> columns;
  /// The scales lie within this many powers of two of a common one.
  int reach = 0;
  double shift = 0;
  /// What the solver is given, without the shift. The places are the same in every step.
  std::vector<Entry> entries;

  Load load = Load::random;
  Dense b{0, 0};
  SolveOptions solve;
  Layout input_layout = Layout::column_major;
  Layout output_layout = Layout::column_major;
  int padding = 0;
  bool in_place = false;
  /// Whether to ask for the estimates, the inverse and samples, and to repeat it on a new factor.
  bool thorough = false;
  std::string description;

  [[nodiscard]] Complex a(int i, int j) const { return rows[i] * columns[j] * core(i, j); }
};

struct Case {
  int n = 0;
  Field field;
  Storage storage;
  Options options;
  bool analysis_has_values = true;
  /// The analysis is made for the CPU, whose fronts are small, saved, and loaded on the device.
  bool reloaded = false;
  /// Unless it is 0, `memory_limit` is this far from `least_bytes` to `peak_bytes`, or above 1 this
  /// multiple of `peak_bytes`.
  double room = 0;
  std::vector<Step> steps;
  std::string description;
};

/// A function of its arguments alone. The device changes nothing but `options.device`.
Case make_case(std::int64_t number, const Device& device);

}  // namespace sunder::test::property
