#include "engine/chosen.hpp"

#include <utility>

#include "base/scalar.hpp"
#include "engine/call.hpp"
#include "engine/estimate.hpp"
#include "engine/faults.hpp"
#include "engine/kind.hpp"

namespace sunder::engine {

template <class Scalar>
Chosen<Scalar>::Chosen(std::shared_ptr<const Analyzed> analyzed)
    : analyzed_(std::move(analyzed)), report_(analyzed_->report()) {
  if (scalar.complex) check_complex_options(analyzed_->options());
}

template <class Scalar>
void Chosen<Scalar>::factor(ArrayView<const Scalar> values, RealOf<Scalar> shift, Stream stream) {
  const Stopwatch watch;
  analyzed_->check_array(values, analyzed_->stored_entries(), "the array of values");
  if (!std::isfinite(shift)) throw InputError(message("the shift is not finite: it is ", shift));
  report_.seconds.factor.reset();
  if (choose(values, shift, stream)) report_.seconds.factor = watch.seconds();
}

/// The choice depends on the values alone. What was chosen before changes only the order of the
/// tests: after Cholesky, the next matrix goes straight to it.
template <class Scalar>
bool Chosen<Scalar>::choose(ArrayView<const Scalar> values, RealOf<Scalar> shift, Stream stream) {
  const Options& options = analyzed_->options();
  const bool matched = analyzed_->columns_matched();
  const bool deferred = analyzed_->defers(values.memory);
  if (deferred && current_ != nullptr && current_->can_enqueue() &&
      (shift == 0 || current_ == refined_[1].get() || analyzed_->has_whole_diagonal())) {
    current_->enqueue(values.data, shift, stream);
    return false;
  }

  const bool cholesky_first =
      fuses() && current_ == nullptr && (fused_ || analyzed_->expected_kind() == Kind::spd);
  if (analyzed_->size() == 0 || (cholesky_first && (deferred || options.kind == Kind::spd))) {
    return use_fused(matched, stream).factor(values, shift, stream);
  }
  forget_outcome(report_);
  if (cholesky_first && try_fused(matched, values, shift, stream)) return true;

  // Matched columns serve neither a symmetric kind, nor a shift of entries that are not stored.
  bool unmatched = shift != 0 && !analyzed_->has_whole_diagonal();
  const auto load = [&] {
    return use_refined(unmatched, stream).load(values.data, values.memory, shift, stream);
  };
  Kind kind = kind_of(load(), scalar.complex, options);
  if (kind != Kind::general && matched && !unmatched) {
    unmatched = true;
    load();
  }
  if (kind == Kind::spd) {
    if (!fuses()) {
      if (current_->factor(kind, stream)) return true;
    } else if (!cholesky_first && !deferred && try_fused(unmatched, values, shift, stream)) {
      return true;
    }
    kind = indefinite_kind(scalar.complex);
  }
  return use_refined(unmatched, stream).factor(kind, stream);
}

template <class Scalar>
Factored<Scalar>& Chosen<Scalar>::use_fused(bool unmatched, Stream stream) {
  if (current_ != nullptr) std::exchange(current_, nullptr)->release();
  if (!fused_) {
    fused_ = std::make_unique<Factored<Scalar>>(unmatched ? analyzed_->unmatched() : analyzed_,
                                                report_, stream);
  }
  return *fused_;
}

template <class Scalar>
Refined& Chosen<Scalar>::use_refined(bool unmatched, Stream stream) {
  fused_.reset();
  std::unique_ptr<Refined>& wanted = refined_[unmatched ? 1 : 0];
  if (current_ != nullptr && current_ != wanted.get()) std::exchange(current_, nullptr)->release();
  if (!wanted) {
    wanted = std::make_unique<Refined>(unmatched ? analyzed_->unmatched() : analyzed_, scalar,
                                       report_, stream);
  }
  current_ = wanted.get();
  return *current_;
}

template <class Scalar>
bool Chosen<Scalar>::try_fused(bool unmatched, ArrayView<const Scalar> values, RealOf<Scalar> shift,
                               Stream stream) {
  if (!use_fused(unmatched, stream).try_factor(values, shift, stream)) return false;
  // Until it has passed, it is no factor to solve with.
  const auto drop = [&] {
    fused_.reset();
    forget_outcome(report_);
  };
  try {
    if (fused_is_regular(stream)) return true;
  } catch (...) {
    drop();
    throw;
  }
  drop();
  return false;
}

/// Rounding can leave a positive pivot where a singular matrix has none.
template <class Scalar>
bool Chosen<Scalar>::fused_is_regular(Stream stream) {
  if (!fused_ || analyzed_->size() == 0) return true;
  const double smallest = fused_->smallest_relative_pivot(stream);
  return smallest > analyzed_->options().zero_pivot_tolerance.value_or(0) &&
         (smallest > suspect_pivot(analyzed_->size(), epsilon<Scalar>) ||
          !beyond_precision(scaled_condition(stream), epsilon<Scalar>));
}

template <class Scalar>
double Chosen<Scalar>::scaled_condition(Stream stream) const {
  double condition = 0;
  inspect(stream, [&](const ScaledFactor& factor, const Work& work) {
    condition = estimate_condition(factor, work, ScaledBy::diagonal);
  });
  return condition;
}

template <class Scalar>
void Chosen<Scalar>::check(Stream stream) {
  if (current_ != nullptr) {
    current_->check(stream);
  } else if (fused_) {
    fused_->check(stream);
  }
}

template <class Scalar>
const Factored<Scalar>& Chosen<Scalar>::fused() const {
  if (!fused_) throw_no_factor("refactor first");
  return *fused_;
}

template <class Scalar>
void Chosen<Scalar>::inspect(
    Stream stream, const std::function<void(const ScaledFactor&, const Work&)>& use) const {
  const Work work{&analyzed_->algebra(), scalar.complex, stream};
  if (current_ != nullptr) {
    use(current_->good_factor(stream), work);
    return;
  }
  Backend<Scalar>& backend = fused().good_backend(stream);
  Matrix matrix(fused().analyzed(), scalar.single(), work);
  matrix.load_lower(backend.arrays().values, work);
  use(ScaledFactor(matrix, borrow_cholesky(fused().analyzed(), backend), work), work);
}

#define SUNDER_INSTANTIATE(Scalar) template class Chosen<Scalar>;
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
