#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <string>
#include <utility>
#include <vector>

#include "sunder/errors.hpp"

namespace cli {
namespace {

/// An option that takes one of a few words, the first of which is its default.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& target, const char* help,
                        const std::vector<std::pair<std::string, Value>>& words) {
  std::string names;
  for (const auto& word : words) names += (names.empty() ? "" : "|") + word.first;
  const auto choose = [=, &target](const std::string& given) {
    const auto match = std::find_if(words.begin(), words.end(),
                                    [&](const auto& word) { return word.first == given; });
    if (match == words.end()) throw CLI::ValidationError(flag, given + " is not one of " + names);
    target = match->second;
  };
  return command.add_option_function<std::string>(flag, choose, help)->type_name(names);
}

void add_switch(CLI::App& command, const char* flag, sunder::Switch& target, const char* help) {
  using sunder::Switch;
  add_choice(command, flag, target, help,
             {{"auto", Switch::automatic}, {"on", Switch::on}, {"off", Switch::off}});
}

void add_number(CLI::App& command, const char* flag, std::optional<double>& target,
                const char* help) {
  command.add_option_function<double>(
      flag, [&target](double given) { target = given; }, help);
}

CLI::Option* add_file(CLI::App& command, const char* name, std::filesystem::path& target,
                      const char* help) {
  const auto take = [name, &target](const std::string& given) {
    if (given.empty()) throw CLI::ValidationError(name, "the file name is empty");
    target = given;
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("FILE");
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  using sunder::Kind, sunder::Ordering, sunder::Precision, sunder::Triangle;
  sunder::Options& options = arguments.options;
  CLI::App& command = *app.add_subcommand(name, help);
  add_file(command, "A", arguments.matrix,
           "The matrix: Matrix Market, Harwell-Boeing, Rutherford-Boeing or triplets")
      ->required();
  command.add_flag("--json", arguments.json, "Print the whole report as JSON");
  add_choice(command, "--kind", options.kind, "auto: Cholesky where it works, else LDL, else LU",
             {{"auto", Kind::automatic},
              {"spd", Kind::spd},
              {"symmetric", Kind::symmetric},
              {"hermitian", Kind::hermitian},
              {"general", Kind::general}});
  add_choice(command, "--triangle", options.triangle, "The part of A that is read",
             {{"full", Triangle::full}, {"lower", Triangle::lower}, {"upper", Triangle::upper}});
  command
      .add_option_function<std::string>(
          "--device",
          [&](const std::string& given) { options.device = sunder::parse_device(given); },
          "Where to factor and solve")
      ->type_name("auto|cpu|cuda|cuda:N[,M...]");
  command.add_flag("--distributed")
      ->description("Share the factor among the ranks of mpirun")
      ->disable_flag_override();
  add_choice(command, "--precision", options.precision, "mixed: a single factor, a double answer",
             {{"input", Precision::input},
              {"double", Precision::double_},
              {"single", Precision::single},
              {"mixed", Precision::mixed}});
  add_switch(command, "--matching", options.matching, "Move large entries to the diagonal");
  CLI::Option* ordering = add_choice(command, "--ordering", options.ordering,
                                     "auto takes the one with the least predicted time",
                                     {{"auto", Ordering::automatic},
                                      {"nd", Ordering::nd},
                                      {"amd", Ordering::amd},
                                      {"band", Ordering::band},
                                      {"natural", Ordering::natural}});
  add_file(command, "--permutation", arguments.permutation,
           "The rows in the order of elimination, counted from 1")
      ->excludes(ordering);
  add_choice(command, "--reuse", options.reuse, "Plan for one factorization, or as if for many",
             {{"once", sunder::Reuse::once}, {"many", sunder::Reuse::many}});
  command.add_option("--threads", options.threads, "The most host threads; all by default");
  command
      .add_option("--memory-limit", options.memory_limit,
                  "The most memory that the factor may hold, such as 500MB or 8GiB")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->type_name("SIZE");
  return command;
}

void add_numeric_options(CLI::App& command, Arguments& arguments) {
  sunder::Options& options = arguments.options;
  command
      .add_option("--pivot-threshold", options.pivot_threshold,
                  "From 0, keep the diagonal, to 1, partial pivoting")
      ->capture_default_str();
  add_switch(command, "--equilibrate", options.equilibrate,
             "Scale rows and columns before pivoting");
  add_switch(command, "--refine", options.refine, "Iterative refinement");
  command.add_option("--max-refinement-steps", options.max_refinement_steps, "The most steps")
      ->capture_default_str();
  add_number(command, "--tolerance", options.tolerance, "Fail if the backward error is larger");
  CLI::Option* static_pivot =
      command
          .add_option("--static-pivot", options.static_pivot,
                      "Keep the diagonal, and raise smaller pivots to this")
          ->transform([](const std::string& given) { return given == "off" ? "0" : given; });
  add_file(command, "--pivot-signs", arguments.pivot_signs,
           "For each row, the sign of its static pivot: 1, -1 or 0")
      ->needs(static_pivot);
  add_number(command, "--zero-pivot-tolerance", options.zero_pivot_tolerance,
             "An equilibrated pivot this small counts as zero");
  command.add_flag("--allow-singular", options.allow_singular,
                   "Report the rank, and solve a consistent system");
  add_choice(command, "--check", options.check, "When to wait for the GPU and its errors",
             {{"now", sunder::Check::now}, {"deferred", sunder::Check::deferred}});
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  arguments.options.reuse = sunder::Reuse::once;
  arguments.options.right_hand_sides = 1;
  CLI::App app("Sunder solves sparse linear systems on the GPU or the CPU.", "sunder");
  app.set_version_flag("--version", "sunder " SUNDER_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(38);
  app.footer(
      "The first value listed is an option's default.\n"
      "Exit status: 0 done, 1 numerical failure, 2 bad usage or input, 3 missing memory, GPU or "
      "MPI.");

  CLI::App& solve = add_command(app, "solve", "Solve AX = B", arguments);
  add_file(solve, "B", arguments.right_hand_side,
           "The right-hand sides; by default those in A's file, else A times ones");
  add_file(solve, "-o,--output", arguments.output, "Write X here, gzipped if it ends in .gz");
  add_numeric_options(solve, arguments);
  CLI::App& analyze = add_command(
      app, "analyze", "Report fill, flops, memory and the tree, without factoring", arguments);
  add_numeric_options(analyze, arguments);
  analyze.add_option("--right-hand-sides", arguments.options.right_hand_sides,
                     "The number of columns to plan for; 1 by default");
  add_file(analyze, "--plot", arguments.output, "Draw the matrix, its fill and its tree as SVG");

  try {
    app.parse(argc, argv);
    if (!solve.parsed() && !analyze.parsed()) throw CLI::RequiredError("solve or analyze");
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const char* command = solve.parsed() ? "solve " : analyze.parsed() ? "analyze " : "";
    throw sunder::InputError(std::string(error.what()) + "; see sunder " + command + "--help");
  }
  arguments.command = solve.parsed() ? Command::solve : Command::analyze;
  return arguments;
}

}  // namespace cli
