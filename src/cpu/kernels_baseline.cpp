/// The kernels on 128-bit vectors, which every 64-bit processor has.
#include "cpu/kernels.hpp"

#include "cpu/simd_table.hpp"

namespace sunder::cpu {
namespace {

struct Baseline {
  static constexpr int vector_bytes = 16;
  static constexpr int tile_columns = 2;
};

}  // namespace

template <class Scalar>
const Kernels<Scalar>& baseline_kernels() {
  return simd::table<Baseline, Scalar>;
}

#define SUNDER_INSTANTIATE(Scalar) template const Kernels<Scalar>& baseline_kernels();
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
