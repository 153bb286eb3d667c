/// The factor for C. Each call finds the scalar type, and passes its views on.
#include <algorithm>

#include "c/handles.hpp"
#include "c/options.hpp"
#include "c/ranks.hpp"
#include "c/report.hpp"

using namespace sunder;
using namespace sunder::c;

namespace {

template <class Scalar>
void check_sides(const sunder_dense* b, const sunder_dense* x) {
  dense<Scalar>(b, "b");
  dense<Scalar>(x, "x");
}

}  // namespace

sunder_status sunder_solve(const sunder_sparse* matrix, const sunder_dense* b,
                           const sunder_dense* x, const sunder_options* options, void* stream,
                           sunder_report* report) {
  return guarded([&] {
    if (report != nullptr) *report = {};
    check_on_all(options_of(options), [&] {
      with_sparse(matrix, [&]<class S>(const SparseView<S>&) { check_sides<S>(b, x); });
    });
    const SolveReport solved = with_sparse(matrix, [&]<class S>(const SparseView<S>& a) {
      return solve(a, dense<const S>(b, "b"), dense<S>(x, "x"), options_of(options), on(stream));
    });
    if (report != nullptr) *report = {fields_of(solved)};
  });
}

sunder_status sunder_factorize(const sunder_sparse* matrix, const sunder_options* options,
                               void* stream, sunder_factor** factor) {
  const auto check = [&] { with_sparse(matrix, [](const auto&) {}); };
  return create_on_all(factor, "factor", options_of(options), check, [&] {
    return with_sparse(matrix, [&](const auto& a) -> AnyScalar<Factor> {
      return sunder::factor(a, options_of(options), on(stream));
    });
  });
}

sunder_status sunder_factor_create(const sunder_analysis* analysis, const sunder_dense* values,
                                   double shift, void* stream, sunder_factor** factor) {
  const Options& options = analysis != nullptr ? analysis->analysis.options() : options_of(nullptr);
  const auto check = [&] {
    with_scalar(required(values, "values").type, "values",
                [&]<class S>(S) { array<S>(values, "values"); });
  };
  return create_on_all(factor, "factor", options, check, [&] {
    const Analysis& analyzed = required(analysis, "analysis").analysis;
    return with_scalar(required(values, "values").type, "values", [&]<class S>(S) {
      return AnyScalar<Factor>(
          Factor<S>(analyzed, array<const S>(values, "values"), shift, on(stream)));
    });
  });
}

void sunder_factor_destroy(sunder_factor* factor) { delete factor; }

sunder_status sunder_factor_refactor(sunder_factor* factor, const sunder_dense* values,
                                     double shift, void* stream) {
  return with(factor, [&]<class S>(Factor<S>& f) {
    check_on_all(f.analysis().options(), [&] { array<S>(values, "values"); });
    f.refactor(array<const S>(values, "values"), shift, on(stream));
  });
}

sunder_status sunder_factor_check(sunder_factor* factor, void* stream) {
  return with(factor, [&](auto& f) { f.check(on(stream)); });
}

sunder_status sunder_factor_report(const sunder_factor* factor, sunder_report* report) {
  return with(factor, [&](const auto& f) { required(report, "report") = {fields_of(f.report())}; });
}

sunder_status sunder_factor_type(const sunder_factor* factor, int32_t* type) {
  return with(factor, [&]<class S>(const Factor<S>&) {
    required(type, "type") = type_of(static_cast<S*>(nullptr));
  });
}

sunder_status sunder_factor_analysis(const sunder_factor* factor, sunder_analysis** analysis) {
  return create(analysis, "analysis", [&] {
    return std::visit([](const auto& f) { return f.analysis(); }, required(factor, "factor").any);
  });
}

sunder_status sunder_factor_solve(const sunder_factor* factor, int32_t trans, const sunder_dense* b,
                                  const sunder_dense* x, void* stream, sunder_report* report) {
  if (report != nullptr) *report = {};
  return with(factor, [&]<class S>(const Factor<S>& f) {
    const Options& options = f.analysis().options();
    check_on_all(options, [&] { check_sides<S>(b, x); });
    const bool measure = on_any(options, report != nullptr);
    const SolveReport solved =
        f.solve(dense<const S>(b, "b"), dense<S>(x, "x"),
                {.trans = Trans{trans}, .measure_errors = measure, .stream = on(stream)});
    if (report != nullptr) *report = {fields_of(solved)};
  });
}

sunder_status sunder_factor_solve_part(const sunder_factor* factor, int32_t part, int32_t trans,
                                       const sunder_dense* b, const sunder_dense* x, void* stream) {
  return with(factor, [&]<class S>(const Factor<S>& f) {
    const auto in = dense<const S>(b, "b");
    const auto out = dense<S>(x, "x");
    if (part == SUNDER_PART_L) return f.solve_L(in, out, Trans{trans}, on(stream));
    if (part == SUNDER_PART_U) return f.solve_U(in, out, Trans{trans}, on(stream));
    if (part != SUNDER_PART_D)
      throw InputError("part has the unknown value " + std::to_string(part));
    if (trans != SUNDER_TRANS_N) throw InputError("a solve with D takes only SUNDER_TRANS_N");
    f.solve_D(in, out, on(stream));
  });
}

