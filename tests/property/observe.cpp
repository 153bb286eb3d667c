#include "property/observe.hpp"

#include <algorithm>
#include <functional>
#include <sstream>

#include "sunder/sunder.hpp"

namespace sunder::test::property {
namespace {

std::optional<Refusal> attempt(const std::function<void()>& call) {
  using enum Refusal::Type;
  try {
    call();
  } catch (const InputError& error) {
    return Refusal{input, error.what()};
  } catch (const MemoryError& error) {
    return Refusal{memory, error.what()};
  } catch (const NotPositiveDefiniteError& error) {
    return Refusal{not_definite, error.what()};
  } catch (const SingularMatrixError& error) {
    return Refusal{singular, error.what()};
  } catch (const AccuracyError& error) {
    return Refusal{accuracy, error.what()};
  } catch (const Error& error) {
    return Refusal{other, error.what()};
  }
  return std::nullopt;
}

Analysis planned(const Case& c, const std::function<Analysis(const Options&)>& analyze_with) {
  Options options = c.options;
  std::string saved;
  if (c.reloaded) {
    options.device = Device::cpu();
    std::ostringstream bytes;
    analyze_with(options).save(bytes);
    saved = bytes.str();
  }
  const auto within = [&](std::int64_t limit) {
    options.memory_limit = limit;
    if (!c.reloaded) return analyze_with(options);
    std::istringstream bytes(saved);
    return std::get<Analysis>(load(bytes, {c.options.device, options.threads, limit}));
  };
  Analysis analysis = within(0);
  if (c.room == 0) return analysis;
  const auto least = static_cast<double>(analysis.report().least_bytes);
  const auto peak = static_cast<double>(analysis.report().peak_bytes);
  return within(std::llround(c.room > 1 ? c.room * peak : least + c.room * (peak - least)));
}

template <class Scalar>
class Observer {
 public:
  explicit Observer(const Case& c)
      : case_(c), analysis_(planned(c, [&](const Options& options) {
          const Sparse<Scalar> first(c.n, c.steps[0].entries, c.storage);
          return c.analysis_has_values ? analyze(first.view(), options)
                                       : analyze(first.pattern(), options);
        })) {}

  Observed run(const Step& step) {
    Observed seen;
    const Sparse<Scalar> a(case_.n, step.entries, case_.storage);
    const auto shift = static_cast<RealOf<Scalar>>(step.shift);
    seen.factor_refused = attempt([&] {
      factor_ ? factor_->refactor(a.values, shift)
              : void(factor_.emplace(analysis_, a.values, shift));
    });
    if (seen.factor_refused) {
      if (factor_ && step.b.columns > 0) {
        seen.solved_without_factor = !attempt([&] { solve(*factor_, step, seen); });
      }
      return seen;
    }
    read_factor(seen);
    seen.solve_refused = attempt([&] { solve(*factor_, step, seen); });
    if (!step.thorough) return seen;
    read_more(step, seen);
    if (seen.x && case_.room == 0) {
      Observed again;
      solve(Factor<Scalar>(analysis_, a.values, shift), step, again);
      seen.x_again = again.x;
    }
    return seen;
  }

 private:
  static void solve(const Factor<Scalar>& f, const Step& step, Observed& seen) {
    const Array<Scalar> given(step.b, step.input_layout, step.padding);
    Array<Scalar> b = given;
    Array<Scalar> apart(step.b.rows, step.b.columns, step.output_layout, step.padding);
    Array<Scalar>& x = step.in_place ? b : apart;
    seen.solve = f.solve(b.view(), x.view(), step.solve);
    seen.x = x.dense();
    seen.wrote_elsewhere = !x.padding_is_untouched() || (!step.in_place && !b.has_bits_of(given));
  }

  [[nodiscard]] std::vector<Entry> entries_of(Part part) const {
    const CscMatrix<Scalar> matrix = factor_->matrix(part);
    std::vector<Entry> entries;
    for (int j = 0; j < case_.n; ++j) {
      for (auto k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
        entries.push_back({matrix.row_indices[k], j, Complex(matrix.values[k])});
      }
    }
    return entries;
  }

  void read_factor(Observed& seen) const {
    const int n = case_.n;
    seen.report = factor_->report();
    seen.l = entries_of(Part::L);
    seen.d = entries_of(Part::D);
    seen.u = entries_of(Part::U);
    seen.row_order.resize(n);
    seen.column_order.resize(n);
    factor_->row_order(seen.row_order);
    factor_->column_order(seen.column_order);
    if (const auto nullity = static_cast<int>(n - seen.report.rank.value_or(n)); nullity > 0) {
      Array<Scalar> z(n, nullity);
      if (!attempt([&] { factor_->null_space(z.view()); })) seen.null_space = z.dense();
    }
  }

  void read_more(const Step& step, Observed& seen) const {
    seen.condition = factor_->condition();
    if (seen.x && step.b.columns <= 3) {
      seen.error_bounds = factor_->error_bound(Array<Scalar>(step.b).view(),
                                               Array<Scalar>(*seen.x).view(), step.solve.trans);
    }
    if (seen.report.kind == "spd") {
      seen.noise = random_dense(case_.n, 3, case_.field);
      Array<Scalar> x(seen.noise, step.output_layout, step.padding);
      factor_->sample(x.view(), x.view());
      seen.samples = x.dense();
    }
    if (case_.options.device.others.empty()) {
      seen.inverse_refused = attempt([&] { read_inverse(step, seen); });
    }
  }

  void read_inverse(const Step& step, Observed& seen) const {
    std::vector<Scalar> diagonal(case_.n);
    std::vector<Scalar> selected(step.entries.size());
    factor_->inverse_diagonal(diagonal);
    factor_->selected_inverse(selected);
    for (int i = 0; i < case_.n; ++i) seen.inverse.push_back({i, i, Complex(diagonal[i])});
    std::vector<Entry> stored = step.entries;
    const Format format = case_.storage.format;
    std::ranges::stable_sort(stored, {}, [&](const Entry& entry) {
      return format == Format::csr ? entry.row : format == Format::csc ? entry.column : 0;
    });
    for (std::size_t k = 0; k < stored.size(); ++k) {
      const auto [i, j, value] = stored[k];
      if (i == j || case_.options.triangle != (i < j ? Triangle::lower : Triangle::upper)) {
        seen.inverse.push_back({j, i, Complex(selected[k])});
      } else {
        seen.inverse_not_read.emplace_back(selected[k]);
      }
    }
  }

  const Case& case_;
  Analysis analysis_;
  std::optional<Factor<Scalar>> factor_;
};

template <class Scalar>
std::vector<Observed> observe_as(const Case& c) {
  Observer<Scalar> observer(c);
  std::vector<Observed> seen;
  for (const Step& step : c.steps) seen.push_back(observer.run(step));
  return seen;
}

}  // namespace

std::vector<Observed> observe(const Case& c) {
  if (!c.field.complex) return c.field.single ? observe_as<float>(c) : observe_as<double>(c);
  return c.field.single ? observe_as<std::complex<float>>(c) : observe_as<std::complex<double>>(c);
}

}  // namespace sunder::test::property
