#include "cpu/wide_kernels.hpp"

#include "cpu/simd_table.hpp"

namespace sunder::test {
namespace {

struct Wide {
  static constexpr int vector_bytes = 64;
  static constexpr int tile_columns = 8;
};

}  // namespace

template <class Scalar>
const cpu::Kernels<Scalar>& wide_kernels() {
  return cpu::simd::table<Wide, Scalar>;
}

#define SUNDER_INSTANTIATE(Scalar) template const cpu::Kernels<Scalar>& wide_kernels();
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::test
