/// The complex numbers of kernels: laid out as `std::complex`, but loaded by one instruction and
/// multiplied without special cases for infinities.
#pragma once

#include <complex>

#include "base/scalar.hpp"

/// Expands `X(T)` for each scalar type of kernels, for explicit instantiation.
#define SUNDER_FOR_EACH_DEVICE_SCALAR(X) X(float) X(double) X(Complex<float>) X(Complex<double>)

namespace sunder::cuda {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  using value_type = Real;

  Real re;
  Real im;

  Complex() = default;
  SUNDER_HOST_DEVICE constexpr Complex(Real x, Real y = 0) : re(x), im(y) {}

  [[nodiscard]] SUNDER_HOST_DEVICE Real real() const { return re; }
  [[nodiscard]] SUNDER_HOST_DEVICE Real imag() const { return im; }

  SUNDER_HOST_DEVICE Complex& operator+=(Complex b) { return *this = *this + b; }
  SUNDER_HOST_DEVICE friend Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  SUNDER_HOST_DEVICE friend Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  SUNDER_HOST_DEVICE friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
  SUNDER_HOST_DEVICE friend Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
  SUNDER_HOST_DEVICE friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  SUNDER_HOST_DEVICE friend bool operator==(Complex a, Complex b) {
    return a.re == b.re && a.im == b.im;
  }
};

/// a·b + c
template <class T>
SUNDER_HOST_DEVICE T multiply_add(T a, T b, T c) {
  if constexpr (is_complex<T>) {
    return {std::fma(-a.im, b.im, std::fma(a.re, b.re, c.re)),
            std::fma(a.im, b.re, std::fma(a.re, b.im, c.im))};
  } else {
    return std::fma(a, b, c);
  }
}

/// The type that kernels use for a type of the caller's.
template <class Scalar>
using OnDevice = std::conditional_t<is_complex<Scalar>, Complex<RealPart<Scalar>>, Scalar>;

}  // namespace sunder::cuda
