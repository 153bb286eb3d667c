/// Forces each class of front on the same matrices, by moving the limits between the classes.
/// All run with the shared memory of the smallest card.
#include <algorithm>

#include "cuda/backend.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/plan.hpp"
#include "support/structure.hpp"

namespace sunder::test {
namespace {

constexpr TileLimits only_tiles = {.block_border = -1};
constexpr TileLimits no_warps = {.warp_rows = 0};
constexpr TileLimits many_warps = {.warp_rows = 200};
constexpr TileLimits early_large = {.large_flops = 0, .large_shift = 7};

template <class Scalar>
class Classes : public Gpu {
 protected:
  static constexpr Field field = field_of<Scalar>;

  /// Returns how many fronts are of the class `wanted`.
  Offset prepare(const Matrix& matrix, const TileLimits& limits, FrontClass wanted,
                 bool spills = false) {
    const Sparse<Scalar> sparse(matrix);
    const auto structure = std::make_shared<Structure>(
        engine::find_structure(sparse.pattern(), {.ordering = Ordering::natural},
                               Device::Type::cuda, nullptr)
            .structure);
    const auto plan = std::make_shared<cuda::Plan>(
        structure, sizeof(Scalar), cuda::MemorySource{cuda::current_device(), nullptr}, limits);
    backend_ =
        cuda::make_backend<Scalar>(plan, stream, {spills ? cuda::least_bytes(*plan) : 0, spills});
    EXPECT_EQ(backend_->footprint().spilled > 0, spills);
    order = structure->tree.order;
    return std::ranges::count(plan->tiles().classes, wanted);
  }

  FactorOutcome factor(const Matrix& matrix) {
    return backend_->factor(Sparse<Scalar>(matrix).values, 0, {stream}).value_or(FactorOutcome{});
  }

  Array<Scalar> solve(const Dense& b) {
    Array<Scalar> x(b);
    Scalar* const data = x.elements.data();
    const Sweep<Scalar> sweep = {.forward = true,
                                 .backward = true,
                                 .columns = b.columns,
                                 .input = {data, 1, b.rows},
                                 .output = {data, 1, b.rows}};
    EXPECT_FALSE(backend_->sweep(sweep, nullptr, {stream}));
    return x;
  }

  /// Later factorizations, in a graph or not, must give the bits of the first.
  void expect_solves(const std::vector<Level>& levels, const TileLimits& limits,
                     FrontClass wanted) {
    const Matrix a = dominant(front_tree(levels), field);
    ASSERT_GT(prepare(a, limits, wanted), 0);
    const FactorOutcome first = factor(a);
    ASSERT_FALSE(first.fault);
    const Dense x = random_dense(a.n, 5, field);
    const Dense b = product(a, x, field);
    const Array<Scalar> solution = solve(b);
    EXPECT_LE(distance(solution.dense(), x), 200 * field.epsilon());
    const Dense column = random_dense(a.n, 1, field);
    EXPECT_LE(errors_of(a, column, solve(column).dense()).backward, 30 * field.epsilon());

    EXPECT_NE(factor(shifted(a, 1, field)).logdet, first.logdet);
    EXPECT_EQ(factor(a).logdet, first.logdet);
    EXPECT_TRUE(solve(b).has_bits_of(solution));
    EXPECT_NE(factor_in_graph(shifted(a, 1, field)).logdet, first.logdet);
    EXPECT_EQ(factor_in_graph(a).logdet, first.logdet);
  }

  void expect_the_same_in_turns(const std::vector<Level>& levels, const TileLimits& limits,
                                FrontClass wanted) {
    const Matrix a = dominant(front_tree(levels), field);
    const Dense b = random_dense(a.n, 1, field);
    ASSERT_GT(prepare(a, limits, wanted), 1);
    const double logdet = factor(a).logdet;
    const Array<Scalar> solution = solve(b);
    prepare(a, limits, wanted, true);
    EXPECT_NE(factor(shifted(a, 1, field)).logdet, logdet);
    EXPECT_EQ(factor(a).logdet, logdet);
    EXPECT_TRUE(solve(b).has_bits_of(solution));
  }

  /// Factors by replaying a graph that the caller captured.
  FactorOutcome factor_in_graph(const Matrix& matrix) {
    const DeviceArray values(Sparse<Scalar>(matrix).values);
    const Captured graph(stream, [&] { backend_->factor(values.view(), 0, {stream, true}); });
    graph.launch();
    return backend_->collect(stream).value_or(typename Backend<Scalar>::Collected{}).last;
  }

  std::vector<Index> order;

 private:
  std::unique_ptr<Backend<Scalar>> backend_;
};

TYPED_TEST_SUITE(Classes, Scalars);

const std::vector<Level> small_fronts = {{1, 45}, {5, 21, 30}, {7, 9, 17}, {3, 2, 5}};

TYPED_TEST(Classes, Warps) { this->expect_solves(small_fronts, many_warps, FrontClass::warp); }

TYPED_TEST(Classes, Blocks) { this->expect_solves(small_fronts, no_warps, FrontClass::block); }

TYPED_TEST(Classes, LightSubtrees) {
  constexpr TileLimits light = {.fronts_for_a_light_one = 1};
  this->expect_solves({{1, 150}, {3, 61, 59}, {4, 31, 45}, {3, 17, 9}}, light, FrontClass::block);
  this->expect_solves({{5, 30}, {6, 29, 20}}, light, FrontClass::block);
}

TYPED_TEST(Classes, Tiles) { this->expect_solves(small_fronts, only_tiles, FrontClass::tiled); }

TYPED_TEST(Classes, LargeFrontsAboveAndBelowOthers) {
  this->expect_solves({{1, 401}, {2, 40, 150}, {1, 259, 141}, {2, 11, 200}}, early_large,
                      FrontClass::large);
}

TYPED_TEST(Classes, LargeFrontsAndLightSubtreesInTurns) {
  this->expect_the_same_in_turns({{1, 301}, {2, 259, 141}, {2, 140, 200}, {3, 40, 150}},
                                 early_large, FrontClass::large);
  this->expect_the_same_in_turns({{1, 150}, {3, 61, 59}, {4, 31, 45}, {3, 17, 9}},
                                 {.fronts_for_a_light_one = 1}, FrontClass::block);
}

TYPED_TEST(Classes, EachNamesThePivotThatFails) {
  const Matrix good =
      dominant(front_tree({{1, 300}, {3, 21, 30}, {7, 9, 17}, {3, 2, 5}}), this->field);
  for (const auto& [limits, wanted] :
       {std::pair{many_warps, FrontClass::warp}, std::pair{no_warps, FrontClass::block},
        std::pair{only_tiles, FrontClass::tiled}, std::pair{early_large, FrontClass::large}}) {
    ASSERT_GT(this->prepare(good, limits, wanted), 0);
    for (const Index pivot : {0, 7, 200, good.n - 1}) {
      Matrix bad = good;
      bad.at(this->order[pivot], this->order[pivot]) = -2;
      const Fault fault = this->factor(bad).fault;
      EXPECT_EQ(fault.type, Fault::Type::pivot_not_positive);
      EXPECT_EQ(fault.place, pivot);
      EXPECT_LE(fault.value, -2);
    }
    EXPECT_FALSE(this->factor(good).fault);
  }
}

}  // namespace
}  // namespace sunder::test
