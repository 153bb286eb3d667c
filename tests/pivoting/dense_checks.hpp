/// The dense arithmetic that factors are measured with. It shares no code with the library, and
/// each error is infinite if a number is not finite.
#pragma once

#include "pivoting/subject.hpp"

namespace sunder::test {

struct Gap {
  double size = 0;
  Index row = 0;
  Index column = 0;
};

/// The worst element of |LDU − M| / (|L||D||U| + max |M|), and its place in final order.
Gap product_gap(const Factors& factors, const Dense& m);

/// ‖Tx − b‖∞ / ‖|T||x|‖∞ in the worst column, where T is the product of the factors named, and |T|
/// that of their magnitudes.
double sweep_gap(const Factors& factors, SweepKind kind, const Dense& b, const Dense& x);

double largest_magnitude(const Dense& a);

struct Determinant {
  double log = 0;
  Complex sign = 1;
};

/// By Gaussian elimination with partial pivoting.
Determinant determinant_of(Dense a);

}  // namespace sunder::test
