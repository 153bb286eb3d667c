#include "engine/structure.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "engine/structure_choice.hpp"
#include "engine/structure_pivoted_pairs.hpp"
#include "engine/structure_steps.hpp"
#include "sparse/symmetrize.hpp"
#include "sparse/validate.hpp"
#include "sunder/errors.hpp"
#include "symbolic/build_tree.hpp"

namespace sunder::engine {
namespace {

/// Patterns with fewer rows and entries than this together start no thread.
constexpr Offset threaded_size = 40'000;
/// What is assumed when the caller does not say.
constexpr Offset usual_right_hand_sides = 16;
/// Under `Reuse::many`, starting the GPU must pay for itself within this many factorizations.
constexpr double gpu_payback = 10;
/// There may be only one, so it may also delay the first by at most this share of the ordering.
constexpr double gpu_delay = 0.2;

/// What the GPU must save in a factorization and a solve to be started.
double least_saving(Reuse reuse, double ordering_seconds) {
  const double start = gpu_hardware.start_seconds;
  if (reuse == Reuse::once) return start;
  return std::max(start / gpu_payback, start - gpu_delay * ordering_seconds);
}

template <class Chooser>
std::pair<Candidate, Device::Type> choose_device(Chooser chooser, const Options& options,
                                                 Device::Type device,
                                                 const GpuPresent& gpu_present) {
  const Offset columns =
      options.right_hand_sides > 0 ? options.right_hand_sides : usual_right_hand_sides;
  const CostModel gpu_model(gpu_hardware, columns);
  if (device == Device::Type::cuda) return {chooser.choose(gpu_model, device), device};

  Candidate on_cpu = chooser.choose(CostModel(cpu_hardware, columns), Device::Type::cpu);
  const double saving = least_saving(options.reuse, chooser.ordering_seconds());
  if (device == Device::Type::automatic && on_cpu.fronts.seconds > saving) {
    Candidate on_gpu = chooser.choose(gpu_model, Device::Type::cuda);
    if (on_gpu.fronts.seconds + saving < on_cpu.fronts.seconds && gpu_present()) {
      return {std::move(on_gpu), Device::Type::cuda};
    }
  }
  return {std::move(on_cpu), Device::Type::cpu};
}

std::vector<Index> shown_pivots(const FrontTree& tree, const Order& fixed) {
  if (fixed.empty()) return natural_order(tree.size());
  const Buffer<Index> place = inverse(fixed);
  std::vector<Index> shown(tree.size());
  std::ranges::transform(tree.order, shown.begin(), [&](Index row) { return place[row]; });
  return shown;
}

void check_not_negative(const char* option, std::int64_t value) {
  if (value < 0) throw InputError(message(option, " is ", value, "; it may not be negative"));
}

}  // namespace

int analysis_threads(const PatternView& pattern, const Options& options) {
  check_not_negative("threads", options.threads);
  check_not_negative("right_hand_sides", options.right_hand_sides);
  if (pattern.entries < threaded_size - pattern.rows) return 1;
  const int threads = tbb::this_task_arena::max_concurrency();
  return options.threads > 0 ? std::min(threads, options.threads) : threads;
}

AskedOrdering ordering_asked_for(const PatternView& pattern, const Options& options) {
  const auto n = static_cast<Index>(pattern.rows);
  if (options.permutation.empty() && options.ordering != Ordering::given) {
    return {options.ordering, options.ordering == Ordering::natural ? natural_order(n) : Order()};
  }
  if (options.ordering != Ordering::automatic && options.ordering != Ordering::given) {
    throw InputError("both a permutation and another ordering are given; leave one of them out");
  }
  return {Ordering::given, checked_permutation(options.permutation, n, pattern.base)};
}

OrderedStructure order_pattern(const PatternView& pattern, const SortedPattern& sorted,
                               const Pairs& pairs, const AskedOrdering& asked,
                               const Options& options, Device::Type device,
                               const GpuPresent& gpu_present) {
  const Graph graph = symmetrized(sorted, options.triangle);
  const auto [chosen, chosen_device] =
      pairs.empty()
          ? choose_device(OrderingChooser(graph, asked.ordering, asked.fixed, options.reuse),
                          options, device, gpu_present)
          : choose_device(PairedChooser(graph, pairs, asked.ordering, options.reuse), options,
                          device, gpu_present);

  Structure structure;
  structure.tree = build_tree(graph, *chosen.elimination, chosen.fronts);
  structure.entries = map_entries(sorted, options.triangle, graph, structure.tree);
  structure.shown = shown_pivots(structure.tree, asked.fixed);
  structure.stored_entries = pattern.entries;
  return {std::move(structure), chosen.ordering, chosen_device};
}

}  // namespace sunder::engine
