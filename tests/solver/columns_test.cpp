/// Any number of right-hand sides, in any layout.
#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

/// `call(input, output)` turns `b` into `expected` in every arrangement of the two arrays.
template <class Scalar, class Call>
void expect_in_every_layout(const Dense& b, const Dense& expected, const Call& call) {
  const Field field = field_of<Scalar>;
  for (const Layout layout : {Layout::column_major, Layout::row_major}) {
    for (const int padding : {0, 3}) {
      SCOPED_TRACE(testing::Message() << b.rows << " by " << b.columns << ", layout "
                                      << static_cast<int>(layout) << ", padding " << padding);
      const Layout other = layout == Layout::row_major ? Layout::column_major : Layout::row_major;
      Array<Scalar> input(b, layout, padding);
      Array<Scalar> output(b.rows, b.columns, padding == 0 ? layout : other, padding * 2);
      const Array<Scalar> before = input;
      call(input.view(), output.view());
      EXPECT_LE(distance(output.dense(), expected), close(field));
      EXPECT_TRUE(output.padding_is_untouched());
      EXPECT_TRUE(input.has_bits_of(before));

      call(input.view(), input.view());
      EXPECT_LE(distance(input.dense(), expected), close(field));
      EXPECT_TRUE(input.padding_is_untouched());
    }
  }
}

template <class Scalar>
void expect_columns(const Graph& graph, const Options& options, const std::vector<int>& counts) {
  const Matrix a = dominant(graph, field_of<Scalar>);
  const Factor<Scalar> f = factor_of<Scalar>(a, options);
  const std::vector<std::int64_t> order = order_of(f);
  const Dense u = adjoint(cholesky(a, order));
  for (const int columns : counts) {
    const Dense x = random_dense(a.n, columns, field_of<Scalar>, columns);
    expect_in_every_layout<Scalar>(product(a, x), x, [&](auto in, auto out) { f.solve(in, out); });
    expect_in_every_layout<Scalar>(x, unpermuted(solve_upper(u, x), order),
                                   [&](auto in, auto out) { f.sample(in, out); });
  }
}

SOLVER_TEST(AnyColumnsOnATree) {
  expect_columns<Scalar>(grid(19, 15), options, {1, 2, 3, 8, 9, 63, 64, 65, 200});
}

SOLVER_TEST(AnyColumnsOnATinySystem) {
  options.permutation = random_order(5);
  expect_columns<Scalar>(band(5, 2), options, {1, 2, 5, 65, 1000, 70'001});
}

SOLVER_TEST(ManyColumnsAroundTheLargestTinySystem) {
  for (const int n : {1, 2, 8, 9, 16, 17, 31, 32, 33}) {
    expect_columns<Scalar>(band(n, 3), options, {1, 515});
  }
}

SOLVER_TEST(NoColumnsTouchNothing) {
  const Factor<Scalar> f = factor_of<Scalar>(dominant(path(40), field), options);
  Array<Scalar> x(40, 1);
  const SolveReport report =
      f.solve({nullptr, 40, 0}, {x.elements.data(), 40, 0}, {.measure_errors = true});
  EXPECT_EQ(report.backward_error, 0.0);
  EXPECT_TRUE(x.has_bits_of(Array<Scalar>(40, 1)));
}

SOLVER_TEST(TwoBlocksOfOneArrayMayInterleave) {
  const Matrix a = dominant(path(40), field);
  const Factor<Scalar> f = factor_of<Scalar>(a, options);
  Array<Scalar> both(random_dense(a.n, 6, field), Layout::row_major);
  const auto block = [&](int first) {
    return DenseView<Scalar>{&both.elements[first], a.n, 3, Memory::host, Layout::row_major, 6};
  };
  f.solve(block(0), block(3));
  Dense b(a.n, 3);
  Dense x(a.n, 3);
  const std::vector<Complex> values = both.dense().values;
  b.values.assign(values.begin(), values.begin() + 3 * a.n);
  x.values.assign(values.begin() + 3 * a.n, values.end());
  EXPECT_LE(errors_of(a, b, x).backward, stable(field));
  EXPECT_FAILURE(f.solve(block(0), block(2)), InputError, "overlaps");
  EXPECT_FAILURE(f.solve(block(2), block(0)), InputError, "overlaps");
}

}  // namespace
}  // namespace sunder::test
