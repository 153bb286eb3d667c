/// Compares the flops and the time of Sunder's orderings with METIS's, and shows how the time of an
/// analysis grows on hard shapes. Both are printed as Markdown tables.
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <limits>
#include <variant>

#include "patterns.hpp"
#include "suite.hpp"
#include "sunder/sunder.hpp"

namespace bench {
namespace {

using sunder::Ordering;

constexpr std::array orderings = {Ordering::nd, Ordering::amd, Ordering::automatic};

struct Arguments {
  std::vector<std::string> systems;
  int shapes = 0;
  int repeats = 1;
  bool processor_time = false;
  sunder::Options options = {.kind = sunder::Kind::spd, .device = sunder::Device::cpu()};
};

double clock_milliseconds(const Arguments& arguments) {
  if (arguments.processor_time) return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

template <class Work>
double least_milliseconds(const Arguments& arguments, const Work& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < arguments.repeats; ++run) {
    const double start = clock_milliseconds(arguments);
    work();
    least = std::min(least, clock_milliseconds(arguments) - start);
  }
  return least;
}

struct Outcome {
  sunder::Report report;
  double milliseconds = 0;
};

Outcome analyze(const Pattern& pattern, const Arguments& arguments, Ordering ordering,
                std::vector<std::int64_t> permutation = {}) {
  sunder::Options options = arguments.options;
  options.ordering = ordering;
  options.permutation = std::move(permutation);
  Outcome outcome;
  outcome.milliseconds = least_milliseconds(
      arguments, [&] { outcome.report = sunder::analyze(pattern.view(), options).report(); });
  return outcome;
}

/// METIS's ordering, and then Sunder's analysis of it.
std::optional<Outcome> analyze_with_metis(const Pattern& pattern, const Arguments& arguments) {
  std::optional<std::vector<std::int64_t>> order;
  const double ordering = least_milliseconds(arguments, [&] { order = metis_order(pattern); });
  if (!order) return std::nullopt;
  Outcome outcome = analyze(pattern, arguments, Ordering::given, std::move(*order));
  outcome.milliseconds += ordering;
  return outcome;
}

Pattern pattern_of(const System& system) {
  const auto symmetrize = [](const auto& matrix) {
    Edges edges;
    for (int row = 0; row < matrix.n(); ++row) {
      matrix.for_row(row, [&](int column, auto /*value*/) { edges.emplace_back(row, column); });
    }
    return symmetric_pattern(matrix.n(), edges);
  };
  return std::visit(symmetrize, system.build());
}

std::vector<System> systems_named(const std::vector<std::string>& names) {
  std::vector<System> all = suite();
  if (names.empty()) return all;
  std::vector<System> systems;
  for (const std::string& name : names) {
    const auto known = std::ranges::find(all, name, &System::name);
    systems.push_back(known != all.end() ? *known : read_system(name));
  }
  return systems;
}

void compare(const Arguments& arguments) {
  const std::vector<System> systems = systems_named(arguments.systems);
  std::puts("Flops / time of the analysis, over those with the baseline's ordering.\n");
  std::puts("| System | n | Baseline | Flops | ms | `nd` | `amd` | `auto` | Chosen |");
  std::puts("|---|--:|---|--:|--:|--:|--:|--:|---|");
  std::array<std::array<double, 2>, orderings.size()> logarithms = {};
  for (const System& system : systems) {
    const Pattern pattern = pattern_of(system);
    const std::optional<Outcome> metis = analyze_with_metis(pattern, arguments);
    const Outcome baseline = metis ? *metis : analyze(pattern, arguments, Ordering::nd);
    std::printf("| %s | %d | %s | %.2e | %.1f |", system.name.c_str(), pattern.n(),
                metis ? "METIS" : "nd", baseline.report.flops, baseline.milliseconds);
    Outcome outcome;
    for (std::size_t k = 0; k < orderings.size(); ++k) {
      outcome = analyze(pattern, arguments, orderings[k]);
      const double flops = outcome.report.flops / baseline.report.flops;
      const double time = outcome.milliseconds / baseline.milliseconds;
      logarithms[k][0] += std::log(flops);
      logarithms[k][1] += std::log(time);
      std::printf(" %.2f / %.2f |", flops, time);
    }
    std::printf(" %s |\n", outcome.report.ordering.c_str());
    std::fflush(stdout);
  }
  std::printf("| Geometric mean | | | | |");
  const auto count = static_cast<double>(systems.size());
  for (const auto& [flops, time] : logarithms) {
    std::printf(" %.2f / %.2f |", std::exp(flops / count), std::exp(time / count));
  }
  std::puts(" |");
}

/// The most memory that this process has held since the last call. NaN if Linux does not say.
double take_peak_megabytes() {
  double kilobytes = std::numeric_limits<double>::quiet_NaN();
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  return kilobytes / 1024;
}

void grow_shapes(const Arguments& arguments) {
  std::puts("Milliseconds / megabytes of the analysis.\n");
  std::puts("| Shape | n | `nd` | `amd` | `auto` | Chosen |\n|---|--:|--:|--:|--:|---|");
  for (const Shape& shape : hard_shapes()) {
    for (const int size : {arguments.shapes, 10 * arguments.shapes}) {
      const Pattern pattern = shape.build(size);
      std::printf("| %s | %d |", shape.name.c_str(), pattern.n());
      Outcome outcome;
      for (const Ordering ordering : orderings) {
        take_peak_megabytes();
        const double before = take_peak_megabytes();
        outcome = analyze(pattern, arguments, ordering);
        std::printf(" %.0f / %.0f |", outcome.milliseconds, take_peak_megabytes() - before);
        std::fflush(stdout);
      }
      std::printf(" %s |\n", outcome.report.ordering.c_str());
    }
  }
}

int run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Compares Sunder's orderings with METIS's.");
  CLI::Option* systems = app.add_option("systems", arguments.systems,
                                        "Systems of the suite or files; the suite by default");
  app.add_option("--shapes", arguments.shapes, "Time hard shapes at this size and ten times it")
      ->check(CLI::Range(1, 10'000'000))
      ->excludes(systems);
  app.add_option("--threads", arguments.options.threads, "Sunder's threads; all by default")
      ->check(CLI::Range(0, 65536));
  app.add_option("--repeats", arguments.repeats, "Report the fastest of this many runs")
      ->check(CLI::Range(1, 1000));
  app.add_flag("--processor-time", arguments.processor_time,
               "Count the time of all threads on a processor, not the time on the wall");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (arguments.shapes > 0) {
    grow_shapes(arguments);
  } else {
    compare(arguments);
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sunder-bench-ordering: %s\n", error.what());
    return 2;
  }
}
