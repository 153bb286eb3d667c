/// Every allocation of the calls that use a factor fails in turn.
#include <optional>

#include "faults/allocations.hpp"

namespace sunder::test {
namespace {

TEST_P(Allocations, OfSolves) {
  for (const int count : {1, 70}) {
    const Bits right = columns(count);
    in_turn([&] {
      const Factor<double> f = factor(a.view(), options);
      Bits x = right;
      Bits y = right;
      insist([&] {
        f.solve({right.data(), n, count}, view(x), {.trans = Trans::T, .measure_errors = true});
        f.solve_L(view(x), view(y));
        f.solve_D(view(y), view(x));
        f.solve_U(view(x), view(y));
        if (kind == Kind::spd) f.sample(view(y), view(y));
      });
      return y;
    });
  }
}

TEST_P(Allocations, OfASolveThatStalls) {
  const Dense dense = stalling();
  const Sparse<double> stored(dense.rows, nonzeros(dense));
  const Dense right = random_dense(dense.rows, 2, {});
  Array<double> input(right);
  in_turn([&] {
    const Factor<double> f = factor(stored.view(), options);
    Array<double> x(dense.rows, 2);
    insist([&] { f.solve(input.view(), x.view()); });
    EXPECT_LE(errors_of(dense, right, x.dense()).backward, 1e-15);
    return x.elements;
  });
}

TEST_P(Allocations, OfTheInverse) {
  in_turn([&] {
    const Factor<double> f = factor(a.view(), options);
    Bits selected(a.values.size());
    Bits diagonal(n);
    insist([&] {
      f.selected_inverse(selected);
      f.inverse_diagonal(diagonal);
    });
    selected.insert(selected.end(), diagonal.begin(), diagonal.end());
    return selected;
  });
}

TEST_P(Allocations, OfWhatAFactorShows) {
  in_turn([&] {
    const Factor<double> f = factor(a.view(), options);
    CscMatrix<double> l;
    std::vector<std::int64_t> order(n);
    Bits pivots(n);
    insist([&] {
      l = f.matrix(Part::L);
      f.row_order(order);
      if (kind != Kind::symmetric) f.diagonal(pivots);
    });
    l.values.insert(l.values.end(), order.begin(), order.end());
    l.values.insert(l.values.end(), pivots.begin(), pivots.end());
    return l.values;
  });
}

TEST_P(Allocations, OfTheEstimates) {
  const Factor<double> f = factor(a.view(), options);
  const Bits x = bits_of(f);
  in_turn([&] {
    Bits bounds;
    double condition = 0;
    insist([&] {
      condition = f.condition();
      bounds = f.error_bound({b.data(), n}, {x.data(), n});
    });
    bounds.push_back(condition);
    return bounds;
  });
}

TEST_P(Allocations, OfASchurComplement) {
  const std::vector<std::int64_t> kept = {n - 1, 3, 7};
  in_turn([&] {
    std::optional<Schur<double>> schur;
    insist([&] { schur.emplace(a.view(), kept, options); });
    Bits s(9);
    schur.value().matrix({s.data(), 3, 3});
    return s;
  });
  in_turn([&] {
    const Schur<double> schur(a.view(), kept, options);
    Bits s(9);
    Bits g(3);
    Bits x(n);
    insist([&] {
      schur.matrix({s.data(), 3, 3});
      schur.condense({b.data(), n}, {g.data(), 3});
      schur.expand({b.data(), n}, {g.data(), 3}, view(x));
    });
    x.insert(x.end(), s.begin(), s.end());
    return x;
  });
}

/// The second member is singular, so it gets a factor of its own, and a status.
TEST_P(Allocations, OfABatch) {
  const Sparse<double> member(6, entries_on(grid(3, 2)));
  Bits values = member.values;
  values.resize(2 * member.values.size());
  const Bits right(12, 1.0);
  const auto solution = [&](const Batch<double>& batch, Bits& x) {
    const BatchStatus status = batch.solve({right.data(), 12}, {x.data(), 12});
    if (status.size() != 1 || status[0].member != 1 || !status[0].error) x[0] = NAN;
  };
  const auto first_member = [&](const Batch<double>& batch) {
    Bits x(12);
    solution(batch, x);
    return Bits(x.begin(), x.begin() + 6);
  };
  in_turn([&] {
    std::optional<Batch<double>> batch;
    insist([&] { batch.emplace(member.pattern(), 2, values, options); });
    return first_member(batch.value());
  });
  Batch<double> batch(member.pattern(), 2, values, options);
  in_turn([&] {
    if (fails([&] { batch.refactor(values); })) {
      EXPECT_FAILURE(first_member(batch), NumericalError, "refactor first");
      batch.refactor(values);
    }
    return first_member(batch);
  });
  in_turn([&] {
    Bits x(12);
    insist([&] { solution(batch, x); });
    return Bits(x.begin(), x.begin() + 6);
  });
}

}  // namespace
}  // namespace sunder::test
