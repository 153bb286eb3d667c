#include "contenders.hpp"

#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include "sunder/sunder.hpp"

namespace bench {
namespace {

template <class Scalar>
class Sunder final : public Solver {
 public:
  Sunder(sunder::Options options, Memory memory, const Problem& problem)
      : options_(std::move(options)), memory_(memory), problem_(problem) {
    if (problem.kind == Kind::general) options_.triangle = sunder::Triangle::full;
    if (options_.kind == sunder::Kind::automatic) return;
    constexpr std::array kinds{sunder::Kind::spd, sunder::Kind::symmetric, sunder::Kind::general};
    options_.kind = kinds.at(static_cast<std::size_t>(problem.kind));
  }

  void analyze(const void* values) override {
    const sunder::PatternView pattern{.rows = problem_.n,
                                      .columns = problem_.n,
                                      .entries = problem_.entries,
                                      .row_indices = problem_.starts,
                                      .column_indices = problem_.indices,
                                      .memory = memory_};
    analysis_.emplace(sunder::SparseView<Scalar>{pattern, array(values).data}, options_);
  }

  void factor(const void* values) override { factor_.emplace(*analysis_, array(values)); }
  void refactor(const void* values) override { factor_->refactor(array(values)); }
  void solve(const Block& block) override { factor_->solve(input(block), output(block)); }
  void sample(const Block& block) override { factor_->sample(input(block), output(block)); }

  Sizes sizes() override {
    const sunder::Report& report = factor_->report();
    return {report.factor_entries, report.peak_bytes, report.ordering};
  }

 private:
  [[nodiscard]] sunder::ArrayView<const Scalar> array(const void* values) const {
    return {static_cast<const Scalar*>(values), problem_.entries, memory_};
  }
  [[nodiscard]] sunder::DenseView<const Scalar> input(const Block& block) const {
    return {static_cast<const Scalar*>(block.in), problem_.n, block.columns, memory_, block.layout};
  }
  [[nodiscard]] sunder::DenseView<Scalar> output(const Block& block) const {
    return {static_cast<Scalar*>(block.out), problem_.n, block.columns, memory_, block.layout};
  }

  sunder::Options options_;
  Memory memory_;
  Problem problem_;
  std::optional<sunder::Analysis> analysis_;
  std::optional<sunder::Factor<Scalar>> factor_;
};

void describe_sunder(Contender& contender, sunder::Options options, Memory memory) {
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
  const auto make = [=](const Problem& problem) -> std::unique_ptr<Solver> {
    if (!problem.complex) return std::make_unique<Sunder<double>>(options, memory, problem);
    return std::make_unique<Sunder<std::complex<double>>>(options, memory, problem);
  };
  const bool defaults = options.kind == sunder::Kind::automatic &&
                        options.ordering == sunder::Ordering::automatic && options.threads == 0 &&
                        options.right_hand_sides == 0;
  contender.settings = {{defaults ? "default" : "custom", Setting::Use::defaults, make}};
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

Contender load_contender(const std::string& name, const sunder::Options& options) {
  Contender contender{name};
  if (name == "sunder-cuda") {
    describe_sunder(contender, options, Memory::device);
  } else if (name == "sunder-cpu") {
    describe_sunder(contender, options, Memory::host);
  } else {
    describe_peer(contender);
  }
  return contender;
}

}  // namespace bench
