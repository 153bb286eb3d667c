/// The kernels on thirty-two 512-bit registers.
#include "cpu/kernels.hpp"

#ifdef __x86_64__

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl"))), \
                             apply_to = function)
#else
#pragma GCC target("avx2,fma,avx512f,avx512dq,avx512vl")
#endif

#include "cpu/simd_table.hpp"

namespace sunder::cpu {
namespace {

struct Avx512 {
  static constexpr int vector_bytes = 64;
  static constexpr int tile_columns = 8;
};

}  // namespace

template <class Scalar>
const Kernels<Scalar>& avx512_kernels() {
  return simd::table<Avx512, Scalar>;
}

#define SUNDER_INSTANTIATE(Scalar) template const Kernels<Scalar>& avx512_kernels();
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
