#include "measure.hpp"

#include <chrono>
#include <numeric>

#include "workload.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Repeats `run`, which returns the seconds of each of its steps, and gives each step's median.
/// Runs warm up for 20 ms and at least once. A first run is the only one if it takes several
/// budgets, which is more than loading or compiling kernels could explain.
template <std::size_t steps, class Run>
std::array<Timing, steps> medians(int repeats, double budget, const Run& run) {
  constexpr double warm_up_seconds = 0.02;
  constexpr double budgets_of_a_lone_run = 5;
  const auto start = Clock::now();
  std::vector<std::array<double, steps>> runs{run()};
  if (std::accumulate(runs[0].begin(), runs[0].end(), 0.0) < budgets_of_a_lone_run * budget) {
    while (seconds_since(start) < std::min(warm_up_seconds, budget)) run();
    runs = {run()};
    while (std::ssize(runs) < repeats && seconds_since(start) < budget) runs.push_back(run());
  }
  std::array<Timing, steps> timings;
  for (std::size_t step = 0; step < steps; ++step) {
    std::sort(runs.begin(), runs.end(), [&](auto& a, auto& b) { return a[step] < b[step]; });
    timings[step] = {(runs[(runs.size() - 1) / 2][step] + runs[runs.size() / 2][step]) / 2,
                     static_cast<int>(runs.size())};
  }
  return timings;
}

/// Takes one solver with one setting through the phases.
template <class Scalar>
class Runner {
 public:
  Runner(PlacedWorkload<Scalar>& work, const Protocol& protocol, Trial& trial, Log* log)
      : work_(work), protocol_(protocol), trial_(trial), log_(log) {}

  void run(const Setting& setting, const std::vector<Task>& sweeps) {
    if (!attempt([&] { analyze_and_factor(setting); })) return;
    attempt([&] {
      if (log_ != nullptr) log_->sizes(trial_, solver_->sizes());
    });
    if (wanted(Phase::refactor) && !attempt([&] { refactor(); })) return;
    for (const Task& task : sweeps) attempt([&] { sweep(task); });
  }

 private:
  [[nodiscard]] bool wanted(Phase phase) const { return contains(protocol_.phases, phase); }

  template <class Step>
  bool attempt(const Step& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      trial_.failed = true;
      if (log_ != nullptr) log_->failure(trial_, error.what());
      return false;
    }
  }

  template <class Work>
  double timed(const Work& work) const {
    synchronize(work_.memory);
    const auto start = Clock::now();
    work();
    synchronize(work_.memory);
    return seconds_since(start);
  }

  void record(const Measurement& measurement) {
    if (!wanted(measurement.task.phase)) return;
    trial_.measurements.push_back(measurement);
    if (log_ != nullptr) log_->measurement(trial_, measurement);
  }

  double error_of_factor(Values values) {
    const std::size_t bytes = work_.host.b.size() * sizeof(Scalar);
    work_.out.poison(bytes);
    timed([&] { solver_->solve({work_.b.data(), work_.out.data()}); });
    work_.out.fetch(bytes);
    return solve_error(work_.host.matrices[values], {work_.host.b.data(), work_.host.out.data()});
  }

  void analyze_and_factor(const Setting& setting) {
    const bool repeated = wanted(Phase::analysis) || wanted(Phase::factor);
    const auto [analysis, factor] =
        medians<2>(protocol_.repeats, repeated ? protocol_.budget : 0, [&] {
          solver_.reset();
          solver_ = setting.make(work_.problem());
          return std::array{timed([&] { solver_->analyze(work_.values(original)); }),
                            timed([&] { solver_->factor(work_.values(original)); })};
        });
    const double error = repeated ? error_of_factor(original) : 0;
    record({{Phase::analysis}, analysis, error});
    record({{Phase::factor}, factor, error});
  }

  /// Checks both sets of values, since a factor left as it was would pass with one of them.
  void refactor() {
    Values values = original;
    const auto next = [&] {
      values = values == original ? rescaled : original;
      return std::array{timed([&] { solver_->refactor(work_.values(values)); })};
    };
    const auto [timing] = medians<1>(protocol_.repeats, protocol_.budget, next);
    double error = error_of_factor(values);
    if (values == original) {
      next();
      error = std::max(error, error_of_factor(values));
    }
    next();
    record({{Phase::refactor}, timing, error});
  }

  void sweep(const Task& task) {
    const bool solving = task.phase == Phase::solve;
    const bool with_b = solving && task.columns == 1;
    const std::size_t bytes = work_.host.b.size() * task.columns * sizeof(Scalar);
    const Block block{(with_b ? work_.b : work_.in).data(), work_.out.data(), task.columns,
                      task.layout};
    const auto [timing] = medians<1>(protocol_.repeats, protocol_.budget, [&] {
      work_.out.poison(bytes);
      return std::array{timed([&] { solving ? solver_->solve(block) : solver_->sample(block); })};
    });
    work_.out.fetch(bytes);
    const Block result{(with_b ? work_.host.b : work_.host.in).data(), work_.host.out.data(),
                       task.columns, task.layout};
    const Csr<Scalar>& matrix = work_.host.matrices[original];
    record({task, timing, solving ? solve_error(matrix, result) : sample_error(matrix, result)});
  }

  PlacedWorkload<Scalar>& work_;
  const Protocol& protocol_;
  Trial& trial_;
  Log* log_;
  std::unique_ptr<Solver> solver_;
};

