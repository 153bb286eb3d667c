/// The steps of refinement on eight columns at a time.
#include "cpu/row_steps.hpp"

#ifdef __x86_64__

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq")
#endif

#include "cpu/simd_rows.hpp"

namespace sunder::cpu {
namespace {

struct EightLanes {
  using Vector = double __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(32)));
  using Bits = long long __attribute__((vector_size(64)));

  static SUNDER_INLINE bool all(Bits bits) { return __builtin_ia32_cvtq2mask512(bits) == 0xff; }
};

template <class W, class Step>
Offset run_tiles(const Step& step, StepRange range) {
  return simd::Rows<EightLanes, W>::template run_tiles < is_complex<W> ? 3 : 6 > (step, range, 0);
}

}  // namespace
}  // namespace sunder::cpu

#ifdef __clang__
#pragma clang attribute pop
#endif

namespace sunder::cpu {

template <class W, class Step>
Offset run_with_avx512(const Step& step, StepRange range) {
  return run_tiles<W>(step, range);
}

template Offset run_with_avx512<double>(const AddCorrection&, StepRange);
template Offset run_with_avx512<double>(const FindResidual&, StepRange);
template Offset run_with_avx512<WideComplex>(const AddCorrection&, StepRange);
template Offset run_with_avx512<WideComplex>(const FindResidual&, StepRange);

}  // namespace sunder::cpu

#endif
