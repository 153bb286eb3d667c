/// sunder-answer: one solver's solution of one system, for a script to judge.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "contenders.hpp"
#include "suite.hpp"
#include "sunder/io.hpp"
#include "workload.hpp"

namespace bench {
namespace {

enum ExitStatus { solved, solver_failed, bad_usage, cannot_run };

struct Arguments {
  std::string solver;
  std::string setting;
  std::string kind;
  std::string matrix;
  std::string right_hand_side;
  std::string output;
};

template <class Scalar>
Sizes answer(Csr<Scalar> matrix, Kind kind, const Contender& contender, const Setting& setting,
             const Arguments& arguments) {
  Workload<Scalar> workload(std::move(matrix), 1);
  sunder::DenseMatrix<Scalar> column = sunder::read_dense<Scalar>(arguments.right_hand_side);
  if (column.columns != 1 || column.values.size() != workload.b.size()) {
    throw std::runtime_error(arguments.right_hand_side + " is not one column of the system");
  }
  workload.b = column.values;

  PlacedWorkload<Scalar> placed(workload, kind, contender);
  const std::size_t bytes = workload.b.size() * sizeof(Scalar);
  placed.out.poison(bytes);
  const std::unique_ptr<Solver> solver = setting.make(placed.problem());
  solver->analyze(placed.values(original));
  solver->factor(placed.values(original));
  solver->solve({placed.b.data(), placed.out.data()});
  synchronize(placed.memory);
  placed.out.fetch(bytes);
  Sizes sizes = solver->sizes();

  std::ofstream file(arguments.output, std::ios::binary);
  file.write(reinterpret_cast<const char*>(workload.out.data()), bytes);
  if (!file.flush()) throw std::runtime_error("cannot write " + arguments.output);
  return sizes;
}

/// Sets `status` to what a failure of the step under way means.
void run(const Arguments& arguments, ExitStatus& status) {
  status = cannot_run;
  const Contender contender = load_contender(arguments.solver, {});

  status = bad_usage;
  const auto setting = std::ranges::find(contender.settings, arguments.setting, &Setting::name);
  if (setting == contender.settings.end()) {
    throw std::runtime_error(arguments.solver + " has no setting " + arguments.setting);
  }
  const auto kind = std::ranges::find(contender.kinds, arguments.kind, name_of);
  if (kind == contender.kinds.end()) {
    throw std::runtime_error(arguments.solver + " has no kind " + arguments.kind);
  }
  Matrix whole = read_system(arguments.matrix).build();

  status = solver_failed;
  const Sizes sizes = std::visit(
      [&](auto& matrix) {
        return answer(std::move(matrix), *kind, contender, *setting, arguments);
      },
      whole);
  std::cout << nlohmann::json{{"version", contender.version},
                              {"factor_entries", sizes.factor_entries}}
            << '\n';
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  CLI::App app("Solves one system with one of the benchmark's solvers.", "sunder-answer");
  bench::Arguments arguments;
  app.add_option("solver", arguments.solver, "As for sunder-bench")->required();
  app.add_option("setting", arguments.setting, "default, or another of the solver's")->required();
  app.add_option("kind", arguments.kind, "What a peer is told: spd, symmetric or general")
      ->required();
  app.add_option("A", arguments.matrix, "A Matrix Market file")->required();
  app.add_option("b", arguments.right_hand_side, "Another, of one column")->required();
  app.add_option("x", arguments.output, "Gets the solution's raw numbers, NaN included")
      ->required();
  bench::ExitStatus status = bench::bad_usage;
  try {
    app.parse(argc, argv);
    bench::run(arguments, status);
    return bench::solved;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? bench::solved : bench::bad_usage;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return status;
  }
}
