/// The fixture of the tests that fail allocations: a small system of each kind.
#pragma once

#include "faults/each_kind.hpp"
#include "faults/in_turn.hpp"

namespace sunder::test {

class Allocations : public EachKind, public InTurn {
 protected:
  Allocations() : InTurn(card) { exhausts_host = !is_gpu(device); }

  /// Random, and `n` rows high.
  [[nodiscard]] Bits columns(int count) const {
    return Array<double>(random_dense(n, count, {})).elements;
  }
  [[nodiscard]] DenseView<double> view(Bits& array) const {
    return {array.data(), n, std::ssize(array) / n};
  }
  /// A solution, the determinant and the delays: what shows that two factors are the same.
  [[nodiscard]] Bits bits_of(const Factor<double>& f) const {
    Bits bits = b;
    f.solve(view(bits), view(bits));
    bits.push_back(f.slogdet().logdet);
    bits.push_back(static_cast<double>(f.report().delayed_pivots.value_or(-1)));
    return bits;
  }
  void expect_no_factor(const Factor<double>& f) const {
    Bits x = b;
    EXPECT_FAILURE(f.solve(view(x), view(x)), NumericalError, "refactor first");
    EXPECT_FAILURE(f.solve_L(view(x), view(x)), NumericalError, "refactor first");
    EXPECT_FAILURE(static_cast<void>(f.slogdet()), NumericalError, "refactor first");
    EXPECT_FALSE(f.report().logdet);
  }

  /// A GPU would merge the smaller one into a single front.
  const Graph graph = is_gpu(device) ? grid(13, 12) : grid(8, 5);
  const int n = graph.n;
  const Sparse<double> a{n, entries_on(graph)};
  /// On the same pattern.
  const Sparse<double> definite{dominant(graph, {}, 2)};
  const Bits b = columns(1);
};

}  // namespace sunder::test
