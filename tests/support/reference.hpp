/// Textbook dense algebra to check the solver against. It shares no code with the library.
#pragma once

#include <cstdint>
#include <vector>

#include "support/matrices.hpp"

namespace sunder::test {

/// L with A[order][:, order] = LLᴴ. An empty order is the natural one.
Dense cholesky(const Matrix& matrix, const std::vector<std::int64_t>& order = {});
/// log det LLᴴ
double logdet_of(const Dense& l);

/// Solves with a matrix that is lower or upper triangular.
Dense solve_lower(const Dense& l, Dense b);
Dense solve_upper(const Dense& u, Dense b);

Dense transposed(const Dense& a);
Dense conjugated(Dense a);
inline Dense adjoint(const Dense& a) { return conjugated(transposed(a)); }
Dense product(const Dense& a, const Dense& b);
/// AX, rounded to the field.
Dense product(const Matrix& a, const Dense& x, Field field = {.complex = true});
/// Row k goes to row `order[k]`.
Dense unpermuted(const Dense& a, const std::vector<std::int64_t>& order);

/// max |a − b| / max |b| in the worst column. Infinite if `a` is not finite.
double distance(const Dense& a, const Dense& b);

/// As in `SolveReport`, but summed in extended precision. Infinite if `x` is not finite.
struct Errors {
  double backward = 0;
  double componentwise = 0;
  double relative_residual = 0;
};

Errors errors_of(const Matrix& a, const Dense& b, const Dense& x);

}  // namespace sunder::test
