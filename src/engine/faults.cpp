#include "engine/faults.hpp"

#include <algorithm>
#include <iomanip>
#include <limits>
#include <string>

#include "base/message.hpp"
#include "plan/gather.hpp"
#include "sunder/errors.hpp"

namespace sunder::engine {
namespace {

/// A row and a column, counted from the caller's base.
struct Place {
  Offset row;
  Offset column;

  [[nodiscard]] Place mirrored() const { return {column, row}; }
  [[nodiscard]] std::string words() const { return message("row ", row, ", column ", column); }
};

template <class Scalar>
std::string digits(Scalar value) {
  const auto precision = std::setprecision(std::numeric_limits<RealPart<Scalar>>::digits10 + 1);
  if constexpr (is_complex<Scalar>) {
    return message(precision, value.real(), std::showpos, value.imag(), "i");
  } else {
    return message(precision, value);
  }
}

/// An entry of the `EntryMap` as the caller stored it: in the triangle that is read.
template <class Scalar>
class CallersEntry {
 public:
  CallersEntry(const Analyzed& analyzed, Offset entry, const Scalar* values)
      : view_(host_view(analyzed.structure().entries, analyzed.structure().tree)),
        entry_(entry),
        values_(values) {
    const EntryPlace pivots = locate(view_, entry);
    const Offset row = analyzed.structure().tree.order[pivots.row] + analyzed.base();
    const Offset column = analyzed.structure().tree.order[pivots.column] + analyzed.base();
    place_ = {std::max(row, column), std::min(row, column)};
    if (analyzed.options().triangle == Triangle::upper) place_ = place_.mirrored();
    transposed_ = place_.row != row;
  }

  [[nodiscard]] std::string not_finite() const {
    const bool mirrored = view_.mirrors != nullptr && !diagonal();
    if (values_ == nullptr) {
      return message("the entry at ", place_.words(),
                     mirrored ? " or the one at " + place_.mirrored().words() : "",
                     " is not finite");
    }
    const bool in_mirror = mirrored && is_finite(value());
    return message("the entry at ", (in_mirror ? place_.mirrored() : place_).words(),
                   " is not finite: it is ", digits(in_mirror ? mirror() : value()));
  }

  [[nodiscard]] std::string asymmetric() const {
    const char* const verdict = is_complex<Scalar> ? "not Hermitian" : "not symmetric";
    const std::string start = message(verdict, ": the entry at ", place_.words());
    if (diagonal()) return message(start, " is on the diagonal, but is not real");
    const char* const advice = R"(; triangle="lower" or "upper" reads one triangle alone)";
    if (values_ == nullptr) {
      return message(start, " does not match the one at ", place_.mirrored().words(), advice);
    }
    return message(start, " is ", digits(value()), ", but the one at ", place_.mirrored().words(),
                   " is ", digits(mirror()), advice);
  }

 private:
  [[nodiscard]] bool diagonal() const { return place_.row == place_.column; }
  [[nodiscard]] Scalar value() const {
    return conjugate_if(transposed_, source_value(view_, values_, view_.sources[entry_]));
  }
  [[nodiscard]] Scalar mirror() const {
    return conjugate_if(!transposed_, source_value(view_, values_, view_.mirrors[entry_]));
  }

  EntryView view_;
  Offset entry_;
  const Scalar* values_;
  Place place_{};
  /// The ordering moved the entry across the diagonal, so the map holds its conjugate.
  bool transposed_ = false;
};

Place dense_place(const Fault& fault, const Analyzed& analyzed) {
  return {fault.place % analyzed.size() + analyzed.base(),
          fault.place / analyzed.size() + analyzed.base()};
}

}  // namespace

template <class Scalar>
void throw_fault(const Fault& fault, const Analyzed& analyzed, const Scalar* values) {
  if (fault.type == Fault::Type::entry_not_finite) {
    throw InputError(CallersEntry(analyzed, fault.place, values).not_finite());
  }
  if (fault.type == Fault::Type::entry_asymmetric) {
    throw InputError(CallersEntry(analyzed, fault.place, values).asymmetric());
  }
  if (fault.type == Fault::Type::pivot_not_positive) {
    throw_not_definite(fault, analyzed, is_complex<Scalar>);
  }
  throw_not_finite(fault, analyzed);
}

void throw_not_definite(const Fault& fault, const Analyzed& analyzed, bool complex) {
  const Offset row = analyzed.structure().tree.order[fault.place] + analyzed.base();
  throw NotPositiveDefiniteError(
      message("not positive definite: the pivot for row ", row, " is ", std::scientific,
              std::setprecision(1), fault.value, "; kind=\"", complex ? "hermitian" : "symmetric",
              "\" factors indefinite matrices"),
      row, fault.value);
}

void throw_no_factor(const char* advice) {
  throw NumericalError(
      message("there is no factor, because the last factorization failed; ", advice));
}

void forget_outcome(Report& report) {
  report.delayed_pivots.reset();
  report.perturbed_pivots.reset();
  report.inertia.reset();
  report.rank.reset();
  report.logdet.reset();
  report.sign.reset();
  report.warnings.clear();
}

void throw_not_finite(const Fault& fault, const Analyzed& analyzed) {
  const std::string place = dense_place(fault, analyzed).words();
  if (fault.type == Fault::Type::input_not_finite) {
    throw InputError(message("the right-hand side is not finite at ", place));
  }
  throw AccuracyError(message("the solution overflowed at ", place,
                              "; the matrix is nearly singular, or the system is badly scaled"));
}

#define SUNDER_INSTANTIATE(Scalar) \
  template void throw_fault(const Fault&, const Analyzed&, const Scalar*);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
