/// A factor whose solves are checked against its own copy of the matrix: every kind that pivots,
/// and Cholesky when it is refined or not in the caller's precision.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "engine/arguments.hpp"
#include "engine/estimate.hpp"
#include "engine/inverse.hpp"
#include "engine/refinement.hpp"
#include "engine/saved_numbers.hpp"
#include "sunder/factor.hpp"

namespace sunder::engine {

/// The caller's arrays have been checked, and n is not 0.
class Refined {
 public:
  /// `report` must outlive it.
  Refined(std::shared_ptr<const Analyzed> analyzed, ScalarKind scalar, Report& report,
          Stream stream);

  /// Copies the values, and throws if they are not finite or not of the kind that was asked for.
  MatrixFindings load(const void* values, Memory memory, double shift, Stream stream);
  /// Factors what was loaded. Under `Kind::automatic`, it returns false if Cholesky does not work.
  bool factor(Kind kind, Stream stream);
  /// Cholesky of a matrix that is given as by `Matrix::fetch`. Throws if it is not positive
  /// definite, and returns false if it is singular to working precision.
  bool factor_lower(const std::vector<double>& lower, Stream stream);
  void restore(const SavedNumbers& numbers, const ColumnSource& columns, Stream stream);
  /// Gives up the factor's memory, but not that of the matrix.
  void release();
  /// Drops what solves have kept for later ones.
  void forget_reserves() const;

  /// Both at once for values on the device, without waiting, with the last factorization's kind.
  [[nodiscard]] bool can_enqueue() const { return factor_ && !factor_->recipe().cholesky(); }
  void enqueue(const void* values, double shift, Stream stream);
  void check(Stream stream);

  SolveReport solve(const DenseShape& b, const DenseShape& x, const SolveOptions& call) const;
  void solve_part(Part part, Trans trans, const DenseShape& b, const DenseShape& x,
                  Stream stream) const;
  void sample(const DenseShape& z, const DenseShape& x, Stream stream) const;
  void invert(const InverseRequest& request, Stream stream) const;

  [[nodiscard]] SignedLogdet slogdet(Stream stream) const;
  void logdet(ArrayView<double> out, Stream stream) const;

  /// Throws unless the last factorization succeeded. It waits if that may have been deferred.
  [[nodiscard]] const ScaledFactor& good_factor(Stream stream) const;
  [[nodiscard]] ScaledFactor::Outcome outcome(Stream stream) const;
  [[nodiscard]] const Analyzed& analyzed() const { return *analyzed_; }
  [[nodiscard]] Work work_on(Stream stream) const {
    return {&analyzed_->algebra(), scalar_.complex, stream};
  }

 private:
  /// What solves work out when they need it. The next factorization drops it.
  struct Reserves {
    std::mutex mutex;
    Conditioning conditioning;
    /// Of a matching of the current values, if the factorization needed one.
    Exponents scaling;
    std::unique_ptr<ScaledFactor> wider;
    std::unique_ptr<ScaledFactor> stricter;
  };
  class Solve;

  [[nodiscard]] const Options& options() const { return analyzed_->options(); }
  [[nodiscard]] double answer_epsilon() const { return analyzed_->answer_epsilon(scalar_); }
  /// The backward error above which a solve fails.
  [[nodiscard]] double tolerance(bool singular) const;
  [[nodiscard]] const char* precision_of(const Recipe& recipe) const;
  [[nodiscard]] bool is_mixed(const Recipe& recipe) const;
  [[nodiscard]] Offset matrix_bytes() const;
  [[nodiscard]] bool has_inertia() const;

  void prepare(Recipe recipe, const Work& work);
  void run(Recipe recipe, const Work& work, double noise = 0);
  void conclude(const Work& work);
  void mend(const Work& work);
  void try_balance(const Work& work);
  void drop_noise(const Work& work);
  [[nodiscard]] bool grew() const;
  [[nodiscard]] bool looks_singular(const Work& work);
  /// The estimated condition, if it says that the matrix is so.
  [[nodiscard]] std::optional<double> singular_to_rounding(const Work& work, double roundings = 1);
  void forget_numbers();
  void settle(bool deferred, const Work& work) const;
  void throw_if_failed() const;
  void write_report(const Work& work);
  [[noreturn]] void throw_singular(const PivotSummary& summary,
                                   const char* consequence = nullptr) const;
  void throw_held_if_any(const HeldFailures& held) const;
  [[nodiscard]] SignedLogdet signed_logdet(const ScaledFactor::Outcome& outcome) const;

  /// The factor, for a call that may only enqueue and so cannot ask the device.
  [[nodiscard]] const ScaledFactor& usable_factor(bool deferred, Stream stream) const;
  void pass(Passage passage, const DenseShape& b, const DenseShape& x, bool to_original_order,
            Stream stream) const;
  /// A private factor, made at its first use. Null if it failed.
  const ScaledFactor* reserve(Reserves& reserves, std::unique_ptr<ScaledFactor>& kept,
                              Recipe recipe, const Work& work) const;
  void solve_for_diagonal(const InverseWriter& writer, const Work& work) const;
  void throw_if_not_finite(const HeldFailures& held) const;

  std::shared_ptr<const Analyzed> analyzed_;
  ScalarKind scalar_;
  Report& report_;
  Matrix matrix_;
  std::unique_ptr<ScaledFactor> factor_;
  mutable Reserves reserves_;
  bool known_to_have_failed_ = true;
  /// These two serve `Check::deferred` on a GPU, and are null otherwise.
  FactorVerdict* verdict_ = nullptr;
  HeldFailures* held_ = nullptr;
  DeviceBlock block_;
};

/// A pivot of an equilibrated matrix that is this small may be nothing but rounding errors.
double suspect_pivot(Index n, double epsilon);

std::string singular_warning(double condition);
/// Whether one of them is a `singular_warning`.
bool says_singular(const std::vector<std::string>& warnings);

}  // namespace sunder::engine
