/// Small test matrices of any kind, held dense, and textbook references for them. Their zeros are
/// the entries that are not stored.
#pragma once

#include <initializer_list>
#include <vector>

#include "sunder/options.hpp"
#include "support/reference.hpp"

namespace sunder::test {

Dense from_rows(std::initializer_list<std::initializer_list<Complex>> rows);
Dense dense_of(const Matrix& matrix);
std::vector<Entry> nonzeros(const Dense& a, Triangle triangle = Triangle::full);
/// factor·A, rounded to the field.
Dense times(Dense a, double factor, Field field);

/// Random entries on the edges, each direction its own, and on the diagonal times `diagonal`.
Dense unsymmetric(const Graph& graph, double diagonal, Field field, unsigned seed = 1);
/// The lower triangle of `a` and its transpose, conjugated or not.
Dense mirrored(Dense a, bool hermitian);
/// [H Cᴴ; C 0] with H positive definite on the graph, and C of full rank with `constraints` rows.
/// So it has that many negative eigenvalues.
Dense saddle_point(const Graph& graph, int constraints, Field field, unsigned seed = 1);
/// Row k of the result is row `rows[k]`, and likewise for columns; an empty order is the natural.
Dense permuted(const Dense& a, const std::vector<std::int64_t>& rows,
               const std::vector<std::int64_t>& columns = {});

/// By Gauss–Jordan elimination with partial pivoting, in extended precision.
struct Inverse {
  explicit Inverse(const Dense& a);

  Dense matrix;
  double logdet = 0;
  Complex sign = 1;
};

double norm1(const Dense& a);
/// Summed in extended precision. Infinite if `x` is not finite.
Errors errors_of(const std::vector<Entry>& a, const Dense& b, const Dense& x);
Errors errors_of(const Dense& a, const Dense& b, const Dense& x);

}  // namespace sunder::test
