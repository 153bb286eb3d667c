/// A small matrix in the registers of a warp, and its products. This is the one place that chooses
/// between FP64 tensor cores and plain multiply-adds; the layout is the same for both.
#pragma once

#include "cuda/team.cuh"

namespace sunder::cuda {

/// One side of a product, in shared memory: element (i, k), where k is the index that is summed.
template <class T, bool Conjugated = false>
struct Operand {
  const T* data;
  int stride;
  int depth_stride;

  __device__ __forceinline__ T operator()(int i, int k) const {
    return conjugate_if(Conjugated, data[i * stride + k * depth_stride]);
  }
};

#if __CUDA_ARCH__ >= 800
template <class T>
inline constexpr bool on_tensor_cores = std::is_same_v<RealPart<T>, double>;

/// One lane's share of a 16×8 product of depth 8, as `mma.sync` lays it out.
__device__ __forceinline__ void tensor_product(double& c0, double& c1, double& c2, double& c3,
                                               double a0, double a1, double a2, double a3,
                                               double b0, double b1) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a0), "d"(a1), "d"(a2), "d"(a3), "d"(b0), "d"(b1));
#else
  const auto quarter = [](double& left, double& right, double a, double b) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(left), "+d"(right)
        : "d"(a), "d"(b));
  };
  quarter(c0, c1, a0, b0);
  quarter(c2, c3, a1, b0);
  quarter(c0, c1, a2, b1);
  quarter(c2, c3, a3, b1);
#endif
}

__device__ __forceinline__ void tensor_product(Complex<double>& c0, Complex<double>& c1,
                                               Complex<double>& c2, Complex<double>& c3,
                                               Complex<double> a0, Complex<double> a1,
                                               Complex<double> a2, Complex<double> a3,
                                               Complex<double> b0, Complex<double> b1) {
  tensor_product(c0.re, c1.re, c2.re, c3.re, a0.re, a1.re, a2.re, a3.re, b0.re, b1.re);
  tensor_product(c0.im, c1.im, c2.im, c3.im, a0.re, a1.re, a2.re, a3.re, b0.im, b1.im);
  tensor_product(c0.re, c1.re, c2.re, c3.re, a0.im, a1.im, a2.im, a3.im, -b0.im, -b1.im);
  tensor_product(c0.im, c1.im, c2.im, c3.im, a0.im, a1.im, a2.im, a3.im, b0.re, b1.re);
}
#else
template <class T>
inline constexpr bool on_tensor_cores = false;
#endif

/// The type in which products of T are summed. Hopper's FP64 tensor cores are faster than its
/// multiply-adds in single precision. Other cards share their machine code with ones that are weak
/// in double.
#if __CUDA_ARCH__ == 900
template <class T>
using SumOf = std::conditional_t<std::is_same_v<T, float>, double, T>;
#else
template <class T>
using SumOf = T;
#endif

/// Products advance by this depth, so operands are padded to it with zeros.
inline constexpr int product_step = 8;

/// A lane holds every eighth row, and of every eight columns two that touch.
template <class T, int Rows, int Columns, class Sum = SumOf<T>>
struct Fragment {
  static constexpr int own_rows = Rows / 8;
  static constexpr int own_columns = Columns / 4;

  Sum value[own_rows][own_columns] = {};

  static __device__ __forceinline__ int row(int i) { return 8 * i + lane() / 4; }
  static __device__ __forceinline__ int column(int j) { return j / 2 * 8 + lane() % 4 * 2 + j % 2; }

  /// Calls `visit(row, column, element)` for this lane's elements in the top left corner. It
  /// rounds them to T.
  template <class Visit>
  __device__ __forceinline__ void each(int rows, int columns, Visit visit) {
#pragma unroll
    for (int j = 0; j < own_columns; ++j) {
#pragma unroll
      for (int i = 0; i < own_rows; ++i) {
        if (row(i) >= rows || column(j) >= columns) continue;
        auto element = static_cast<T>(value[i][j]);
        visit(row(i), column(j), element);
        value[i][j] = element;
      }
    }
  }

  __device__ __forceinline__ void operator+=(const Fragment<T, Rows, Columns, T>& other) {
#pragma unroll
    for (int j = 0; j < own_columns; ++j) {
#pragma unroll
      for (int i = 0; i < own_rows; ++i) value[i][j] += other.value[i][j];
    }
  }

  /// Element (i, j) gains, or loses, a(i, k)·b(j, k) for k rising below `depth`.
  template <class A, class B>
  __device__ __forceinline__ void add_product(A a, B b, int depth) {
    for (int k = 0; k < depth; k += product_step) step<false>(a, b, k);
  }
  template <class A, class B>
  __device__ __forceinline__ void subtract_product(A a, B b, int depth) {
    for (int k = 0; k < depth; k += product_step) step<true>(a, b, k);
  }

 private:
  template <bool Negated, class A, class B>
  __device__ __forceinline__ void step(A a, B b, int first) {
    const auto signed_a = [&](int i, int k) { return Negated ? -a(row(i), k) : a(row(i), k); };
    if constexpr (on_tensor_cores<Sum>) {
      const int k = first + lane() % 4;
      Sum left[own_rows][2];
#pragma unroll
      for (int i = 0; i < own_rows; ++i) {
        left[i][0] = signed_a(i, k);
        left[i][1] = signed_a(i, k + 4);
      }
#pragma unroll
      for (int j = 0; j < own_columns; j += 2) {
        const Sum near = b(row(j / 2), k);
        const Sum far = b(row(j / 2), k + 4);
#pragma unroll
        for (int i = 0; i < own_rows; i += 2) {
          tensor_product(value[i][j], value[i][j + 1], value[i + 1][j], value[i + 1][j + 1],
                         left[i][0], left[i + 1][0], left[i][1], left[i + 1][1], near, far);
        }
      }
    } else {
#pragma unroll 2
      for (int k = first; k < first + product_step; ++k) {
        T left[own_rows];
#pragma unroll
        for (int i = 0; i < own_rows; ++i) left[i] = signed_a(i, k);
#pragma unroll
        for (int j = 0; j < own_columns; ++j) {
          const T right = b(column(j), k);
#pragma unroll
          for (int i = 0; i < own_rows; ++i) {
            value[i][j] = multiply_add(left[i], right, value[i][j]);
          }
        }
      }
    }
  }
};

/// Calls `visit(row, column)` for the turns of one of `sharers` warps in a grid of squares: those
/// on and below the diagonal in the columns [first, end), whose rows end at `rows`.
template <class Visit>
__device__ __forceinline__ void share_squares(int own, int sharers, int first, int end, int rows,
                                              Visit visit) {
  int column = first;
#pragma unroll 1
  for (int row = first + own;; row += sharers) {
    while (column < end && row >= rows) row += ++column - rows;
    if (column >= end) return;
    visit(row, column);
  }
}

/// A warp's quarter of a tile.
template <class T>
using Quarter = Fragment<T, strip_size<T>, strip_size<T>>;

/// One that takes no products.
template <class T>
using PlainQuarter = Fragment<T, strip_size<T>, strip_size<T>, T>;

/// Where the calling warp's quarter starts in its block's tile.
template <class T>
__device__ __forceinline__ int quarter_row() {
  return warp() % 2 * strip_size<T>;
}
template <class T>
__device__ __forceinline__ int quarter_column() {
  return warp() / 2 * strip_size<T>;
}

}  // namespace sunder::cuda