sunder_status sunder_factor_sample(const sunder_factor* factor, const sunder_dense* z,
                                   const sunder_dense* x, void* stream) {
  return with(factor, [&]<class S>(const Factor<S>& f) {
    f.sample(dense<const S>(z, "z"), dense<S>(x, "x"), on(stream));
  });
}

sunder_status sunder_factor_logdet(const sunder_factor* factor, double* logdet, int32_t memory,
                                   void* stream) {
  return with(factor, [&](const auto& f) {
    check_on_all(f.analysis().options(), [&] { required(logdet, "logdet"); });
    f.logdet({&required(logdet, "logdet"), 1, Memory{memory}}, on(stream));
  });
}

sunder_status sunder_factor_slogdet(const sunder_factor* factor, double sign[2], double* logdet,
                                    void* stream) {
  return with(factor, [&](const auto& f) {
    check_on_all(f.analysis().options(), [&] {
      required(sign, "sign");
      required(logdet, "logdet");
    });
    const SignedLogdet found = f.slogdet(on(stream));
    required(sign, "sign") = found.sign.real();
    sign[1] = found.sign.imag();
    required(logdet, "logdet") = found.logdet;
  });
}

sunder_status sunder_factor_diagonal(const sunder_factor* factor, const sunder_dense* out,
                                     void* stream) {
  return with(factor,
              [&]<class S>(const Factor<S>& f) { f.diagonal(array<S>(out, "out"), on(stream)); });
}

sunder_status sunder_factor_row_order(const sunder_factor* factor, const sunder_dense* out,
                                      void* stream) {
  return with(factor, [&](const auto& f) { f.row_order(array<int64_t>(out, "out"), on(stream)); });
}

sunder_status sunder_factor_column_order(const sunder_factor* factor, const sunder_dense* out,
                                         void* stream) {
  return with(factor,
              [&](const auto& f) { f.column_order(array<int64_t>(out, "out"), on(stream)); });
}

sunder_status sunder_factor_entries(const sunder_factor* factor, int32_t part, int64_t* entries,
                                    void* stream) {
  return with(factor, [&](const auto& f) {
    required(entries, "entries") = f.entries(Part{part}, on(stream));
  });
}

sunder_status sunder_factor_matrix(const sunder_factor* factor, int32_t part,
                                   const sunder_dense* column_starts,
                                   const sunder_dense* row_indices, const sunder_dense* values,
                                   void* stream) {
  return with(factor, [&]<class S>(const Factor<S>& f) {
    const CscOutput<S> out{array<int64_t>(column_starts, "column_starts"),
                           array<int32_t>(row_indices, "row_indices"), array<S>(values, "values")};
    f.matrix(Part{part}, out, on(stream));
  });
}

sunder_status sunder_factor_condition(const sunder_factor* factor, double* condition,
                                      void* stream) {
  return with(factor,
              [&](const auto& f) { required(condition, "condition") = f.condition(on(stream)); });
}

sunder_status sunder_factor_error_bound(const sunder_factor* factor, int32_t trans,
                                        const sunder_dense* b, const sunder_dense* x,
                                        double* bounds, void* stream) {
  return with(factor, [&]<class S>(const Factor<S>& f) {
    const std::vector<double> found =
        f.error_bound(dense<const S>(b, "b"), dense<const S>(x, "x"), Trans{trans}, on(stream));
    if (!found.empty()) std::ranges::copy(found, &required(bounds, "bounds"));
  });
}

sunder_status sunder_factor_null_space(const sunder_factor* factor, const sunder_dense* out,
                                       void* stream) {
  return with(factor,
              [&]<class S>(const Factor<S>& f) { f.null_space(dense<S>(out, "out"), on(stream)); });
}

sunder_status sunder_factor_inverse_diagonal(const sunder_factor* factor, const sunder_dense* out,
                                             void* stream) {
  return with(factor, [&]<class S>(const Factor<S>& f) {
    f.inverse_diagonal(array<S>(out, "out"), on(stream));
  });
}

sunder_status sunder_factor_selected_inverse(const sunder_factor* factor, const sunder_dense* out,
                                             void* stream) {
  return with(factor, [&]<class S>(const Factor<S>& f) {
    f.selected_inverse(array<S>(out, "out"), on(stream));
  });
}

sunder_status sunder_factor_update(sunder_factor* factor, const sunder_sparse* w, void* stream) {
  return with(factor, [&]<class S>(Factor<S>& f) { f.update(sparse<S>(w, "w"), on(stream)); });
}

sunder_status sunder_factor_downdate(sunder_factor* factor, const sunder_sparse* w, void* stream) {
  return with(factor, [&]<class S>(Factor<S>& f) { f.downdate(sparse<S>(w, "w"), on(stream)); });
}
