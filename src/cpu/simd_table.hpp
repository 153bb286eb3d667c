/// Collects the kernels of one instruction set.
#pragma once

#include "cpu/simd_many_columns.hpp"
#include "cpu/simd_one_column.hpp"
#include "cpu/simd_panels.hpp"

namespace sunder::cpu::simd {

/// Zero times a value is zero, unless the value is not finite.
template <class L>
bool all_finite(const typename L::Scalar* values, Offset count) {
  constexpr int streams = 4;
  typename L::Vector probes[streams] = {};
  Offset i = 0;
  for (; i + streams * L::count <= count; i += streams * L::count) {
    SUNDER_UNROLL
    for (int s = 0; s < streams; ++s) {
      probes[s] += L::load(values + i + s * L::count) * typename L::Real{0};
    }
  }
  typename L::Scalar probe = L::total(probes[0] + probes[1] + probes[2] + probes[3]);
  for (; i < count; ++i) probe += values[i] * typename L::Real{0};
  return is_finite(probe);
}

template <class Family>
inline constexpr SweepKernels<typename Family::Scalar> sweep_table = {
    .solve_lower = Family::solve_lower,
    .solve_adjoint = Family::solve_adjoint,
    .subtract = Family::subtract,
    .subtract_adjoint = Family::subtract_adjoint,
    .add_rows = Family::add_rows,
    .gather_rows = Family::gather_rows};

template <class Set, class Scalar, class L = Lanes<Set, Scalar>>
inline constexpr Kernels<Scalar> table = {.lanes = L::count,
                                          .subtract_product = Panels<L>::subtract_product,
                                          .solve_rows = Panels<L>::solve_rows,
                                          .all_finite = all_finite<L>,
                                          .one_column = sweep_table<OneColumn<L>>,
                                          .many_columns = sweep_table<ManyColumns<L>>};

}  // namespace sunder::cpu::simd
