/// Batches: each member's answer and status are its own.
#include <algorithm>
#include <cmath>
#include <set>

#include "solver/any_factor.hpp"

namespace sunder::test {
namespace {

struct Outcome {
  BatchStatus factored, solved;
  Report report;
  std::vector<Dense> x;
};

/// The batch is made with `first`, and then refactored with the values of `members` on its pattern.
Outcome run_batch(const std::vector<Dense>& first, const std::vector<Dense>& members,
                  const std::vector<Dense>& b, Trans trans, const Options& options, Field field) {
  return with_scalar(field, [&]<class Scalar>(Scalar) {
    std::vector<Sparse<Scalar>> stored;
    std::vector<Scalar> values;
    std::vector<Scalar> later;
    int rows = 0;
    for (std::size_t m = 0; m < first.size(); ++m) {
      const Storage storage{
          .format = Format(m % 3), .bits = m % 2 == 0 ? 32 : 64, .base = int(m % 2)};
      std::vector<Entry> entries = nonzeros(first[m], options.triangle);
      const auto& own = stored.emplace_back(first[m].rows, entries, storage).values;
      values.insert(values.end(), own.begin(), own.end());
      for (Entry& entry : entries) entry.value = members[m](entry.row, entry.column);
      const Sparse<Scalar> changed(first[m].rows, entries, storage);
      later.insert(later.end(), changed.values.begin(), changed.values.end());
      rows += first[m].rows;
    }
    std::vector<PatternView> patterns;
    for (const Sparse<Scalar>& matrix : stored) patterns.push_back(matrix.pattern());
    Batch<Scalar> batch(patterns, values, options);
    batch.refactor(later);

    Dense stacked(rows, b.empty() ? 1 : b[0].columns);
    Outcome outcome{batch.status(), {}, batch.report(), b};
    const auto each_element = [&](const auto& visit) {
      for (int top = 0; Dense & part : outcome.x) {
        for (int k = 0; k < part.rows * part.columns; ++k) {
          visit(stacked(top + k % part.rows, k / part.rows), part.values[k]);
        }
        top += part.rows;
      }
    };
    each_element([](Complex& whole, Complex part) { whole = part; });
    Array<Scalar> x(stacked, Layout::column_major, 2);
    outcome.solved = batch.solve(x.view(), x.view(), trans);
    EXPECT_TRUE(x.padding_is_untouched());
    stacked = x.dense();
    each_element([](Complex whole, Complex& part) { part = whole; });
    return outcome;
  });
}

std::vector<Dense> right_sides(const std::vector<Dense>& members, int columns, Field field) {
  std::vector<Dense> b;
  for (const Dense& a : members) {
    const int m = static_cast<int>(b.size());
    b.push_back(times(random_dense(a.rows, columns, field, m), std::ldexp(1, m % 7 * 8), field));
  }
  return b;
}

void expect_answers(const Outcome& outcome, const std::vector<Dense>& members,
                    const std::vector<Dense>& b, Trans trans, Field field,
                    const std::set<std::int64_t>& failing = {}) {
  std::set<std::int64_t> failed;
  for (const MemberStatus& status : outcome.solved) {
    if (status.error) failed.insert(status.member);
  }
  EXPECT_EQ(failed, failing);
  for (int m = 0; m < std::ssize(members); ++m) {
    if (failing.contains(m)) {
      EXPECT_TRUE(
          std::ranges::all_of(outcome.x[m].values, [](Complex x) { return std::isnan(x.real()); }));
    } else {
      EXPECT_LE(errors_of(under(trans, members[m]), b[m], outcome.x[m]).backward, stable(field))
          << m;
    }
  }
}

Report expect_batch(const std::vector<Dense>& members, Trans trans, const Options& options,
                    Field field) {
  const std::vector<Dense> b = right_sides(members, 6, field);
  const Outcome outcome = run_batch(members, members, b, trans, options, field);
  expect_answers(outcome, members, b, trans, field);
  return outcome.report;
}

std::vector<Dense> grids(int count, int x, int y, Field field) {
  std::vector<Dense> members;
  for (int m = 1; m <= count; ++m) members.push_back(dense_of(dominant(grid(x, y), field, m)));
  return members;
}

KIND_TEST(ABatchOfOnePatternSolvesManyColumns) {
  const std::vector<Dense> members = grids(19, 7, 6, field);
  const Report report = expect_batch(members, Trans::T, options, field);
  EXPECT_EQ(report.kind, "spd");
  EXPECT_EQ(report.n, 19 * 42);
  expect_batch(grids(40, 2, 1, field), Trans::N, options, field);
  options.precision = Precision::mixed;
  expect_batch(members, Trans::N, options, field);
}

KIND_TEST(ABatchMayMixSizesPatternsAndKinds) {
  std::vector<Dense> members = grids(3, 5, 4, field);
  members.insert(members.end(),
                 {Dense(0, 0), from_rows({{4}}), dense_of(dominant(clique(70), field))});
  EXPECT_EQ(expect_batch(members, Trans::N, options, field).kind, "spd");
  members.push_back(saddle_point(grid(6, 5), 9, field));
  EXPECT_EQ(expect_batch(members, Trans::T, options, field).kind, self_adjoint_name(field));
  members.push_back(permuted(unsymmetric(grid(6, 6), 3, field), random_order(36)));
  EXPECT_EQ(expect_batch(members, Trans::H, options, field).kind, "general");
  expect_batch(with_weak_diagonals(field), Trans::N, delaying(options), field);
  expect_batch({}, Trans::N, options, field);
}

KIND_TEST(OwnersSplitABatch) {
  const std::vector<Dense> good = grids(24, 7, 6, field);
  std::vector<Dense> members = good;
  members[2] = times(good[2], 0, field);
  members[11](1, 0) *= 2;
  const std::vector<Dense> b = right_sides(members, 3, field);
  for (const int owners : {2, 4}) {
    const SharingReport sharing =
        expect_batch(good, Trans::T, among(owners, options), field).sharing;
    EXPECT_EQ(std::ssize(sharing.owners), owners);
    double all = 0;
    for (const OwnerReport& owner : sharing.owners) all += owner.subtree_flops;
    for (const OwnerReport& owner : sharing.owners) {
      EXPECT_LT(owner.subtree_flops, 1.25 * all / owners);
    }
    expect_batch(with_weak_diagonals(field), Trans::H, among(owners, delaying(options)), field);
    expect_answers(run_batch(good, members, b, Trans::N, among(owners, options), field), members, b,
                   Trans::N, field, {2});
  }
}

KIND_TEST(AMemberThatFailsSpoilsNoOther) {
  for (const Kind kind : {Kind::automatic, Kind::spd, Kind::general}) {
    for (const int side : {2, 7}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << ", " << side);
      const std::vector<Dense> good = grids(18, side, side, field);
      std::vector<Dense> members = good;
      members[2] = times(good[2], 0, field);
      members[5](1, 1) = NAN;
      members[9] = times(good[9], -1, field);
      members[11](1, 0) *= 2;
      std::vector<Dense> b = right_sides(members, 5, field);
      b[14](3, 4) = INFINITY;
      const Outcome outcome = run_batch(good, members, b, Trans::N, with(options, kind), field);
      std::set<std::int64_t> failing = {2, 5, 14};
      if (kind == Kind::spd) failing.insert({9, 11});
      expect_answers(outcome, members, b, Trans::N, field, failing);
      ASSERT_EQ(outcome.factored.size(), failing.size() - 1);
      EXPECT_FAILURE(std::rethrow_exception(outcome.factored[0].error), NumericalError,
                     kind == Kind::spd ? "not positive definite" : "singular");
      EXPECT_FAILURE(std::rethrow_exception(outcome.factored[1].error), InputError,
                     "row 2, column 2 is not finite");
      EXPECT_FAILURE(std::rethrow_exception(outcome.solved.back().error), InputError,
                     "right-hand side is not finite at row 3, column 4");
    }
  }
}

KIND_TEST(ASolutionThatOverflowsSpoilsNoOtherMember) {
  const double huge = field.single ? 1e30F : 1e200;
  std::vector<Dense> members(9, from_rows({{2, 1}, {1, 2}}));
  members[4] = times(members[4], 1 / huge, field);
  std::vector<Dense> b = right_sides(members, 1, field);
  b[4](0, 0) = huge;
  for (const Kind kind : {Kind::spd, Kind::general}) {
    const Outcome outcome = run_batch(members, members, b, Trans::N, with(options, kind), field);
    expect_answers(outcome, members, b, Trans::N, field, {4});
  }
}

KIND_TEST(AHugeMemberUnderflowsNoOther) {
  options.precision = Precision::single;
  options.refine = Switch::off;
  const std::vector<Dense> members(2, from_rows({{1, 3}, {2, 1}}));
  const Dense ones = from_rows({{1, 1}, {1, 1}});
  const std::vector<Dense> b = {times(ones, 0x1p83, field), times(ones, 0x1p-83, field)};
  expect_answers(run_batch(members, members, b, Trans::N, options, field), members, b, Trans::N,
                 {field.complex, true});
}

KIND_TEST(ANearlySingularMemberDoesNotPassInSilence) {
  std::vector<Dense> members = grids(4, 9, 7, field);
  members[1] = dense_of(laplacian(grid(9, 7), 0, field));
  const Outcome outcome =
      run_batch(members, members, right_sides(members, 1, field), Trans::N, options, field);
  ASSERT_EQ(outcome.factored.size(), 1);
  EXPECT_EQ(outcome.factored[0].member, 1);
  ASSERT_EQ(outcome.solved.size(), 1);
}

SOLVER_TEST(OnePatternAndOneOrderServeAllMembers) {
  const Matrix a = dominant(grid(5, 4), field);
  const Sparse<Scalar> stored(a);
  std::vector<Scalar> values;
  for (const float scale : {1.0F, 2.0F, 4.0F}) {
    for (const Scalar value : stored.values) values.push_back(value * Scalar{scale});
  }
  options.permutation = random_order(a.n);
  const Batch<Scalar> batch(stored.pattern(), 3, values, options);
  EXPECT_EQ(batch.report().factor_entries,
            3 * analyze(stored.view(), options).report().factor_entries);
  std::vector<Scalar> x(3 * a.n, 1);
  const DenseView<Scalar> view{x.data(), 3 * a.n};
  EXPECT_TRUE(batch.solve(view, view).empty());
  for (int i = 0; i < a.n; ++i)
    EXPECT_LE(std::abs(x[i] - x[2 * a.n + i] * Scalar{4}), close(field));

  EXPECT_FAILURE((void)batch.solve({x.data(), a.n}, {x.data(), a.n}), InputError, "has 20 rows");
  EXPECT_FAILURE(Batch<Scalar>(stored.pattern(), 2, values, options), InputError, "needs");
  std::vector patterns(3, stored.pattern());
  patterns[2].base = 1;
  EXPECT_FAILURE(Batch<Scalar>(patterns, values, options), InputError, "member 2 of the batch");
}

}  // namespace
}  // namespace sunder::test
