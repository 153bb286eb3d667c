#include <tbb/global_control.h>

#include <cstring>

#include "cpu/pivoted_backend.hpp"
#include "pivoting/machine.hpp"

namespace sunder::test {
namespace {

class CpuMachine final : public Machine {
 public:
  [[nodiscard]] bool is_present() const override { return true; }

  Offset make(AnyBackend& backend, std::shared_ptr<const Structure> structure, bool two_sided,
              int threads) const override {
    const auto make_one = [&]<class Scalar>(BackendPointer<Scalar>& pointer) {
      const auto plan = cpu::make_pivoted_plan(structure, sizeof(Scalar), two_sided, threads);
      pointer = cpu::make_pivoted_backend<Scalar>(plan);
      return cpu::peak_bytes(*plan);
    };
    return std::visit(make_one, backend);
  }

  std::shared_ptr<void> upload(const void* host, std::size_t bytes) const override {
    std::shared_ptr<void> copy(::operator new(bytes),
                               [](void* block) { ::operator delete(block); });
    std::memcpy(copy.get(), host, bytes);
    return copy;
  }

  void download(void* host, const void* from, std::size_t bytes) const override {
    std::memcpy(host, from, bytes);
  }

 private:
  /// More threads than a small machine has cores.
  tbb::global_control limit_{tbb::global_control::max_allowed_parallelism, 8};
};

}  // namespace

const Machine& cpu_machine() {
  static const CpuMachine machine;
  return machine;
}

}  // namespace sunder::test
