/// Where a back end runs: the only code in these tests that knows the CPU from the GPU.
#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <variant>

#include "plan/pivoted.hpp"
#include "plan/structure.hpp"

namespace sunder::test {

template <class Scalar>
using BackendPointer = std::unique_ptr<PivotedBackend<Scalar>>;
using AnyBackend =
    std::variant<BackendPointer<float>, BackendPointer<double>, BackendPointer<std::complex<float>>,
                 BackendPointer<std::complex<double>>>;

class Machine {
 public:
  virtual ~Machine() = default;

  [[nodiscard]] virtual bool is_present() const = 0;
  /// Fills `backend` with one of the scalar type that it holds, and returns its plan's
  /// `peak_bytes`.
  virtual Offset make(AnyBackend& backend, std::shared_ptr<const Structure> structure,
                      bool two_sided, int threads) const = 0;

  /// A copy in the back end's memory.
  virtual std::shared_ptr<void> upload(const void* host, std::size_t bytes) const = 0;
  /// Waits for all the work before it.
  virtual void download(void* host, const void* from, std::size_t bytes) const = 0;
};

const Machine& cpu_machine();
#ifdef SUNDER_TEST_GPU
const Machine& gpu_machine();
#endif

}  // namespace sunder::test
