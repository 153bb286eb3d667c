/// The factors of every kind, as matrices and as solves, and the estimates that come from them.
#include <algorithm>
#include <cmath>

#include "solver/any_factor.hpp"

namespace sunder::test {
namespace {

Dense badly_scaled(Dense a) {
  for (int j = 0; j < a.rows; ++j) {
    for (int i = 0; i < a.rows; ++i) a(i, j) *= std::ldexp(1, i % 5 + j % 5);
  }
  return a;
}

/// One of each kind, each with a scaling to fold in.
std::vector<Dense> one_of_each_kind(Field field) {
  const Dense general = unsymmetric(grid(9, 8), 0.01, field);
  return {badly_scaled(dense_of(dominant(grid(10, 9), field))),
          badly_scaled(saddle_point(grid(8, 7), 20, field)), badly_scaled(mirrored(general, false)),
          badly_scaled(permuted(general, random_order(72)))};
}

bool is_lower(const Dense& a) {
  return std::ranges::all_of(nonzeros(a), [](const Entry& e) { return e.row >= e.column; });
}

void expect_factors_of(const AnyFactor& f, const Dense& a, Field accuracy) {
  SCOPED_TRACE(f.report().kind);
  const Dense l = f.matrix(Part::L);
  const Dense d = f.matrix(Part::D);
  const Dense u = f.matrix(Part::U);
  EXPECT_TRUE(is_lower(l) && is_lower(transposed(u)));
  EXPECT_LE(distance(product(l, product(d, u)), permuted(a, f.order(false), f.order(true))),
            100 * close(accuracy));
  const std::string& kind = f.report().kind;
  for (int k = 0; k < a.rows && kind != "spd"; ++k) ASSERT_EQ(l(k, k), 1.0);
  if (kind == "general" || kind == "spd") {
    EXPECT_EQ(d.values, identity(a.rows).values);
    const Dense pivots = f.diagonal();
    for (int k = 0; k < a.rows; ++k) {
      ASSERT_LE(std::abs(pivots(k, 0) / (l(k, k) * u(k, k)) - 1.0), stable(accuracy));
    }
  }
  if (kind != "general") {
    EXPECT_EQ(u.values, under(kind == "symmetric" ? Trans::T : Trans::H, l).values);
  }

  const Dense b = random_dense(a.rows, 3, accuracy);
  EXPECT_LE(errors_of(d, b, f.solve(Part::D, b)).backward, stable(accuracy));
  for (const Trans trans : {Trans::N, Trans::T, Trans::H}) {
    EXPECT_LE(errors_of(under(trans, l), b, f.solve(Part::L, b, trans)).backward, close(accuracy));
    EXPECT_LE(errors_of(under(trans, u), b, f.solve(Part::U, b, trans)).backward, close(accuracy));
  }
}

KIND_TEST(TheFactorsMultiplyToTheMatrixAndSolveAlone) {
  for (const Dense& a : one_of_each_kind(field)) {
    for (const Precision precision : {Precision::input, Precision::single}) {
      options.precision = precision;
      const Field accuracy{field.complex, field.single || precision == Precision::single};
      expect_factors_of(*factor_dense(a, options, field), a, accuracy);
    }
  }
}

KIND_TEST(TheCholeskyFactorOfLargerFrontsComesOut) {
  const Matrix a = dominant(front_tree({{1, 150, 0}, {2, 70, 90}}), field);
  options.ordering = Ordering::natural;
  EXPECT_LE(distance(factor_dense(dense_of(a), options, field)->matrix(Part::L), cholesky(a)),
            close(field));
}

KIND_TEST(TheCallersOrderStaysWhenNoPivotMoves) {
  const Dense a = dense_of(dominant(grid(9, 7), field));
  options.permutation = random_order(a.rows);
  options.refine = Switch::on;
  for (const Kind kind : {Kind::spd, Kind::hermitian, Kind::general}) {
    const Held f = factor_dense(a, with(options, kind), field);
    EXPECT_EQ(f->order(false), options.permutation);
    expect_factors_of(*f, a, field);
  }
}

KIND_TEST(OnlyCholeskySamples) {
  const Dense a = badly_scaled(dense_of(dominant(grid(9, 7), field)));
  const Dense z = random_dense(a.rows, 2, field);
  const Dense plain = factor_dense(a, options, field)->sample(z);
  options.refine = Switch::on;
  EXPECT_LE(distance(factor_dense(a, options, field)->sample(z), plain), close(field));
  EXPECT_FAILURE(static_cast<void>(factor_dense(a, with(options, Kind::general), field)->sample(z)),
                 InputError, "Cholesky");
}

KIND_TEST(TheConditionEstimateIsCloseFromBelow) {
  for (const Dense& a : one_of_each_kind(field)) {
    const double exact = norm1(a) * norm1(Inverse(a).matrix);
    const double estimate = factor_dense(a, options, field)->condition();
    EXPECT_LE(estimate, 1.05 * exact);
    EXPECT_GE(estimate, exact / 3);
  }
}

KIND_TEST(TheErrorBoundHoldsAndIsNotIdle) {
  for (const Dense& a : one_of_each_kind(field)) {
    const Held f = factor_dense(a, options, field);
    const Dense inverse = Inverse(a).matrix;
    const Dense b = random_dense(a.rows, 1, field);
    for (const Trans trans : {Trans::N, Trans::T, Trans::H}) {
      const Dense exact = product(under(trans, inverse), b);
      const Dense x = f->solve(b, trans);
      const double bound = f->error_bound(b, x, trans).at(0);
      EXPECT_GE(bound, distance(exact, x));
      EXPECT_LE(bound, stable(field) * norm1(a) * norm1(inverse));
      const Dense wrong = times(x, 1.125, field);
      EXPECT_GE(f->error_bound(b, wrong, trans).at(0), distance(exact, wrong) / 2);
    }
  }
}

}  // namespace
}  // namespace sunder::test
