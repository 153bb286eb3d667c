/// sunder-bench: times Sunder beside its peers, in one run.
#include <CLI/CLI.hpp>
#include <iostream>
#include <map>
#include <thread>

#include "command.hpp"
#include "contenders.hpp"
#include "measure.hpp"
#include "memory.hpp"

namespace bench {
namespace {

struct Arguments {
  std::vector<std::string> systems;
  std::vector<std::string> solvers = {"sunder-cuda", "sunder-cpu", "cudss",
                                      "cholmod",     "mumps",      "pardiso"};
  Protocol protocol;
  sunder::Options options;
  std::vector<Precision> precisions = {Precision::doubles};
  std::string json;
  std::string write;
  bool list = false;
};

/// An option that takes words, each of which stands for a value.
template <class Value, class Target>
CLI::Option* add_choice(CLI::App& app, const char* flag, Target& target, const char* help,
                        const std::vector<std::pair<std::string, Value>>& words) {
  std::string names;
  for (const auto& word : words) names += (names.empty() ? "" : "|") + word.first;
  return app.add_option(flag, target, help)
      ->transform(CLI::Transformer(words).description(""))
      ->transform(CLI::IsMember(words).description(""))
      ->type_name(names);
}

CLI::Option* as_list(CLI::Option* option) {
  return option->delimiter(',')->allow_extra_args(false);
}

void declare(CLI::App& app, Arguments& arguments) {
  Protocol& protocol = arguments.protocol;
  std::vector<std::pair<std::string, Phase>> phases;
  for (const Phase phase : protocol.phases) phases.emplace_back(name_of(phase), phase);
  for (const Phase phase : extra_phases) phases.emplace_back(name_of(phase), phase);

  app.add_option("systems", arguments.systems,
                 "Names from --list, band:N:HALFWIDTH, poisson2d:SIDE, poisson3d:SIDE or "
                 "Matrix Market files; the whole suite if none");
  app.add_flag("--list", arguments.list, "List the suite and the batches");
  app.add_option("--write", arguments.write, "Write the one system named to this file");
  as_list(app.add_option("--solvers", arguments.solvers, "The solvers to run; all by default"))
      ->check(CLI::IsMember(std::vector(arguments.solvers)));
  as_list(add_choice(app, "--phases", protocol.phases, "The phases to time", phases));
  as_list(app.add_option("--columns", protocol.columns,
                         "Numbers of right-hand sides, instead of the system's own"))
      ->check(CLI::Range(1, 1'000'000'000));
  as_list(add_choice<Layout>(app, "--layouts", protocol.layouts, "Sunder's layouts of a block",
                             {{"column", Layout::column_major}, {"row", Layout::row_major}}));
  as_list(add_choice<Batching>(app, "--batchings", protocol.batchings, "How cuDSS gets a batch",
                               {{"uniform", Batching::uniform}, {"general", Batching::general}}));
  app.add_option("--kept", protocol.kept, "The rows of a Schur complement")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  as_list(app.add_option("--settings", protocol.settings,
                         "Peers' settings to try beside their defaults, or \"all\""));
  app.add_option("--repeats", protocol.repeats, "The most timed runs of a measurement")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  app.add_option("--budget", protocol.budget, "Seconds after which a measurement is not repeated")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  app.add_flag("--prune", protocol.prune,
               "Cut short the peers' settings that cannot be their best");
  as_list(add_choice<Precision>(app, "--precision", arguments.precisions,
                                "Those of Sunder's factor; double by default",
                                {{"double", Precision::doubles},
                                 {"floats", Precision::floats},
                                 {"single", Precision::single},
                                 {"mixed", Precision::mixed}}));
  using sunder::Ordering;
  add_choice<Ordering>(app, "--ordering", arguments.options.ordering, "Sunder's ordering",
                       {{"auto", Ordering::automatic},
                        {"nd", Ordering::nd},
                        {"amd", Ordering::amd},
                        {"band", Ordering::band},
                        {"natural", Ordering::natural}});
  add_choice<sunder::Triangle>(
      app, "--triangle", arguments.options.triangle,
      "What Sunder gets of a symmetric matrix; peers get a triangle",
      {{"full", sunder::Triangle::full}, {"upper", sunder::Triangle::upper}});
  add_choice<sunder::Kind>(app, "--kind", arguments.options.kind,
                           "Whether Sunder finds each system's kind, or is told it as peers are",
                           {{"auto", sunder::Kind::automatic}, {"told", sunder::Kind::general}});
  app.add_option("--threads", arguments.options.threads, "Sunder's host threads; all by default")
      ->check(CLI::Range(0, 65536));
  app.add_option("--memory-limit", arguments.options.memory_limit, "Sunder's option, as in 500MB")
      ->transform(CLI::AsSizeValue(true));
  app.add_option("--right-hand-sides", arguments.options.right_hand_sides,
                 "Tell Sunder's analysis to expect this many columns");
  app.add_option("--json", arguments.json, "Append each line of the table to this file, as JSON");
}

std::vector<Contender> load_contenders(const Arguments& arguments, Log& log) {
  std::vector<Contender> contenders;
  for (const std::string& name : arguments.solvers) {
    try {
      Contender contender = load_contender(name, arguments.options, arguments.precisions);
      const unsigned threads = std::thread::hardware_concurrency();
      log.solver(contender, (contender.memory == Memory::device ? gpu_name() + ", " : "") +
                                std::to_string(threads) + " host threads");
      contenders.push_back(std::move(contender));
    } catch (const std::exception& error) {
      log.skipped(name, error.what());
    }
  }
  for (const std::string& name : arguments.protocol.settings) {
    const bool known = std::any_of(contenders.begin(), contenders.end(), [&](const auto& one) {
      return std::any_of(one.settings.begin(), one.settings.end(),
                         [&](const Setting& setting) { return setting.name == name; });
    });
    if (!known && name != "all") log.skipped("setting " + name, "no solver of this run has it");
  }
  return contenders;
}

/// Starts threads and loads libraries and kernels, which no measurement should pay for.
void warm_up(const std::vector<System>& systems, const std::vector<Contender>& contenders,
             const Protocol& protocol) {
  Protocol brief{.batchings = protocol.batchings, .columns = {1, 200}, .kept = 200, .budget = 0};
  for (const Phase phase : extra_phases) {
    if (contains(protocol.phases, phase)) brief.phases.push_back(phase);
  }
  measure(poisson_cube(12), contenders, brief, nullptr);
  if (std::ranges::any_of(systems, [](const System& system) { return system.kind != Kind::spd; })) {
    for (const System& system : small_pivoted()) measure(system, contenders, brief, nullptr);
  }
  if (std::ranges::any_of(systems, [](const System& system) { return system.members > 1; })) {
    measure(poisson_batch(10, 20), contenders, brief, nullptr);
  }
}

int run(const Arguments& arguments) {
  std::vector<System> systems = arguments.systems.empty() ? suite() : std::vector<System>{};
  for (const std::string& name : arguments.systems) systems.push_back(find_system(name));
  if (arguments.list) {
    for (const System& system : arguments.systems.empty() ? named_systems() : systems)
      std::cout << system.name << '\t' << name_of(system.kind) << '\n';
    return passed;
  }
  if (!arguments.write.empty()) {
    if (systems.size() != 1) throw std::runtime_error("--write takes exactly one system");
    write_system(systems[0], arguments.write);
    return passed;
  }

  Log log(arguments.json);
  const std::vector<Contender> contenders = load_contenders(arguments, log);
  if (contenders.empty()) return nothing_to_run;
  warm_up(systems, contenders, arguments.protocol);

  int status = passed;
  for (const System& system : systems) {
    const std::vector<Trial> trials = measure(system, contenders, arguments.protocol, &log);
    log.ratios(trials);
    for (const Trial& trial : trials) {
      if (!trial.peer && !trial.accurate()) status = sunder_failed;
    }
  }
  return status;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  CLI::App app("Times Sunder beside its peers, and checks every result.", "sunder-bench");
  bench::Arguments arguments;
  bench::declare(app, arguments);
  return bench::run_command(app, argc, argv, [&] { return bench::run(arguments); });
}
