#include "property/generate.hpp"

#include <algorithm>
#include <array>

namespace sunder::test::property {
namespace {

/// Each of these adds edges, as (larger, smaller), among the vertices from `first` to `past`.
class Edges {
 public:
  Edges(Shape& shape, Random& random) : shape_(shape), random_(random) {}

  void scatter(int first, int past) {
    const int degree = random_.between(1, 4);
    for (int i = first + 1; i < past; ++i) {
      for (int k = random_.between(0, degree); k > 0; --k) join(i, random_.between(first, i - 1));
    }
  }
  void band(int first, int past, int half_width) {
    for (int i = first; i < past; ++i) {
      for (int j = std::max(first, i - half_width); j < i; ++j) join(i, j);
    }
  }
  void grid(int past, int width) {
    for (int i = 1; i < past; ++i) {
      if (i % width != 0) join(i, i - 1);
      if (i >= width) join(i, i - width);
    }
  }
  /// Joins each of the vertices to that share of those before it.
  void border(int first, int past, int percent) {
    for (int i = first; i < past; ++i) {
      for (int j = 0; j < i; ++j) {
        if (random_.percent(percent)) join(i, j);
      }
    }
  }
  /// Consecutive parts, dense or sparse, with no edge between them.
  void parts(int past, bool dense) {
    const int longest = 1 + past / random_.between(1, 6);
    for (int first = 0; first < past;) {
      const int end = std::min(past, first + random_.between(1, longest));
      dense ? band(first, end, past) : scatter(first, end);
      first = end;
    }
  }
  /// Hollow vertices, each with a partner of its own among the earlier ones.
  void constraints(int first, int past) {
    for (int i = first; i < past; ++i) {
      shape_.hollow[i] = true;
      join(i, i - first);
      for (int k = random_.below(4); k > 0; --k) join(i, random_.below(first));
    }
  }

 private:
  void join(int i, int j) { shape_.places.emplace_back(i, j); }

