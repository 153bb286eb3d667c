/// Runs a case through the public interface, and keeps what came back without judging it.
#pragma once

#include <optional>

#include "property/case.hpp"

namespace sunder::test::property {

struct Refusal {
  enum class Type { input, memory, not_definite, singular, accuracy, other };

  Type type = Type::other;
  std::string message;
};

/// Of one step. What was not asked for, or was refused, is empty.
struct Observed {
  std::optional<Refusal> factor_refused;
  /// Whether a solve after that refusal was let through.
  bool solved_without_factor = false;
  Report report;
  /// In pivot order.
  std::vector<Entry> l;
  std::vector<Entry> d;
  std::vector<Entry> u;
  std::vector<std::int64_t> row_order;
  std::vector<std::int64_t> column_order;
  std::optional<Dense> null_space;

  std::optional<Refusal> solve_refused;
  std::optional<Dense> x;
  SolveReport solve;
  /// Whether the solve changed its input, or the padding of its output.
  bool wrote_elsewhere = false;

  std::optional<double> condition;
  std::vector<double> error_bounds;
  std::optional<Refusal> inverse_refused;
  /// Each with the place in A⁻¹ that it stands for.
  std::vector<Entry> inverse;
  std::vector<Complex> inverse_not_read;
  /// The samples of `noise`.
  std::optional<Dense> samples;
  Dense noise{0, 0};
  /// The solution from a new factor on the same analysis.
  std::optional<Dense> x_again;
};

/// One for each step. It throws what no case should: a refusal of the analysis, or of a call that
/// only reads a factor.
std::vector<Observed> observe(const Case& c);

}  // namespace sunder::test::property
