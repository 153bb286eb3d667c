/// Hermitian positive definite test matrices. Every generator is deterministic.
#pragma once

#include <complex>
#include <limits>
#include <utility>
#include <vector>

#include "sunder/views.hpp"

namespace sunder::test {

using Complex = std::complex<double>;

/// The numbers of a scalar type. Test data is held as `Complex`, but lies exactly in its field, so
/// the solver and the references see the same problem.
struct Field {
  bool complex = false;
  bool single = false;

  [[nodiscard]] double epsilon() const {
    return single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  }
  [[nodiscard]] Complex nearest(Complex value) const;
};

template <class Scalar>
inline constexpr Field field_of = {sizeof(Scalar) != sizeof(RealOf<Scalar>),
                                   sizeof(RealOf<Scalar>) == sizeof(float)};

/// Each edge once, as (larger, smaller).
struct Graph {
  int n = 0;
  std::vector<std::pair<int, int>> edges = {};
};

Graph band(int n, int half_width);
inline Graph clique(int n) { return band(n, n); }
inline Graph path(int n) { return band(n, 1); }
Graph grid(int x, int y, int z = 1);
Graph random_graph(int n, int edges);
/// The parts side by side, with no edge between them.
Graph disjoint(const std::vector<Graph>& parts);

/// `count` cliques of `pivots` vertices under each front of the level above, each joined to
/// `border` scattered rows of that front.
struct Level {
  int count = 1;
  int pivots = 1;
  int border = 0;
};

/// A graph whose natural ordering has these fronts before any are merged, from the roots down.
Graph front_tree(const std::vector<Level>& levels);

struct Entry {
  int row = 0;
  int column = 0;
  Complex value;
};

/// A Hermitian matrix as its lower triangle, without duplicates.
struct Matrix {
  int n = 0;
  std::vector<Entry> lower = {};

  /// The entry must be stored.
  Complex& at(int row, int column);
};

/// Random entries on the edges, and a dominant diagonal: well conditioned.
Matrix dominant(const Graph& graph, Field field, unsigned seed = 1);
/// The graph's Laplacian plus `shift`·I, with each row and column turned by a random phase.
Matrix laplacian(const Graph& graph, double shift, Field field);
/// Dense, with eigenvalues spread evenly in the logarithm from 1 down to 1/`condition`.
Matrix with_condition(int n, double condition, Field field);
/// DAD for D = diag(`scales`), which are powers of two.
Matrix scaled(Matrix matrix, const std::vector<double>& scales);
Matrix shifted(Matrix matrix, double shift, Field field);

/// A random order of 0 … n−1.
std::vector<std::int64_t> random_order(int n, unsigned seed = 1);

/// Column-major.
struct Dense {
  int rows = 0;
  int columns = 0;
  std::vector<Complex> values;

  Dense(int row_count, int column_count)
      : rows(row_count), columns(column_count), values(static_cast<std::size_t>(rows) * columns) {}

  Complex& operator()(int row, std::size_t column) { return values[row + column * rows]; }
  Complex operator()(int row, std::size_t column) const { return values[row + column * rows]; }
};

Dense random_dense(int rows, int columns, Field field, unsigned seed = 1);
Dense identity(int n);

}  // namespace sunder::test
