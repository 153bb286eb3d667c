/// One factor among several owners, which all share the one device of the test.
#include <cmath>

#include "solver/any_factor.hpp"

namespace sunder::test {
namespace {

/// Refinement would hide a factor that is slightly wrong.
void expect_exact(AnyFactor& f, const AnyFactor& alone, const Dense& a, Field field) {
  for (const Trans trans : {Trans::N, Trans::T, Trans::H}) {
    const Dense b = random_dense(a.rows, 3, field);
    EXPECT_LE(errors_of(under(trans, a), b, f.solve(b, trans)).backward, 3 * stable(field));
  }
  EXPECT_EQ(f.report().kind, alone.report().kind);
  EXPECT_EQ(f.report().inertia, alone.report().inertia);
  const double slack = field.single ? 0.05 : 1e-9;
  EXPECT_NEAR(f.slogdet().logdet, alone.slogdet().logdet, slack);
  EXPECT_NEAR(std::abs(f.slogdet().sign - alone.slogdet().sign), 0, slack);
}

KIND_TEST(OwnersShareEveryKind) {
  options.refine = Switch::off;
  const Dense general = unsymmetric(grid(7, 7, 6), 7, field);
  for (const Dense& a : {dense_of(dominant(grid(7, 7, 6), field)), general, mirrored(general, true),
                         mirrored(general, false)}) {
    const Held alone = factor_dense(a, options, field);
    EXPECT_TRUE(alone->report().sharing.owners.empty());
    for (const int owners : {2, 3, 4}) {
      const Held f = factor_dense(a, among(owners, options), field);
      EXPECT_EQ(std::ssize(f->report().sharing.owners), owners);
      EXPECT_GT(f->report().sharing.block_columns, 0);
      expect_exact(*f, *alone, a, field);
    }
  }
}

KIND_TEST(OwnersHandDelayedPivotsOn) {
  options = delaying(options);
  options.refine = Switch::off;
  std::int64_t delayed = 0;
  for (const Dense& a : with_weak_diagonals(field)) {
    const Held alone = factor_dense(a, options, field);
    for (const int owners : {2, 4, 7}) {
      const Held f = factor_dense(a, among(owners, options), field);
      expect_exact(*f, *alone, a, field);
      delayed += *f->report().delayed_pivots;
      const double logdet = f->slogdet().logdet;
      f->refactor(a);
      EXPECT_EQ(f->slogdet().logdet, logdet);
    }
  }
  EXPECT_GT(delayed, 100);
}

KIND_TEST(OwnersPivotAcrossTheBlockColumnsOfOneFront) {
  options = delaying(options);
  options.refine = Switch::off;
  const Dense general = unsymmetric(clique(330), 0, field);
  for (const Dense& a : {general, mirrored(general, true)}) {
    const Held f = factor_dense(a, among(3, options), field);
    EXPECT_GT(f->report().sharing.block_columns, 1);
    expect_exact(*f, *factor_dense(a, options, field), a, field);
  }
}

KIND_TEST(OwnersFactorBlockColumnsOfSeveralTilesWhoseDiagonalWillDo) {
  options.refine = Switch::off;
  Dense general = unsymmetric(clique(601), 601, field);
  for (int i = 0; i < general.rows; ++i) general(i, i) += general(i, i).real() < 0 ? -99 : 99;
  for (const Dense& a : {dense_of(dominant(clique(601), field)), general, mirrored(general, true),
                         mirrored(general, false)}) {
    const Held f = factor_dense(a, among(2, options), field);
    EXPECT_GT(f->report().sharing.block_columns, 2);
    EXPECT_EQ(f->report().delayed_pivots.value_or(0), 0);
    expect_exact(*f, *factor_dense(a, options, field), a, field);
  }
}

KIND_TEST(OwnersMayOutnumberTheRowsOrShareNoFront) {
  const Graph apart = disjoint(std::vector<Graph>(8, grid(4, 4)));
  for (const Dense& a : {from_rows({{2}}), from_rows({{0, 1}, {1, 0}}), from_rows({{0, 1}, {3, 0}}),
                         dense_of(dominant(apart, field)), unsymmetric(apart, 0.5, field),
                         dense_of(dominant(path(40), field))}) {
    EXPECT_TRUE(solves(*factor_dense(a, among(4, options), field), a, field)) << a.rows;
  }
}

KIND_TEST(OwnersGiveTheCholeskyFactorAndItsSamples) {
  const Dense a = dense_of(dominant(grid(12, 11), field));
  const Held f = factor_dense(a, among(3, options), field);
  const Dense l = f->matrix(Part::L);
  EXPECT_LE(distance(product(l, adjoint(l)), permuted(a, f->order(false), f->order(true))),
            close(field));
  const Dense root = f->sample(identity(a.rows));
  EXPECT_LE(distance(product(root, adjoint(root)), Inverse(a).matrix), close(field));
}

KIND_TEST(OwnersRefuseWhatOneOwnerRefuses) {
  const Dense spd = dense_of(dominant(grid(12, 11), field));
  const Held f = factor_dense(spd, among(3, with(options, Kind::spd)), field);
  for (const std::int64_t row : {f->order(false).front(), f->order(false).back()}) {
    const int at = static_cast<int>(row);
    Dense a = spd;
    a(at, at) = -1;
    EXPECT_FAILURE(f->refactor(a), NotPositiveDefiniteError, "positive definite");
    a(at, at) = NAN;
    EXPECT_FAILURE(f->refactor(a), InputError, "finite");
    f->refactor(spd);
    EXPECT_TRUE(solves(*f, spd, field));
  }

  Dense singular = unsymmetric(grid(12, 11), 3, field);
  for (int j = 0; j < singular.columns; ++j) singular(70, j) = singular(3, j);
  std::vector<Entry> zero_row = nonzeros(singular);
  for (Entry& entry : zero_row) entry.value *= entry.row == 70 ? 0 : 1;
  options = among(3, options);
  EXPECT_FAILURE(factor_entries(132, zero_row, options, field), SingularMatrixError, "singular");
  options.allow_singular = true;
  EXPECT_EQ(factor_entries(132, zero_row, options, field)->report().rank, 131);
  EXPECT_FALSE(factor_dense(singular, options, field)->report().warnings.empty());
}

KIND_TEST(OwnersNameWhatTheyDoNotOffer) {
  const Dense a = dense_of(dominant(grid(6, 6), field));
  const Held f = factor_dense(a, among(2, options), field);
  EXPECT_FAILURE(static_cast<void>(f->selected_inverse()), InputError, "several devices");
  EXPECT_FAILURE(static_cast<void>(f->saved()), InputError, "several devices");
  EXPECT_TRUE(solves(*f, a, field));
  options.memory_limit = 100;
  EXPECT_FAILURE(factor_dense(a, among(2, options), field), MemoryError, "memory_limit");
}

TEST(Owners, AreNamedInAList) {
  const Device three{Device::Type::cuda, 2, {0, 2}};
  EXPECT_EQ(parse_device("cuda:2,0,2"), three);
  EXPECT_EQ(to_string(three), "cuda:2,0,2");
  for (const char* name : {"cuda:0,", "cuda:,1", "cuda:0,-1", "cuda:0,x", "cpu:0,1"}) {
    EXPECT_FAILURE(parse_device(name), InputError, name);
  }
}

}  // namespace
}  // namespace sunder::test
