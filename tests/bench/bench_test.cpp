/// The benchmark is fair: it catches wrong results, and credits a peer with its best right one.
#include <gtest/gtest.h>

#include <cmath>

#include "check.hpp"
#include "contenders.hpp"
#include "measure.hpp"

namespace bench {
namespace {

TEST(BenchCheck, FindsOneWrongEntryAnywhere) {
  constexpr int n = 3, columns = 70;
  const auto matrix = by_rows(n, [](int row, auto add) { add(row, (row + 1) * (row + 1)); });
  for (const Layout layout : {Layout::column_major, Layout::row_major}) {
    for (const bool solving : {true, false}) {
      std::vector<double> in(n * columns), out(n * columns);
      for (int k = 0; k < n * columns; ++k) {
        const int root = 1 + (layout == Layout::column_major ? k % n : k / columns);
        in[k] = noise(k);
        out[k] = in[k] / (solving ? root * root : root);
      }
      const auto error = [&] {
        return (solving ? solve_error<double>
                        : sample_error<double>)(matrix, {in.data(), out.data(), columns, layout});
      };
      EXPECT_LT(error(), accuracy);
      for (double& entry : out) {
        const double right = entry;
        for (const double wrong : {right + 1e-8, std::nan("")}) {
          entry = wrong;
          EXPECT_GT(error(), accuracy);
        }
        entry = right;
      }
    }
  }
}

TEST(BenchCheck, FindsAWrongEntryInEachStripOfALargeSystem) {
  constexpr int n = 1'500'001, columns = 3;
  const auto matrix = by_rows(n, [](int row, auto add) { add(row, 1); });
  const std::vector<double> in(n * columns, 1);
  std::vector<double> out = in;
  const Block block{in.data(), out.data(), columns};
  EXPECT_EQ(solve_error(matrix, block), 0);
  EXPECT_LT(sample_error(matrix, block), accuracy);
  for (const int row : {0, n / 2, n - 1}) {
    out[n + row] = 2;
    EXPECT_GT(solve_error(matrix, block), accuracy) << row;
    EXPECT_GT(sample_error(matrix, block), accuracy) << row;
    out[n + row] = 1;
  }
}

/// Sunder, but for one phase that does nothing.
class Lazy final : public Solver {
 public:
  Lazy(std::unique_ptr<Solver> solver, Phase idle) : solver_(std::move(solver)), idle_(idle) {}
  void analyze(const void* values) override { solver_->analyze(values); }
  void factor(const void* values) override { solver_->factor(values); }
  void refactor(const void* values) override {
    if (idle_ != Phase::refactor) solver_->refactor(values);
  }
  void solve(const Block& block) override { solver_->solve(block); }
  void sample(const Block& block) override {
    if (idle_ != Phase::sample) solver_->sample(block);
  }
  Sizes sizes() override { return solver_->sizes(); }

