/// The fixture that runs one test body on every back end, scalar type and form.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "pivoting/dense_checks.hpp"

namespace sunder::test {

struct Setting {
  const Machine& (*machine)();
  Field field;
  Form form;
  std::string name;

  friend std::ostream& operator<<(std::ostream& out, const Setting& setting) {
    return out << setting.name;
  }
};

class Pivoting : public testing::TestWithParam<Setting> {
 protected:
  void SetUp() override {
    if (!machine().is_present()) GTEST_SKIP() << "no GPU";
  }

  static const Machine& machine() { return GetParam().machine(); }
  static Field field() { return GetParam().field; }
  static Form form() { return GetParam().form; }
  /// The zero matrix on these fronts.
  static Problem problem_on(const std::vector<Level>& levels) {
    return {structure_of(levels), field(), form()};
  }

  /// The orders are permutations, D is block diagonal, L is bounded, the summary is that of D, and
  /// the product is the matrix.
  static void expect_valid(const Problem& problem, const PivotRules& rules, const Factors& factors);
  static void expect_determinant(const Problem& problem, const PivotSummary& summary,
                                 double tolerance);
  static void expect_sweep(const Subject& subject, const Factors& factors, int columns,
                           SweepKind kind = {}, Layout layout = Layout::column_major);
  /// Factors, expects that to be valid, and solves for one column and for a few.
  static Factors checked_factors(const Problem& problem, const PivotRules& rules);
  /// The same for a planted matrix, whose delays, inertia and determinant are known.
  static Factors checked_planted(Problem& problem, const Pairing& pairing);
};

}  // namespace sunder::test
