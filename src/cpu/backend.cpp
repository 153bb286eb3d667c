#include "cpu/backend.hpp"

#include <utility>

#include "cpu/factorize.hpp"
#include "cpu/sweep.hpp"

namespace sunder::cpu {
namespace {

/// Every call does its work at once, so nothing is ever deferred.
template <class Scalar>
class HostBackend final : public Backend<Scalar> {
 public:
  using Collected = typename Backend<Scalar>::Collected;

  explicit HostBackend(std::shared_ptr<const Plan> plan)
      : plan_(std::move(plan)), numbers_(*plan_, fastest_kernels<Scalar>()) {}

  std::optional<FactorOutcome> factor(ArrayView<const Scalar> values, RealOf<Scalar> shift,
                                      Timing /*timing*/) override {
    outcome_ = factorize(*plan_, numbers_, values.data, shift);
    return outcome_;
  }

  Fault sweep(const Sweep<Scalar>& sweep, SolutionErrors* errors,
              Timing /*timing*/) const override {
    return run_sweep(*plan_, numbers_, sweep, errors);
  }

  void diagonal(ArrayView<Scalar> out, Timing /*timing*/) const override {
    const std::vector<Index>& shown = plan_->structure->shown;
    for (Index k = 0; k < plan_->tree().size(); ++k) out.data[shown[k]] = numbers_.pivots[k];
  }

  void logdet(ArrayView<double> out, Timing /*timing*/) const override {
    *out.data = outcome_.logdet;
  }

  [[nodiscard]] CholeskyArrays<Scalar> arrays() const override {
    return {numbers_.values.data(), plan_->structure->entries.column_start.data(),
            numbers_.pivots.data(), sizeof(RealPart<Scalar>) == sizeof(float)};
  }

  void copy_panels(const std::function<void(const Front&, const Scalar*)>& visit,
                   Stream /*stream*/) const override {
    for (const Front& front : plan_->fronts)
      visit(front, numbers_.panels.data() + front.panel.start);
  }

  std::optional<Collected> collect(Stream /*stream*/) override { return std::nullopt; }

 private:
  std::shared_ptr<const Plan> plan_;
  Numbers<Scalar> numbers_;
  FactorOutcome outcome_;
};

}  // namespace

Offset peak_bytes(const Plan& plan) { return bytes_of_numbers(plan); }

template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(std::shared_ptr<const Plan> plan) {
  return std::make_unique<HostBackend<Scalar>>(std::move(plan));
}

#define SUNDER_INSTANTIATE(Scalar) \
  template std::unique_ptr<Backend<Scalar>> make_backend(std::shared_ptr<const Plan>);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
