#include "measure.hpp"

#include <optional>

#include "extras.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace bench {
namespace {

/// Takes one solver with one setting through the phases.
template <class Scalar>
class Runner {
 public:
  Runner(PlacedWorkload<Scalar>& work, const Problem& problem, const Protocol& protocol,
         Trial& trial, Log* log)
      : work_(work), problem_(problem), protocol_(protocol), trial_(trial), log_(log) {}

  void run(const Setting& setting, std::vector<Task> sweeps, const std::vector<Trial>& earlier) {
    bounds_ = setting.bounds;
    if (!attempt([&] { analyze_and_factor(setting); })) return;
    if (log_ != nullptr && !(batch() && trial_.peer)) {
      attempt([&] { log_->sizes(trial_, solver_->sizes()); });
    }
    using Pruning = Setting::Pruning;
    const Pruning pruning = protocol_.prune && !batch() ? setting.pruning : Pruning::never;
    const bool hopeless = pruning == Pruning::if_slow &&
                          trial_.first_factor_seconds > protocol_.budget &&
                          outclassed(trial_, earlier);
    if (hopeless || (pruning == Pruning::blocks && defaults_were_accurate(earlier))) {
      std::erase_if(sweeps, [](const Task& task) { return task.columns > 1; });
    }
    if (hopeless && log_ != nullptr) log_->pruned(trial_);
    if (wanted(Phase::refactor) && !hopeless && !attempt([&] { refactor(Phase::refactor); }))
      return;
    for (const Task& task : sweeps) attempt([&] { sweep(task); });
    if (batch() && wanted(Phase::refactor) && wanted(Phase::solve)) {
      attempt([&] { refactor(Phase::refactor_and_solve); });
    }
    for (const Phase phase : extra_phases) {
      if (wanted(phase)) attempt([&] { extra(phase); });
    }
  }

 private:
  [[nodiscard]] bool wanted(Phase phase) const { return contains(protocol_.phases, phase); }
  [[nodiscard]] bool batch() const { return problem_.members > 1; }

  [[nodiscard]] bool defaults_were_accurate(const std::vector<Trial>& earlier) const {
    const auto first = std::ranges::find(earlier, trial_.solver, &Trial::solver);
    return first != earlier.end() && first->accurate();
  }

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
    return bench::timed(work_.memory, work);
  }

  void record(Measurement measurement) {
    const Phase phase = measurement.task.phase;
    const bool unrefined = phase >= Phase::sample && phase <= Phase::schur_matrix;
    measurement.bound = unrefined ? bounds_.of_factor : bounds_.of_solves;
    trial_.measurements.push_back(measurement);
    if (log_ != nullptr) log_->measurement(trial_, measurement);
  }

  [[nodiscard]] std::size_t vector_bytes() const { return work_.host.b.size() * sizeof(Scalar); }
  void solve_for_b() { solver_->solve({work_.b.data(), work_.out.data()}); }

  double error_of_solution(Values values) {
    work_.out.fetch(vector_bytes());
    return solve_error(work_.host.matrices[values], {work_.host.b.data(), work_.host.out.data()});
  }

  double error_of_factor(Values values) {
    work_.out.poison(vector_bytes());
    timed([&] { solve_for_b(); });
    return error_of_solution(values);
  }

  void analyze_and_factor(const Setting& setting) {
    const bool repeated = wanted(Phase::analysis) || wanted(Phase::factor);
    const auto [analysis, factor, solve] =
        medians<3>(protocol_.repeats, repeated ? protocol_.budget : 0, [&] {
          solver_.reset();
          solver_ = setting.make(problem_);
          work_.out.poison(vector_bytes());
          return std::array{timed([&] { solver_->analyze(work_.values(original)); }),
                            timed([&] { solver_->factor(work_.values(original)); }),
                            timed([&] { solve_for_b(); })};
        });
    trial_.first_factor_seconds = factor.median_seconds;
    if (!repeated) return;
    const double error = error_of_solution(original);
    if (batch()) {
      const Timing both{analysis.median_seconds + factor.median_seconds, factor.runs};
      record({{Phase::analysis_and_factor}, both, error});
    } else {
      if (wanted(Phase::analysis)) record({{Phase::analysis}, analysis, error});
      if (wanted(Phase::factor)) record({{Phase::factor}, factor, error});
      if (wanted(Phase::factor) && wanted(Phase::solve))
        record({{Phase::first_solve}, solve, error});
    }
  }

