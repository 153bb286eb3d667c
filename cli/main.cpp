/// The `sunder` command: reports go to standard output, errors and warnings to standard error.
#include <algorithm>
#include <iostream>
#include <new>
#include <string_view>

#include "commands.hpp"
#include "interrupts.hpp"
#include "ranks.hpp"
#include "report.hpp"
#include "sunder/errors.hpp"

namespace {

enum ExitStatus { done, numerical_failure, bad_input, missing_resource };

int fail(ExitStatus status, const char* reason) {
  std::cerr << "sunder: " << cli::in_command_words(reason) << '\n';
  return status;
}

/// What `work` returns, or the status for what it throws.
int status_of(const std::function<int()>& work) {
  try {
    return work();
  } catch (const sunder::NumericalError& error) {
    return fail(numerical_failure, error.what());
  } catch (const sunder::InputError& error) {
    return fail(bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return fail(missing_resource, "out of host memory");
  } catch (const std::exception& error) {
    return fail(missing_resource, error.what());
  }
}

int run(int argc, char** argv, const cli::World* world) {
  auto arguments = cli::parse_arguments(argc, argv);
  if (!arguments) return done;
  arguments->world = world;
  cli::handle_interrupts();
  cli::run(*arguments);
  return done;
}

int run_across_ranks(int argc, char** argv) {
  const cli::World world;
  if (world.communicator->rank() > 0) {
    return cli::follow(world, [&] { return cli::parse_arguments(argc, argv).value().options; });
  }
  const int status = status_of([&] { return run(argc, argv, &world); });
  cli::dismiss(world, status);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  // Found before the arguments are parsed, so that only rank 0 answers bad usage or --help.
  const bool distributed = std::any_of(
      argv, argv + argc, [](std::string_view word) { return word.starts_with("--distributed"); });
  return status_of(
      [&] { return distributed ? run_across_ranks(argc, argv) : run(argc, argv, nullptr); });
}
