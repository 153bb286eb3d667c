/// The schedule, the placement of updates, and the back end on more threads than there are cores.
#include "cpu/plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "cpu/division.hpp"
#include "cpu/factorize.hpp"
#include "cpu/sweep.hpp"
#include "support/arrays.hpp"
#include "support/reference.hpp"
#include "support/structure.hpp"

namespace sunder::test {
namespace {

using cpu::Plan;

std::shared_ptr<const Structure> structure_of(const Matrix& a, Ordering ordering) {
  return std::make_shared<const Structure>(
      engine::find_structure(Sparse<double>(a).pattern(), {.ordering = ordering}, Device::Type::cpu,
                             [] { return false; })
          .structure);
}

std::vector<std::shared_ptr<const Structure>> sample_structures() {
  std::vector<Graph> parts(400, grid(6, 5));
  parts[20] = grid(40, 40);
  return {structure_of(dominant(grid(15, 14, 13), {}), Ordering::amd),
          structure_of(dominant(disjoint(parts), {}), Ordering::amd),
          structure_of(dominant(band(4000, 40), {}), Ordering::natural),
          structure_of(dominant(front_tree({{2, 90}, {3, 20, 60}, {300, 8, 20}}), {}),
                       Ordering::natural)};
}

/// Runs the fronts in one of the orders that threads could, and fails if live blocks overlap.
void expect_no_overlap(const FrontTree& tree, const cpu::Schedule& schedule,
                       const std::vector<Offset>& sizes, unsigned seed) {
  const cpu::Placement placement = cpu::place_blocks(tree, schedule, sizes);
  std::map<Offset, Offset> live;
  std::vector<cpu::Task> tasks = schedule.tasks;
  std::vector<Index> ready = schedule.leaves;
  std::vector<bool> started(tree.fronts());
  Index finished = 0;
  for (std::size_t step = 0; !ready.empty(); ++step) {
    std::swap(ready[(step + seed) * 2'654'435'761U % 1009 % ready.size()], ready.back());
    cpu::Task& task = tasks[ready.back()];
    const Index f = task.first_front;
    if (!started[f]) {
      started[f] = true;
      const Offset start = placement.start[f];
      const auto next = live.upper_bound(start);
      ASSERT_LE(start + sizes[f], next == live.end() ? placement.total : next->first);
      ASSERT_GE(start, next == live.begin() ? 0 : std::prev(next)->second);
      live[start] = start + sizes[f];
      continue;
    }
    for (const Index child : tree.children(f)) ASSERT_EQ(live.erase(placement.start[child]), 1);
    ++finished;
    if (++task.first_front < task.last_front) continue;
    ready.pop_back();
    if (task.parent != none && --tasks[task.parent].children == 0) ready.push_back(task.parent);
  }
  EXPECT_EQ(finished, tree.fronts());
}

TEST(Schedule, LiveBlocksNeverOverlapInAnyOrderOfTheTasks) {
  for (const auto& structure : sample_structures()) {
    const FrontTree& tree = structure->tree;
    std::vector<Offset> sizes(tree.fronts());
    for (Index f = 0; f < tree.fronts(); ++f) sizes[f] = 1 + tree.border_rows(f) * (f % 3 + 1);
    for (const int threads : {1, 2, 16}) {
      const cpu::Schedule schedule = cpu::make_schedule(tree, threads);
      EXPECT_EQ(schedule.tasks.size() > 1, threads > 1);
      for (unsigned seed = 0; seed < 5; ++seed) expect_no_overlap(tree, schedule, sizes, seed);
    }
  }
}

TEST(Schedule, AChainNeedsRoomForTwoBlocks) {
  const auto structure = structure_of(dominant(band(4000, 40), {}), Ordering::natural);
  const std::vector<Offset> sizes(structure->tree.fronts(), 10);
  ASSERT_GT(sizes.size(), 10);
  for (const int threads : {1, 8}) {
    const cpu::Schedule schedule = cpu::make_schedule(structure->tree, threads);
    EXPECT_EQ(cpu::place_blocks(structure->tree, schedule, sizes).total, 20);
  }
}

/// Gives every panel spare rows and padding, as a front with delayed pivots has.
void loosen_panels(Plan& plan) {
  const FrontShape shape{.alignment = 4, .shift = plan.fronts[0].panel.shift, .spare = 21};
  const FrontLayout loose = lay_out_fronts(plan.tree(), std::vector(plan.fronts.size(), shape));
  for (std::size_t f = 0; f < plan.fronts.size(); ++f) {
    plan.fronts[f].panel = loose.fronts[f].panel;
    plan.fronts[f].border_row = loose.fronts[f].border_row;
  }
  plan.factor_elements = loose.factor_elements;
}

template <class Scalar>
void expect_the_same_bits_on_every_plan() {
  const Field field = field_of<Scalar>;
  const Matrix a =
      dominant(disjoint({front_tree({{1, 710}, {2, 290, 680}, {9, 30, 70}}), grid(30, 9)}), field);
  const Sparse<Scalar> stored(a);
  const auto structure = structure_of(a, Ordering::natural);
  const std::vector<Dense> sides = {random_dense(a.n, 1, field), random_dense(a.n, 105, field)};
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 7);

  for (const auto set :
       {cpu::InstructionSet::baseline, cpu::InstructionSet::avx2, cpu::InstructionSet::avx512}) {
    const cpu::Kernels<Scalar>* const kernels = cpu::kernels_for<Scalar>(set);
    if (kernels == nullptr) continue;
    const auto solutions = [&](int threads, bool loose) {
      Plan plan(structure, sizeof(Scalar), threads);
      EXPECT_EQ(plan.factor_threads, threads);
      if (loose) loosen_panels(plan);
      cpu::Numbers<Scalar> numbers(plan, *kernels);
      EXPECT_FALSE(cpu::factorize(plan, numbers, stored.values.data(), 0).fault);
      std::vector<Dense> all;
      for (const Dense& b : sides) {
        Array<Scalar> x(b);
        Scalar* const data = x.elements.data();
        const Sweep<Scalar> sweep{.forward = true,
                                  .backward = true,
                                  .columns = b.columns,
                                  .input = {data, 1, a.n},
                                  .output = {data, 1, a.n}};
        EXPECT_FALSE(cpu::run_sweep(plan, numbers, sweep, nullptr));
        all.push_back(x.dense());
      }
      return all;
    };
    const std::vector<Dense> expected = solutions(1, false);
    EXPECT_LE(errors_of(a, sides[0], expected[0]).backward, 30 * field.epsilon());
    for (const auto& [threads, loose] : {std::pair{3, true}, {7, false}}) {
      const std::vector<Dense> found = solutions(threads, loose);
      EXPECT_TRUE(found[0].values == expected[0].values && found[1].values == expected[1].values)
          << threads << " threads, " << kernels->lanes << " lanes";
    }
  }
}

TEST(CpuBackend, AChainGetsASlabForEachThreadAndTheSameBits) {
  const Matrix a = dominant(band(2500, 24), {});
  const Sparse<double> stored(a);
  const auto structure = structure_of(a, Ordering::natural);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 6);
  const Plan serial(structure, sizeof(double), 1);
  const Plan shared(structure, sizeof(double), 6);
  EXPECT_EQ(cpu::divide(serial, 0, 96).slabs, 2);
  EXPECT_EQ(cpu::divide(shared, 0, 96).streams, 6);

  const auto solution = [&](const Plan& plan, const Dense& b) {
    cpu::Numbers<double> numbers(plan, cpu::fastest_kernels<double>());
    EXPECT_FALSE(cpu::factorize(plan, numbers, stored.values.data(), 0).fault);
    Array<double> x(b);
    const Sweep<double> sweep{.forward = true,
                              .backward = true,
                              .columns = b.columns,
                              .input = {x.elements.data(), 1, a.n},
                              .output = {x.elements.data(), 1, a.n}};
    SolutionErrors errors;
    EXPECT_FALSE(cpu::run_sweep(plan, numbers, sweep, &errors));
    return std::tuple(x.elements, errors.backward, errors.componentwise);
  };
  // A last column is left alone by slabs of 8, by those of 48, or by both.
  for (const int columns : {32, 33, 49, 145, 241}) {
    const Dense b = random_dense(a.n, columns, {});
    EXPECT_GT(cpu::divide(shared, 0, columns).streams, 1);
    EXPECT_TRUE(solution(serial, b) == solution(shared, b)) << columns << " columns";
  }
}

TEST(CpuBackend, TheSameBitsOnEveryPlanInDouble) { expect_the_same_bits_on_every_plan<double>(); }

TEST(CpuBackend, TheSameBitsOnEveryPlanInComplexFloat) {
  expect_the_same_bits_on_every_plan<std::complex<float>>();
}

}  // namespace
}  // namespace sunder::test
