/// The errors of a solution, in double precision whatever the scalar type. Only maxima are atomic,
/// and those do not depend on their order.
#include "cuda/runtime.hpp"
#include "cuda/team.cuh"

namespace sunder::cuda {
namespace {

constexpr int threads = 256;
constexpr int row_lanes = 8;

template <class T>
using Doubled = std::conditional_t<is_complex<T>, Complex<double>, double>;

template <class T>
__device__ Doubled<T> doubled(T value) {
  if constexpr (is_complex<T>) {
    return {value.re, value.im};
  } else {
    return value;
  }
}

/// The bits of a double that is not negative rise with it, and those of a NaN are above them all.
__device__ void raise_to(double& largest, double value) {
  auto* const bits = reinterpret_cast<unsigned long long*>(&largest);
  const auto own = static_cast<unsigned long long>(__double_as_longlong(fabs(value)));
  if (own > __ldcg(bits)) atomicMax(bits, own);
}

/// A norm that overflowed counts as the largest number, so an error is never understated.
__device__ double ratio(double above, double below) {
  return above == 0 ? 0 : above / fmin(below, DBL_MAX);
}

template <class T>
__global__ void __launch_bounds__(threads)
    residual_kernel(const T* values, Index n, const __grid_constant__ ErrorLaunch<T> launch) {
  const Offset element = (Offset{blockIdx.x} * threads + threadIdx.x) / row_lanes;
  const bool inside = element < n * launch.columns;
  const bool down = launch.solution.row_stride == 1;
  const Offset row = down ? element % n : element / launch.columns;
  const Offset column = down ? element / n : element % launch.columns;
  const MatrixRowsView& rows = launch.rows;

  Doubled<T> product = 0;
  double bound = 0;
  double row_norm = 0;
  if (inside) {
    for (Offset k = rows.row_start[row] + threadIdx.x % row_lanes; k < rows.row_start[row + 1];
         k += row_lanes) {
      const Source source = rows.sources[k];
      const bool conjugated = ((source & 1) != 0) != launch.conjugated;
      const Doubled<T> entry = conjugate_if(conjugated, doubled(values[source >> 1]));
      const Doubled<T> x = doubled(launch.solution(rows.columns[k], column));
      const double size = magnitude(entry);
      product = multiply_add(entry, x, product);
      bound += size * magnitude(x);
      row_norm += size;
    }
  }
  product = sum_of_lanes<row_lanes>(product);
  bound = sum_of_lanes<row_lanes>(bound);
  row_norm = sum_of_lanes<row_lanes>(row_norm);
  if (!inside || threadIdx.x % row_lanes != 0) return;

  const Doubled<T> b = doubled(launch.right_side(row, column));
  const double residual = magnitude(b - product);
  SolveNorms& norms = launch.norms[column];
  raise_to(norms.residual, residual);
  raise_to(norms.solution, magnitude(doubled(launch.solution(row, column))));
  raise_to(norms.right_side, magnitude(b));
  raise_to(norms.componentwise, ratio(residual, bound + magnitude(b)));
  raise_to(norms.matrix_row, row_norm);
}

__global__ void __launch_bounds__(threads)
    worst_column_kernel(const SolveNorms* all_norms, Offset columns, SolutionErrors* worst) {
  const Offset column = Offset{blockIdx.x} * threads + threadIdx.x;
  if (column >= columns) return;
  const SolveNorms norms = all_norms[column];
  raise_to(worst->backward, ratio(norms.residual, fmin(norms.matrix_row, DBL_MAX) * norms.solution +
                                                      norms.right_side));
  raise_to(worst->componentwise, norms.componentwise);
  raise_to(worst->relative_residual, ratio(norms.residual, norms.right_side));
}

}  // namespace

template <class T>
void measure_errors(const FactorView<T>& factor, const ErrorLaunch<T>& launch, Stream stream) {
  const Index n = factor.plan.entries.size;
  check(cudaMemsetAsync(launch.norms, 0, launch.columns * sizeof(SolveNorms), stream));
  residual_kernel<<<ceil_div(n * launch.columns * row_lanes, threads), threads, 0, stream>>>(
      factor.values, n, launch);
  worst_column_kernel<<<ceil_div(launch.columns, threads), threads, 0, stream>>>(
      launch.norms, launch.columns, launch.worst);
  check(cudaGetLastError());
}

#define SUNDER_INSTANTIATE(T) \
  template void measure_errors(const FactorView<T>&, const ErrorLaunch<T>&, Stream);
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
