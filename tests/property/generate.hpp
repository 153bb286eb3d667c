/// Random patterns, and random values on them.
#pragma once

#include <string>

#include "property/random.hpp"

namespace sunder::test::property {

enum class Symmetry { none, symmetric, hermitian };

struct Shape {
  std::string name;
  int n = 0;
  /// The places off the diagonal. A matrix with a symmetry has their mirrors too.
  std::vector<std::pair<int, int>> places = {};
  /// For each row, whether its diagonal entry is zero unless the values are dominant.
  std::vector<bool> hollow = {};
};

Shape random_shape(int n, Random& random);

enum class Values {
  definite,   ///< A dominant, positive diagonal.
  dominant,   ///< A dominant diagonal of any signs.
  one_flaw,   ///< Definite but for one row.
  laplacian,  ///< Rows that sum to zero, exactly or nearly.
  uniform,    ///< All of one size, the diagonal too.
  weak,       ///< A small diagonal.
  graded,     ///< Each entry of its own size.
  integers,   ///< Ties and exact cancellations.
  dependent,  ///< Some rows are combinations of others.
};

const char* name_of(Values values);

/// The entries lie in the field, and few are far above 1.
Dense random_matrix(const Shape& shape, Values values, Symmetry symmetry, Field field,
                    Random& random);

}  // namespace sunder::test::property
