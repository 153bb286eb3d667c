#include "support/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>

namespace sunder::test {
namespace {

/// The standard fixes the engine's output but not its distributions', so none is used.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int below(int bound) { return static_cast<int>(engine_() % bound); }
  /// Each part in [−1, 1).
  Complex number(Field field) {
    const double real = uniform();
    return field.nearest({real, uniform()});
  }

 private:
  double uniform() { return std::ldexp(static_cast<double>(engine_() >> 11), -52) - 1; }

  std::mt19937_64 engine_;
};

/// A = HAH for the reflection H = I − 2vvᴴ/vᴴv.
void reflect(Dense& a, const Dense& v) {
  double norm = 0;
  for (const Complex value : v.values) norm += std::norm(value);
  for (int side = 0; side < 2; ++side) {
    Dense adjoint(a.rows, a.rows);
    for (int j = 0; j < a.rows; ++j) {
      Complex along = 0;
      for (int i = 0; i < a.rows; ++i) along += std::conj(v(i, 0)) * a(i, j);
      for (int i = 0; i < a.rows; ++i) {
        adjoint(j, i) = std::conj(a(i, j) - 2 / norm * along * v(i, 0));
      }
    }
    a = adjoint;
  }
}

}  // namespace

Complex Field::nearest(Complex value) const {
  // `volatile` keeps the optimizer from dropping the round trip.
  const auto round = [&](double part) -> double {
    const volatile auto narrow = static_cast<float>(part);
    return single ? narrow : part;
  };
  return {round(value.real()), complex ? round(value.imag()) : 0};
}

Graph band(int n, int half_width) {
  Graph graph{n};
  for (int j = 0; j < n; ++j) {
    for (int i = j + 1; i < n && i <= j + half_width; ++i) graph.edges.emplace_back(i, j);
  }
  return graph;
}

Graph grid(int x, int y, int z) {
  Graph graph{x * y * z};
  for (int v = 0; v < graph.n; ++v) {
    if (v % x + 1 < x) graph.edges.emplace_back(v + 1, v);
    if (v / x % y + 1 < y) graph.edges.emplace_back(v + x, v);
    if (v / (x * y) + 1 < z) graph.edges.emplace_back(v + x * y, v);
  }
  return graph;
}

Graph random_graph(int n, int edges) {
  Random random(n);
  std::set<std::pair<int, int>> found;
  while (std::ssize(found) < edges) {
    const int a = random.below(n);
    const int b = random.below(n);
    if (a > b) found.emplace(a, b);
  }
  return {n, {found.begin(), found.end()}};
}

Graph disjoint(const std::vector<Graph>& parts) {
  Graph graph;
  for (const Graph& part : parts) {
    for (const auto& [i, j] : part.edges) graph.edges.emplace_back(graph.n + i, graph.n + j);
    graph.n += part.n;
  }
  return graph;
}

Graph front_tree(const std::vector<Level>& levels) {
  // Vertices are numbered from the roots down, and the numbering is reversed at the end.
  Graph graph;
  std::vector<std::vector<int>> above = {{}};
  for (const Level& level : levels) {
    std::vector<std::vector<int>> fronts;
    for (const std::vector<int>& parent : above) {
      if (level.border > std::ssize(parent)) throw std::invalid_argument("the border is too large");
      for (int copy = 0; copy < level.count; ++copy) {
        // The border takes the parent's last row, a pivot, so that this front is its child.
        std::vector<int>& rows = fronts.emplace_back();
        if (level.border > 0) {
          const auto pick = random_order(static_cast<int>(parent.size()) - 1, graph.n);
          for (int k = 1; k < level.border; ++k) rows.push_back(parent[pick[k - 1]]);
          rows.push_back(parent.back());
        }
        for (int k = 0; k < level.pivots; ++k) {
          for (const int row : rows) graph.edges.emplace_back(row, graph.n);
          rows.push_back(graph.n++);
        }
      }
    }
    above = std::move(fronts);
  }
  for (auto& edge : graph.edges) edge = {graph.n - 1 - edge.first, graph.n - 1 - edge.second};
  return graph;
}

Complex& Matrix::at(int row, int column) {
  for (Entry& entry : lower) {
    if (entry.row == row && entry.column == column) return entry.value;
  }
  throw std::out_of_range("the entry is not stored");
}

Matrix dominant(const Graph& graph, Field field, unsigned seed) {
  Random random(seed);
  Matrix matrix{graph.n};
  std::vector<double> sums(graph.n);
  for (const auto& [i, j] : graph.edges) {
    const Complex value = random.number(field);
    matrix.lower.push_back({i, j, value});
    sums[i] += std::abs(value);
    sums[j] += std::abs(value);
  }
  for (int i = 0; i < graph.n; ++i) {
    matrix.lower.push_back({i, i, field.nearest(1.1 * sums[i] + 1 + random.number({}) / 2.0)});
  }
  return matrix;
}

Matrix laplacian(const Graph& graph, double shift, Field field) {
  Random random(1);
  const std::vector<Complex> turns = {1, -1, {0, 1}, {0, -1}};
  std::vector<Complex> phases(graph.n);
  for (Complex& phase : phases) phase = turns[random.below(field.complex ? 4 : 2)];
  Matrix matrix{graph.n};
  std::vector<double> degrees(graph.n);
  for (const auto& [i, j] : graph.edges) {
    matrix.lower.push_back({i, j, -phases[i] * std::conj(phases[j])});
    ++degrees[i];
    ++degrees[j];
  }
  for (int i = 0; i < graph.n; ++i)
    matrix.lower.push_back({i, i, field.nearest(degrees[i] + shift)});
  return matrix;
}

Matrix with_condition(int n, double condition, Field field) {
  Dense a(n, n);
  const std::vector<std::int64_t> rank = random_order(n);
  for (int i = 0; i < n; ++i)
    a(i, i) = std::pow(condition, -static_cast<double>(rank[i]) / (n - 1));
  for (int k = 0; k < n; ++k) reflect(a, random_dense(n, 1, field, k));
  Matrix matrix{n};
  for (int j = 0; j < n; ++j) {
    matrix.lower.push_back({j, j, field.nearest(a(j, j).real())});
    for (int i = j + 1; i < n; ++i) matrix.lower.push_back({i, j, field.nearest(a(i, j))});
  }
  return matrix;
}

Matrix scaled(Matrix matrix, const std::vector<double>& scales) {
  for (Entry& entry : matrix.lower) entry.value *= scales[entry.row] * scales[entry.column];
  return matrix;
}

Matrix shifted(Matrix matrix, double shift, Field field) {
  for (Entry& entry : matrix.lower) {
    if (entry.row == entry.column) entry.value = field.nearest(entry.value + shift);
  }
  return matrix;
}

std::vector<std::int64_t> random_order(int n, unsigned seed) {
  Random random(seed);
  std::vector<std::int64_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (int i = n - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

Dense random_dense(int rows, int columns, Field field, unsigned seed) {
  Random random(seed);
  Dense dense(rows, columns);
  for (Complex& value : dense.values) value = random.number(field);
  return dense;
}

Dense identity(int n) {
  Dense dense(n, n);
  for (int i = 0; i < n; ++i) dense(i, i) = 1;
  return dense;
}

}  // namespace sunder::test