 private:
  std::unique_ptr<Solver> solver_;
  Phase idle_;
};

TEST(BenchMeasure, CatchesAPhaseThatDoesNothingAndRepairsOnlyAFactor) {
  for (const Phase idle : {Phase::refactor, Phase::sample}) {
    Contender contender = load_contender("sunder-cpu", {});
    const auto honest = contender.settings[0].make;
    const auto lazy = [&](const Problem& problem) {
      return std::make_unique<Lazy>(honest(problem), idle);
    };
    contender.settings = {{"lazy", Setting::Use::defaults, lazy},
                          {"unasked", Setting::Use::alternative, honest},
                          {"mended", Setting::Use::repair, honest},
                          {"needless", Setting::Use::repair, honest}};
    const auto trials =
        measure(poisson_cube(4), {contender}, {.columns = {1, 3}, .budget = 0}, nullptr);
    ASSERT_EQ(trials.size(), idle == Phase::refactor ? 2U : 1U);
    ASSERT_EQ(trials[0].measurements.size(), 10U);
    for (const Measurement& one : trials[0].measurements) {
      EXPECT_EQ(one.accurate(), one.task.phase != idle) << name_of(one.task.phase);
    }
    EXPECT_EQ(trials.back().setting, idle == Phase::refactor ? "mended" : "lazy");
    EXPECT_EQ(trials.back().accurate(), idle == Phase::refactor);
  }
}

TEST(BenchMeasure, RepairsTheDefaultsThoughAnAlternativeIsAccurate) {
  Contender contender = load_contender("sunder-cpu", {});
  const auto honest = contender.settings[0].make;
  const auto lazy = [&](const Problem& problem) {
    return std::make_unique<Lazy>(honest(problem), Phase::refactor);
  };
  contender.settings = {{"lazy", Setting::Use::defaults, lazy},
                        {"asked", Setting::Use::alternative, honest},
                        {"mended", Setting::Use::repair, honest}};
  Protocol protocol{.columns = {1}, .budget = 0};
  protocol.settings = {"all"};
  EXPECT_EQ(measure(poisson_cube(4), {contender}, protocol, nullptr).back().setting, "mended");
}

std::vector<Phase> accurate_phases(const Trial& trial) {
  std::vector<Phase> phases;
  for (const Measurement& one : trial.measurements) {
    if (one.accurate()) phases.push_back(one.task.phase);
  }
  return phases;
}

TEST(BenchBatch, ChecksEachPhaseOfEachWantedBatching) {
  const Contender honest = load_contender("sunder-cpu", {});
  Contender lazy = honest;
  lazy.batchings = {Batching::uniform, Batching::general};
  lazy.settings[0].make = [&](const Problem& problem) {
    EXPECT_EQ(problem.batching, Batching::general);
    return std::make_unique<Lazy>(honest.settings[0].make(problem), Phase::refactor);
  };
  Contender without_batches = honest;
  without_batches.batchings.clear();
  const auto trials = measure(poisson_batch(4, 20), {honest, lazy, without_batches},
                              {.batchings = {Batching::general}, .budget = 0}, nullptr);
  ASSERT_EQ(trials.size(), 2U);
  EXPECT_EQ(trials[0].setting, "uniform");
  EXPECT_EQ(accurate_phases(trials[0]), (std::vector{Phase::analysis_and_factor, Phase::refactor,
                                                     Phase::solve, Phase::refactor_and_solve}));
  EXPECT_EQ(trials[1].setting, "general");
  EXPECT_EQ(trials[1].measurements.size(), 4U);
  EXPECT_EQ(accurate_phases(trials[1]), (std::vector{Phase::analysis_and_factor, Phase::solve}));
}

TEST(BenchExtras, AreAccurateAndUpdateOnlyCholeskyFactors) {
  const Protocol protocol{
      .phases = {extra_phases.begin(), extra_phases.end()}, .kept = 9, .budget = 0};
  const std::vector contenders{load_contender("sunder-cpu", {})};
  const Trial spd = measure(poisson_cube(5), contenders, protocol, nullptr).at(0);
  EXPECT_EQ(accurate_phases(spd),
            (std::vector{Phase::first_inverse, Phase::inverse, Phase::update, Phase::downdate,
                         Phase::schur, Phase::schur_matrix}));
  EXPECT_EQ(spd.measurements.back().task.columns, 9);

  const auto unsymmetric = [] {
    return by_rows<Complex>(30, [](int row, auto add) {
      add(row, {4, 1});
      add((row + 1) % 30, {1, -2});
      add((row + 7) % 30, -1);
    });
  };
  const Trial general =
      measure({"ring", Kind::general, unsymmetric}, contenders, protocol, nullptr).at(0);
  EXPECT_FALSE(general.failed);
  EXPECT_EQ(accurate_phases(general),
            (std::vector{Phase::first_inverse, Phase::inverse, Phase::schur, Phase::schur_matrix}));
}

TEST(BenchCheck, FindsAWrongOrUnwrittenDiagonalOfTheInverse) {
  const auto matrix = by_rows(2, [](int row, auto add) { add(row, 2 + 2 * row); });
  const std::vector<double> column{0.5, 0};
  EXPECT_EQ(inverse_error(matrix, {0.5, 0.25}, 0, column, column), 0);
  EXPECT_GT(inverse_error(matrix, {0.5 + 1e-12, 0.25}, 0, column, column), accuracy);
  EXPECT_GT(inverse_error(matrix, {0.5, std::nan("")}, 0, column, column), accuracy);
}

TEST(BenchPrecision, HoldsEachResultToTheBoundOfItsPrecision) {
  const Contender contender =
      load_contender("sunder-cpu", {},
                     {Precision::doubles, Precision::single, Precision::mixed, Precision::floats});
  const auto trials = measure(poisson_cube(6), {contender}, {.columns = {3}, .budget = 0}, nullptr);
  ASSERT_EQ(trials.size(), 4U);
  EXPECT_EQ(trials[1].setting, "single");
  EXPECT_EQ(trials[2].setting, "mixed");
  EXPECT_EQ(trials[3].setting, "floats");
  for (const Trial& trial : trials) {
    EXPECT_TRUE(trial.accurate()) << trial.setting;
    for (const Measurement& one : trial.measurements) {
      const bool sampled = one.task.phase == Phase::sample;
      const bool single = trial.setting == "mixed" ? sampled : trial.setting != "default";
      EXPECT_EQ(one.bound, single ? single_accuracy : accuracy) << trial.setting;
      EXPECT_EQ(one.error > accuracy, single) << trial.setting << name_of(one.task.phase);
    }
  }
}

TEST(BenchFamilies, BuildWhatTheirParametersSay) {
  const auto built = [](const char* name) { return std::get<0>(find_system(name).build()); };
  EXPECT_EQ(built("band:5:2").values, built("tiny5").values);
  EXPECT_EQ(built("band:40:3").values.size(), 40U + 2 * (39 + 38 + 37));
  EXPECT_EQ(built("poisson2d:7").n(), 49);
  EXPECT_EQ(built("poisson3d:3").values.size(), 27U + 2 * 3 * 18);
}

TEST(BenchFamilies, RefuseBadParameters) {
  for (const char* name : {"band:", "band:9", "band:9:", "band:9:2:", "band:9:2:1", "band:9:9",
                           "band:9:0", "band:-9:2", "band:9x:2", "band:99999999999:2",
                           "band:2000000000:2", "poisson2d:3:3", "poisson3d:2000", "poisson4d:2"}) {
    EXPECT_THROW(find_system(name), std::runtime_error) << name;
  }
}

TEST(BenchPrune, NeedsAnAccurateTrialOfTheSameSolverThreeTimesAsFast) {
  const auto trial = [](const char* solver, double seconds, double error) {
    return Trial{solver, "", true, {{{Phase::factor}, {}, error}}, false, seconds};
  };
  const Trial slow = trial("peer", 7, 0);
  EXPECT_TRUE(outclassed(slow, {trial("peer", 9, 0), trial("peer", 2, 0)}));
  EXPECT_FALSE(
      outclassed(slow, {trial("peer", 3, 0), trial("peer", 1, 1e-9), trial("other", 1, 0)}));
}

TEST(BenchPrune, LeavesOutTheBlocksOfASettingWithTheSameSweeps) {
  Contender peer = load_contender("sunder-cpu", {});
  peer.peer = true;
  peer.layouts = {Layout::column_major};
  const auto make = peer.settings[0].make;
  peer.settings.push_back({"same", Setting::Use::alternative, make, {}, Setting::Pruning::blocks});
  peer.settings.push_back({"other", Setting::Use::alternative, make});
  for (const bool prune : {false, true}) {
    const Protocol protocol{.phases = {Phase::refactor, Phase::solve},
                            .columns = {1, 3},
                            .settings = {"all"},
                            .repeats = 1,
                            .budget = 1e6,
                            .prune = prune};
    const auto trials = measure(poisson_cube(3), {peer}, protocol, nullptr);
    ASSERT_EQ(trials.size(), 3U);
    EXPECT_EQ(trials[0].measurements.size(), 3U);
    EXPECT_EQ(trials[1].measurements.size(), prune ? 2U : 3U);
    EXPECT_EQ(trials[2].measurements.size(), 3U);
  }
}

TEST(BenchRatio, TakesThePeersFastestAccurateSettingOrElseItsDefaults) {
  const Task task{Phase::solve, 200};
  const auto trial = [&](const char* setting, double seconds, double error) {
    return Trial{"peer", setting, true, {{task, {seconds, 1}, error}}};
  };
  std::vector trials{trial("default", 2, 1e-9), trial("reckless", 1, 1e-8)};
  EXPECT_EQ(best_of(trials, "peer", task)->trial->setting, "default");
  trials.insert(trials.end(), {trial("slow", 5, 0), trial("best", 3, 1e-15), trial("late", 4, 0)});
  EXPECT_EQ(best_of(trials, "peer", task)->trial->setting, "best");
  EXPECT_FALSE(best_of(trials, "peer", {Phase::solve, 1}));
  EXPECT_FALSE(best_of(trials, "other", task));
}

}  // namespace
}  // namespace bench