  Shape& shape_;
  Random& random_;
};

Shape random_graph(int n, Random& random) {
  Shape shape{.name = random.one_of({"random", "banded", "grid", "arrow", "blocks", "saddle point",
                                     "zero diagonal", "disconnected", "dense"}),
              .n = n,
              .hollow = std::vector<bool>(n)};
  Edges edges(shape, random);
  const int most = n - random.between(0, n / 2);
  if (shape.name == "random") {
    edges.scatter(0, n);
  } else if (shape.name == "banded") {
    edges.band(0, n, random.between(0, random.one_of({3, n / 2})));
  } else if (shape.name == "grid") {
    edges.grid(n, 1 + static_cast<int>(std::sqrt(n)));
  } else if (shape.name == "arrow") {
    const int shaft = std::max(0, n - random.between(1, 5));
    edges.band(0, shaft, random.below(3));
    edges.border(shaft, n, 100);
  } else if (shape.name == "blocks") {
    edges.parts(most, true);
    edges.border(most, n, random.one_of({2, 20, 100}));
  } else if (shape.name == "saddle point") {
    edges.scatter(0, most);
    edges.constraints(most, n);
  } else if (shape.name == "zero diagonal") {
    edges.band(0, n, random.one_of({1, 1, 2, n}));
    edges.scatter(0, n);
    shape.hollow.assign(n, true);
  } else if (shape.name == "disconnected") {
    edges.parts(n, random.percent(30));
  } else {
    edges.band(0, n, n);
  }
  return shape;
}

Complex mirror_of(Complex value, Symmetry symmetry) {
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// Makes row i, and with a symmetry column i too, that multiple of another or adds that to it.
void combine(Dense& a, int i, int other, double multiple, bool adds, Symmetry symmetry) {
  const double kept = adds ? 1 : 0;
  for (int j = 0; j < a.rows; ++j) a(i, j) = kept * a(i, j) + multiple * a(other, j);
  if (symmetry == Symmetry::none) return;
  for (int j = 0; j < a.rows; ++j) a(j, i) = kept * a(j, i) + multiple * a(j, other);
}

/// The entries are short, so this seldom rounds.
void make_dependent(Dense& a, Symmetry symmetry, Random& random) {
  const int most = random.percent(70) ? 3 : a.rows;
  for (int count = random.between(1, most); count > 0; --count) {
    const int i = random.below(a.rows);
    combine(a, i, i, 0, false, symmetry);
    for (int terms = random.below(4); terms > 0; --terms) {
      const int other = random.below(a.rows);
      combine(a, i, other, random.one_of({1.0, -1.0, 0.5, 1.5}), true, symmetry);
    }
  }
}

Complex random_entry(Values values, Field field, Random& random) {
  if (values == Values::integers) return random.unit(field);
  if (values == Values::laplacian) return -random.between(1, 9) / 8.0;
  const Complex value = random.number(field);
  if (values == Values::graded) return value * std::ldexp(1, -random.below(field.single ? 12 : 30));
  if (values != Values::dependent) return value;
  return Complex(std::round(64 * value.real()), std::round(64 * value.imag())) / 64.0;
}

void fill_diagonal(Dense& a, const Shape& shape, Values values, Symmetry symmetry, Field field,
                   Random& random) {
  const Field own{field.complex && symmetry != Symmetry::hermitian, field.single};
  const double small = std::ldexp(1, -random.between(3, field.single ? 24 : 53));
  const double excess = random.percent(50) ? 0 : small;
  const bool semidefinite = values == Values::dependent && random.percent(40);
  for (int i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int j = 0; j < a.rows; ++j) sum += a(i, j) == 0.0 ? 0 : std::abs(a(i, j));
    Complex entry = shape.hollow[i] ? 0 : random_entry(values, own, random);
    if (values == Values::weak) entry *= small;
    if (values == Values::laplacian) entry = sum + excess;
    if (values == Values::definite || values == Values::one_flaw) entry = 1.0625 * sum + 0.125;
    if (values == Values::dominant) entry = (sum + 0.5) * random.unit(own);
    if (semidefinite) entry = std::ceil(sum) + 1;
    a(i, i) = field.nearest(entry);
  }
  if (values != Values::one_flaw) return;
  const int row = random.below(a.rows);
  a(row, row) *= random.one_of({-1.0, 0.0, 0x1p-10, 0x1p-4});
}

}  // namespace

Shape random_shape(int n, Random& random) {
  const Shape graph = random_graph(n, random);
  Shape shape{graph.name, n, {}, graph.hollow};
  std::vector<std::int64_t> number = random_order(n, random.below(1 << 30));
  if (random.percent(50)) std::ranges::sort(number);
  for (int i = 0; i < n; ++i) shape.hollow[number[i]] = graph.hollow[i];
  const int both_ways = random.one_of({100, 100, 100, 70, 0});
  const int downward = random.one_of({50, 50, 100});
  for (const auto& [i, j] : graph.places) {
    const bool both = random.percent(both_ways);
    const bool down = random.percent(downward);
    if (both || down) shape.places.emplace_back(number[i], number[j]);
    if (both || !down) shape.places.emplace_back(number[j], number[i]);
  }
  return shape;
}

const char* name_of(Values values) {
  return std::array{"definite", "dominant", "one flaw", "laplacian", "uniform",
                    "weak",     "graded",   "integers", "dependent"}[static_cast<int>(values)];
}

Dense random_matrix(const Shape& shape, Values values, Symmetry symmetry, Field field,
                    Random& random) {
  Dense a(shape.n, shape.n);
  if (shape.n == 0) return a;
  for (const auto& [i, j] : shape.places) {
    a(i, j) = random_entry(values, field, random);
    if (symmetry != Symmetry::none) a(j, i) = mirror_of(a(i, j), symmetry);
  }
  fill_diagonal(a, shape, values, symmetry, field, random);
  if (values == Values::dependent) make_dependent(a, symmetry, random);
  for (Complex& entry : a.values) entry = field.nearest(entry);
  return a;
}

}  // namespace sunder::test::property
