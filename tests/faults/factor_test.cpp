/// Every allocation of an analysis, a factorization and a change of a factor fails in turn.
#include <optional>

#include "faults/allocations.hpp"

namespace sunder::test {

FOR_EACH_KIND(Allocations);

namespace {

TEST_P(Allocations, OfAnAnalysis) {
  const Sparse<double> untidy(dominant(graph, {}), {.format = Format::coo, .untidy = true});
  const Sparse<double>& stored = kind == Kind::spd ? untidy : a;
  if (kind != Kind::spd) options.kind = Kind::automatic;
  in_turn([&] {
    std::optional<Analysis> analysis;
    insist([&] { analysis.emplace(stored.view(), options); });
    return bits_of(Factor<double>(analysis.value(), stored.values));
  });
}

TEST_P(Allocations, OfWhatAnAnalysisShows) {
  const Analysis analysis = analyze(a.view(), options);
  in_turn([&] {
    std::vector<FrontSizes> fronts;
    StoredPattern pattern;
    std::vector<std::int32_t> borders;
    insist([&] {
      fronts = analysis.fronts();
      pattern = analysis.pattern();
      borders = analysis.border_rows();
    });
    Bits bits(pattern.column_indices.begin(), pattern.column_indices.end());
    bits.insert(bits.end(), borders.begin(), borders.end());
    for (const FrontSizes& front : fronts) bits.push_back(static_cast<double>(front.pivots));
    return bits;
  });
}

/// The analysis expects Cholesky, so it makes its other plans for the factor that fails.
TEST_P(Allocations, OfAFactorization) {
  options.kind = Kind::automatic;
  in_turn([&] {
    const Analysis analysis = analyze(definite.view(), options);
    std::optional<Factor<double>> f;
    insist([&] { f.emplace(analysis, a.values); });
    return bits_of(f.value());
  });
}

TEST_P(Allocations, OfARefactorizationThatChangesTheKind) {
  options.kind = Kind::automatic;
  for (const bool to_definite : {false, true}) {
    in_turn([&] {
      Factor<double> f = factor(to_definite ? a.view() : definite.view(), options);
      const auto refactor = [&] {
        f.refactor(to_definite ? definite.values : a.values,
                   kind == Kind::spd && to_definite ? -3 : 0);
      };
      if (fails(refactor)) {
        expect_no_factor(f);
        refactor();
      }
      return bits_of(f);
    });
  }
}

TEST_P(Allocations, OfARefactorizationThatIsRefused) {
  options.kind = kind == Kind::general ? Kind::automatic : kind;
  const Bits zeros(a.values.size());
  in_turn([&] {
    Factor<double> f = factor(a.view(), options);
    insist([&] {
      try {
        f.refactor(zeros);
      } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): its message allocates.
      }
    });
    expect_no_factor(f);
    f.refactor(a.values);
    return bits_of(f);
  });
}

TEST_P(Allocations, OfSeveralOwners) {
  options.device.others = {device.index};
  // Owners that meet on a busy machine are slow, and on a GPU each starts cuBLAS.
  most_turns = 12;
  const Analysis analysis = analyze(a.view(), options);
  ASSERT_GT(analysis.report().sharing.block_columns, 0);
  in_turn([&] {
    std::optional<Analysis> own;
    insist([&] { own.emplace(a.view(), options); });
    return Bits{static_cast<double>(own.value().report().peak_bytes)};
  });
  in_turn([&] {
    std::optional<Factor<double>> f;
    insist([&] { f.emplace(analysis, a.values); });
    return bits_of(f.value());
  });
  Factor<double> f(analysis, a.values);
  in_turn([&] {
    if (fails([&] { f.refactor(a.values); })) {
      expect_no_factor(f);
      f.refactor(a.values);
    }
    return bits_of(f);
  });
  in_turn([&] {
    Bits x = b;
    insist([&] { f.solve({b.data(), n}, view(x)); });
    return x;
  });
}

/// It is large enough for threads, and for nested dissection to coarsen.
TEST_P(Allocations, OfAJobOnThreads) {
  const Graph mesh = grid(16, 16, 16);
  std::vector<Entry> entries = entries_of(dominant(mesh, {}));
  const Sparse<double> large(mesh.n, entries);
  const Bits right = Array<double>(random_dense(mesh.n, 1, {})).elements;
  options.ordering = Ordering::nd;
  most_turns = sanitized ? 2 : 10;
  in_turn([&] {
    Bits x(mesh.n);
    insist([&] {
      factor(large.view(), options).solve({right.data(), mesh.n}, {x.data(), mesh.n});
    });
    return x;
  });
}

using PivotedAllocations = Allocations;
FOR_KINDS(PivotedAllocations, Kind::symmetric, Kind::general);

TEST_P(PivotedAllocations, OfARefactorizationThatDelaysPivots) {
  options.pivot_threshold = 1;
  options.matching = Switch::off;
  options.ordering = Ordering::amd;
  in_turn([&] {
    Factor<double> f = factor(definite.view(), options);
    if (fails([&] { f.refactor(a.values); })) {
      expect_no_factor(f);
      f.refactor(a.values);
    }
    EXPECT_TRUE(is_gpu(device) || f.report().delayed_pivots > 0);
    return bits_of(f);
  });
}

TEST_P(PivotedAllocations, OfASingularFactorAndItsNullSpace) {
  const Sparse<double> singular(laplacian(graph, 0, {}));
  options.allow_singular = true;
  in_turn([&] {
    Bits z(n);
    insist([&] { factor(singular.view(), options).null_space(view(z)); });
    return z;
  });
}

using CholeskyAllocations = Allocations;
FOR_KINDS(CholeskyAllocations, Kind::spd);

/// A failure leaves the factor as it was, or leaves none.
TEST_P(CholeskyAllocations, OfAnUpdateAndADowndate) {
  options.kind = Kind::automatic;
  const Bits before = bits_of(factor(a.view(), options));
  // The first pair of rows is an entry of the matrix, and the second adds one.
  for (const int other_row : {1, n - 1}) {
    const Sparse<double> column(n, {{0, 0, 0.5}, {other_row, 0, 0.25}}, {.format = Format::coo});
    SparseView<double> w = column.view();
    w.pattern.columns = 1;
    for (const auto change : {&Factor<double>::update, &Factor<double>::downdate}) {
      in_turn([&] {
        Factor<double> f = factor(a.view(), options);
        if (fails([&] { (f.*change)(w, {}); })) {
          if (!f.report().logdet) {
            expect_no_factor(f);
            f.refactor(a.values);
          }
          EXPECT_EQ(bits_of(f), before);
          (f.*change)(w, {});
        }
        return bits_of(f);
      });
    }
  }
}

}  // namespace
}  // namespace sunder::test
