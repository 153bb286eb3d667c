/// The kernels on sixteen 256-bit registers.
#include "cpu/kernels.hpp"

#ifdef __x86_64__

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#include "cpu/simd_table.hpp"

namespace sunder::cpu {
namespace {

struct Avx2 {
  static constexpr int vector_bytes = 32;
  static constexpr int tile_columns = 4;
};

}  // namespace

template <class Scalar>
const Kernels<Scalar>& avx2_kernels() {
  return simd::table<Avx2, Scalar>;
}

#define SUNDER_INSTANTIATE(Scalar) template const Kernels<Scalar>& avx2_kernels();
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
