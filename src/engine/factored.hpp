/// What a `Factor` holds: its back end, whether that has good numbers, and its report.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/analyzed.hpp"
#include "plan/backend.hpp"

namespace sunder::engine {

/// Which triangular solves a call wants, and in which orders its rows come and go.
struct SweepKind {
  bool forward = false;
  bool backward = false;
  bool conjugated = false;
  RowOrder input_order = RowOrder::pivot;
  RowOrder output_order = RowOrder::pivot;
};

template <class Scalar>
class Factored {
 public:
  /// Takes the factor's memory, and holds no numbers until `factor`.
  Factored(std::shared_ptr<const Analyzed> analyzed, Stream stream);

  void factor(ArrayView<const Scalar> values, RealOf<Scalar> shift, Stream stream);
  void check(Stream stream);

  /// Returns whether the work is done, rather than only enqueued.
  bool sweep(SweepKind kind, DenseView<const Scalar> input, DenseView<Scalar> output,
             SolutionErrors* errors, Stream stream) const;
  void logdet(ArrayView<double> out, Stream stream) const;
  void diagonal(ArrayView<Scalar> out, Stream stream) const;
  void order(ArrayView<std::int64_t> out, Stream stream) const;

  [[nodiscard]] const Analyzed& analyzed() const { return *analyzed_; }
  [[nodiscard]] const Report& report() const { return report_; }
  void add_to_factor_seconds(double seconds);

 private:
  void check_memory(const void* array, Memory memory, std::string_view name) const;
  template <class T>
  void check_array(ArrayView<T> array, Offset size, std::string_view name) const;
  /// Whether a call whose arrays all lie in `memory` only enqueues its work.
  [[nodiscard]] bool defers(Memory memory) const;
  [[nodiscard]] bool must_stage(Memory memory) const;
  void require_numbers(Timing timing) const;
  void record(const FactorOutcome& outcome);
  void forget_outcome();

  std::shared_ptr<const Analyzed> analyzed_;
  /// Null when n is 0.
  std::unique_ptr<Backend<Scalar>> backend_;
  /// The host copy of values that come from the device to a factor on the CPU.
  std::vector<Scalar> staged_values_;
  Report report_;
  bool known_to_have_failed_ = true;
};

}  // namespace sunder::engine
