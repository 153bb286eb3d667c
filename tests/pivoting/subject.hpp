/// A back end of any scalar type on any machine, seen through host arrays of `Complex`.
#pragma once

#include <cstdint>
#include <vector>

#include "pivoting/machine.hpp"
#include "pivoting/problems.hpp"

namespace sunder::test {

/// M[row_pivots][:, column_pivots] = L D U
struct Factors {
  PivotSummary summary;
  std::vector<Index> row_pivots;
  std::vector<Index> column_pivots;
  /// How many each front took.
  std::vector<Index> front_pivots;
  Dense l;
  Dense d;
  Dense u;
};

struct SweepKind {
  bool lower = true;
  bool diagonal = true;
  bool upper = true;
  bool transposed = false;
};

class Subject {
 public:
  /// For this problem's structure, field and form.
  Subject(const Machine& machine, const Problem& problem, int threads = 1);

  /// The form is the problem's, and `rules.signs` is on the host. Checks that the panels are well
  /// formed.
  Factors factor(const Problem& problem, PivotRules rules, Offset memory_limit = 0);
  /// Checks that the padding of the array is left alone.
  [[nodiscard]] Dense sweep(const Dense& b, SweepKind kind = {},
                            Layout layout = Layout::column_major) const;

  [[nodiscard]] Offset bytes() const;
  [[nodiscard]] Offset planned_bytes() const { return planned_bytes_; }

 private:
  const Machine& machine_;
  AnyBackend backend_;
  Offset planned_bytes_;
};

}  // namespace sunder::test