  /// Checks both sets of values, since a factor left as it was would pass with one of them.
  void refactor(Phase phase) {
    const bool solving = phase == Phase::refactor_and_solve;
    Values values = original;
    const auto next = [&] {
      values = values == original ? rescaled : original;
      if (solving) work_.out.poison(vector_bytes());
      return std::array{timed([&] {
        solver_->refactor(work_.values(values));
        if (solving) solve_for_b();
      })};
    };
    const auto check = [&] {
      return solving ? error_of_solution(values) : error_of_factor(values);
    };
    const auto [timing] = medians<1>(protocol_.repeats, protocol_.budget, next);
    double error = check();
    if (values == original) {
      next();
      error = std::max(error, check());
    }
    next();
    record({{phase}, timing, error});
  }

  void extra(Phase phase) {
    auto* ours = dynamic_cast<Sunder<Scalar>*>(solver_.get());
    if (ours == nullptr || (phase == Phase::update && problem_.kind != Kind::spd)) return;
    for (const Measurement& one : measure_extra(phase, *ours, work_, protocol_)) record(one);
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
  Problem problem_;
  const Protocol& protocol_;
  Trial& trial_;
  Log* log_;
  Bounds bounds_;
  std::unique_ptr<Solver> solver_;
};

/// A solver that has none of the wanted ways runs in its own.
template <class Way>
std::vector<Way> chosen(const std::vector<Way>& own, const std::vector<Way>& wanted) {
  std::vector<Way> ways = own;
  std::erase_if(ways, [&](Way way) { return !contains(wanted, way); });
  return ways.empty() ? own : ways;
}

std::vector<Task> sweeps_of(const System& system, const Contender& contender,
                            const Protocol& protocol) {
  const bool batch = system.members > 1;
  const std::vector<Layout> layouts = chosen(contender.layouts, protocol.layouts);
  std::vector<Task> tasks;
  for (const Phase phase : {Phase::solve, Phase::sample}) {
    if (!contains(protocol.phases, phase)) continue;
    if (phase == Phase::sample && (system.kind != Kind::spd || !contender.samples || batch))
      continue;
    for (const std::int64_t columns :
         protocol.columns.empty() || batch ? system.columns : protocol.columns) {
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

/// A setting's name; in a batch, after that of the batching.
std::string label_of(const Setting& setting, const Problem& problem) {
  if (problem.members == 1) return setting.name;
  return name_of(problem.batching) + (setting.name == "default" ? "" : "+" + setting.name);
}

template <class Scalar>
std::vector<Trial> measure_matrix(Csr<Scalar> matrix, const System& system,
                                  const std::vector<Contender>& contenders,
                                  const Protocol& protocol, Log* log) {
  if (log != nullptr) {
    log->system(system.name, system.kind, std::is_same_v<Scalar, Complex>, matrix.n(),
                std::ssize(matrix.values));
  }
  std::int64_t most_columns = 1;
  for (const Task& task : sweeps_of(system, {}, protocol)) {
    most_columns = std::max(most_columns, task.columns);
  }
  Workload<Scalar> workload(std::move(matrix), most_columns);

  std::vector<Trial> trials;
  for (const Contender& contender : contenders) {
    const std::vector<Batching> batchings = system.members > 1
                                                ? chosen(contender.batchings, protocol.batchings)
                                                : std::vector{Batching::uniform};
    if (!contains(contender.kinds, system.kind) || batchings.empty()) continue;
    PlacedWorkload<Scalar> placed(workload, system.kind, contender);
    for (const Batching batching : batchings) {
      bool to_repair = true;
      for (const Setting& setting : contender.settings) {
        if (!is_due(setting, protocol, workload.banded(), to_repair)) continue;
        std::optional<PlacedWorkload<Scalar>> rounded;
        auto& work =
            setting.floats ? rounded.emplace(workload, system.kind, contender, true) : placed;
        const Problem problem = work.problem(system.members, batching);
        Trial trial{contender.name, label_of(setting, problem), contender.peer};
        Runner<Scalar>(work, problem, protocol, trial, log)
            .run(setting, sweeps_of(system, contender, protocol), trials);
        // An alternative that happens to be accurate may be far slower than a repair.
        if (setting.use == Setting::Use::defaults || setting.use == Setting::Use::repair)
          to_repair = to_repair && needs_repair(trial);
        trials.push_back(std::move(trial));
      }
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
