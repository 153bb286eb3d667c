#include "contenders.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "sunder_solvers.hpp"

namespace bench {
namespace {

template <class Real>
std::unique_ptr<Solver> make_sunder(const sunder::Options& options, Memory memory,
                                    const Problem& problem) {
  if (!problem.complex) return std::make_unique<Sunder<Real>>(options, memory, problem);
  return std::make_unique<Sunder<std::complex<Real>>>(options, memory, problem);
}

Setting setting_of(sunder::Options options, Precision precision, Memory memory) {
  const bool floats = precision == Precision::floats;
  if (precision == Precision::single) options.precision = sunder::Precision::single;
  if (precision == Precision::mixed) options.precision = sunder::Precision::mixed;
  const auto make = [=](const Problem& problem) -> std::unique_ptr<Solver> {
    if (problem.members == 1) {
      return (floats ? make_sunder<float> : make_sunder<double>)(options, memory, problem);
    }
    if (floats) throw std::runtime_error("batches are timed on doubles only");
    return std::make_unique<SunderBatch>(options, memory, problem);
  };
  const bool defaults = options.kind == sunder::Kind::automatic &&
                        options.ordering == sunder::Ordering::automatic && options.threads == 0 &&
                        options.right_hand_sides == 0;
  if (precision == Precision::doubles) {
    return {defaults ? "default" : "custom", Setting::Use::defaults, make};
  }
  const bool mixed = precision == Precision::mixed;
  const std::string name = floats ? "floats" : mixed ? "mixed" : "single";
  return {.name = defaults ? name : "custom-" + name,
          .make = make,
          .bounds = {mixed ? accuracy : single_accuracy, single_accuracy},
          .floats = floats};
}

void describe_sunder(Contender& contender, sunder::Options options, Memory memory,
                     const std::vector<Precision>& precisions) {
  if (memory == Memory::device && sunder::cuda_device_count() == 0) {
    throw std::runtime_error("there is no GPU, or Sunder was built without CUDA");
  }
  options.device = memory == Memory::device ? sunder::Device::cuda() : sunder::Device::cpu();
  contender.version = SUNDER_VERSION;
  contender.peer = false;
  contender.memory = memory;
  if (options.triangle == sunder::Triangle::upper) {
    contender.storage = Storage::upper_by_rows;
    options.kind = sunder::Kind::spd;
  }
  contender.kinds = {Kind::spd, Kind::symmetric, Kind::general};
  contender.layouts = {Layout::column_major, Layout::row_major};
  contender.batchings = {Batching::uniform};
  for (const Precision precision : precisions) {
    contender.settings.push_back(setting_of(options, precision, memory));
  }
}

/// A plug-in stays loaded, since the peer's threads may outlive its handles.
void describe_peer(Contender& contender) {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto file = programs.parent_path() / "lib" / ("libsunder_bench_" + contender.name + ".so");
  if (!std::filesystem::exists(file)) {
    throw std::runtime_error("its plug-in was not built: there is no " + file.string());
  }
  void* plugin = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* describe = plugin == nullptr ? nullptr : dlsym(plugin, "sunder_bench_peer");
  if (describe == nullptr) throw std::runtime_error(dlerror());
  reinterpret_cast<decltype(&sunder_bench_peer)>(describe)(contender);
}

}  // namespace

Contender load_contender(const std::string& name, const sunder::Options& options,
                         const std::vector<Precision>& precisions) {
  Contender contender{name};
  if (name == "sunder-cuda") {
    describe_sunder(contender, options, Memory::device, precisions);
  } else if (name == "sunder-cpu") {
    describe_sunder(contender, options, Memory::host, precisions);
  } else {
    describe_peer(contender);
  }
  return contender;
}

}  // namespace bench
