#include "cpu/kernels.hpp"

namespace sunder::cpu {

template <class Scalar>
const Kernels<Scalar>* kernels_for(InstructionSet set) {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  if (set == InstructionSet::avx512 && avx2 && avx512) return &avx512_kernels<Scalar>();
  if (set == InstructionSet::avx2 && avx2) return &avx2_kernels<Scalar>();
#endif
  return set == InstructionSet::baseline ? &baseline_kernels<Scalar>() : nullptr;
}

InstructionSet widest_instruction_set() {
  for (const InstructionSet set : {InstructionSet::avx512, InstructionSet::avx2}) {
    if (kernels_for<double>(set) != nullptr) return set;
  }
  return InstructionSet::baseline;
}

template <class Scalar>
const Kernels<Scalar>& fastest_kernels() {
  return *kernels_for<Scalar>(widest_instruction_set());
}

#define SUNDER_INSTANTIATE(Scalar)                             \
  template const Kernels<Scalar>* kernels_for(InstructionSet); \
  template const Kernels<Scalar>& fastest_kernels();
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
