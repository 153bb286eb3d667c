/// One factorization of a `Matrix`: its equilibration M = RAC, and the triangles of M.
#pragma once

#include <memory>

#include "engine/matrix.hpp"
#include "engine/triangles.hpp"
#include "scale/exponents.hpp"

namespace sunder::engine {

class ScaledFactor {
 public:
  /// `matrix` must outlive it. It holds no numbers until `factor`. `held` is what the factor holds
  /// elsewhere, and counts against `Options::memory_limit`.
  ScaledFactor(const Matrix& matrix, Recipe recipe, Offset held, const Work& work);
  /// Around a Cholesky factor of the matrix as it is, without scaling.
  ScaledFactor(const Matrix& matrix, std::unique_ptr<Triangles> triangles, const Work& work);

  static Need need(const Analyzed& analyzed, Recipe recipe, bool complex);

  /// Equilibrates and factors. Unless `deferred`, it waits, and `outcome` is then current. A
  /// `start` that is not empty is the one scaling that equilibration starts from. A pivot of at
  /// most `noise` is zero, whatever the options say.
  void factor(bool deferred, const Work& work, const Exponents& start = {}, double noise = 0);
  /// Takes the place of `factor`, for the saved factor of the matrix so scaled. It waits.
  void restore(const Exponents& scaling, const PivotRecord& pivots, const ColumnSource& columns,
               const Work& work);

  struct Outcome {
    /// Of M.
    PivotSummary summary;
    /// Cholesky's, with the pivot of A.
    Fault fault;
    /// Of A, without its zero pivots.
    double logdet = 0;

    [[nodiscard]] bool regular() const {
      return !fault && summary.zero == 0 && summary.not_finite == 0;
    }
  };
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }
  /// After deferred work: `current_outcome` waits for it, and `collect` keeps that too.
  [[nodiscard]] Outcome current_outcome(const Work& work) const;
  void collect(const Work& work) { outcome_ = current_outcome(work); }

  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const Triangles& triangles() const { return *triangles_; }
  /// What it holds on the device beside the triangles, and what it holds in all while it solves.
  [[nodiscard]] Offset own_bytes() const { return own_bytes_; }
  [[nodiscard]] Offset solving_bytes() const;
  /// Writes the report's sizes, with what is held elsewhere.
  void describe_memory(Report& report) const;

  /// On the device. Exponents go by the analysis's numbers, and the rest by the final order.
  [[nodiscard]] const Pivots& pivots() const { return pivots_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] int candidates() const { return candidates_; }
  /// The number that the caller knows each pivot by.
  [[nodiscard]] const Index* numbers() const { return numbers_; }

 private:
  void take_arrays(bool copies_matrix, const Work& work);
  void equilibrate(const Exponents& start, const Work& work);
  void scale_entries(const Work& work) const;
  void number_pivots(const Work& work) const;
  /// What `Options::memory_limit` leaves to the triangles, or 0 for no limit.
  [[nodiscard]] Offset room() const;
  [[nodiscard]] PivotRules rules(double noise) const;
  [[nodiscard]] Outcome outcome_of(const Elimination& elimination, const Work& work) const;

  const Matrix& matrix_;
  Recipe recipe_;
  Offset held_ = 0;
  Scaling scaling_ = {};
  int candidates_ = 1;
  Columns lower_;
  Columns upper_;
  Index* numbers_ = nullptr;
  Offset own_bytes_ = 0;
  Offset least_bytes_ = 0;
  DeviceBlock block_;
  std::unique_ptr<Triangles> triangles_;
  Pivots pivots_ = {};
  Outcome outcome_;
};

/// A solve with some of the factors of A, with the scaling folded in as `Part` describes. LU's
/// diagonal is its own part here.
struct Passage {
  /// When `transposed`, these are the factors of Aᵀ: its lower one is Uᵀ.
  Parts parts = {};
  bool transposed = false;
  /// Conjugate what is read and what is written.
  bool conjugated = false;
  /// Solve with M, not with A.
  bool equilibrated = false;
  FiniteCheck input = {};
  FiniteCheck output = {};
  /// As in `MoveColumns`.
  const int* spoiled = nullptr;
};

/// The workspace for passages of up to `columns` columns through one factor.
class Sweeper {
 public:
  Sweeper(const ScaledFactor& factor, Offset columns, const Work& work);

  [[nodiscard]] const ScaledFactor& factor() const { return factor_; }

  /// Rows are in the final order, unless the arrays map them. `from` and `to` may be one array.
  void run(const Passage& passage, const Columns& from, const Columns& to, Offset columns) const;
  /// The same with rows in the analysis's order.
  void solve(const Passage& passage, const Columns& from, const Columns& to, Offset columns) const;

 private:
  const ScaledFactor& factor_;
  Work work_;
  void* x_ = nullptr;
  LargestExponent* exponents_ = nullptr;
  DeviceBlock block_;
};

}  // namespace sunder::engine