/// A solver that has none of the wanted layouts runs in its own.
std::vector<Task> sweeps_of(const System& system, const Contender& contender,
                            const Protocol& protocol) {
  std::vector<Layout> layouts = contender.layouts;
  std::erase_if(layouts, [&](Layout layout) { return !contains(protocol.layouts, layout); });
  if (layouts.empty()) layouts = contender.layouts;
  std::vector<Task> tasks;
  for (const Phase phase : {Phase::solve, Phase::sample}) {
    if (!contains(protocol.phases, phase)) continue;
    if (phase == Phase::sample && (system.kind != Kind::spd || !contender.samples)) continue;
    for (const std::int64_t columns :
         protocol.columns.empty() ? system.columns : protocol.columns) {
      if (columns == 1) {
        tasks.push_back({phase, columns});
      } else {
        for (const Layout layout : layouts) tasks.push_back({phase, columns, layout});
      }
    }
  }
  return tasks;
}

/// A sample is not refined, so no repair would mend it.
bool needs_repair(const Trial& trial) {
  return trial.measurements.empty() ||
         std::any_of(trial.measurements.begin(), trial.measurements.end(), [](const auto& one) {
           return one.task.phase != Phase::sample && !one.accurate();
         });
}

bool is_due(const Setting& setting, const Protocol& protocol, bool banded, bool to_repair) {
  using Use = Setting::Use;
  if (setting.use == Use::defaults || contains(protocol.settings, setting.name)) return true;
  if (setting.use == Use::repair) return to_repair;
  return contains(protocol.settings, "all") && (setting.use == Use::alternative || banded);
}

template <class Scalar>
std::vector<Trial> measure_matrix(Csr<Scalar> matrix, const System& system,
                                  const std::vector<Contender>& contenders,
                                  const Protocol& protocol, Log* log) {
  if (log != nullptr) log->system(system.name, system.kind, matrix.n(), std::ssize(matrix.values));
  std::int64_t most_columns = 1;
  for (const Task& task : sweeps_of(system, {}, protocol)) {
    most_columns = std::max(most_columns, task.columns);
  }
  Workload<Scalar> workload(std::move(matrix), most_columns);

  std::vector<Trial> trials;
  for (const Contender& contender : contenders) {
    if (!contains(contender.kinds, system.kind)) continue;
    PlacedWorkload<Scalar> placed(workload, system.kind, contender);
    bool to_repair = true;
    for (const Setting& setting : contender.settings) {
      if (!is_due(setting, protocol, workload.banded(), to_repair)) continue;
      Trial trial{contender.name, setting.name, contender.peer};
      Runner<Scalar>(placed, protocol, trial, log)
          .run(setting, sweeps_of(system, contender, protocol));
      to_repair = to_repair && needs_repair(trial);
      trials.push_back(std::move(trial));
    }
  }
  return trials;
}

}  // namespace

std::vector<Trial> measure(const System& system, const std::vector<Contender>& contenders,
                           const Protocol& protocol, Log* log) {
  return std::visit(
      [&](auto matrix) {
        return measure_matrix(std::move(matrix), system, contenders, protocol, log);
      },
      system.build());
}

}  // namespace bench
