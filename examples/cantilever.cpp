/// A steel beam, clamped at one end and loaded at the other: linear elasticity on hexahedra.
///
///     cantilever [FOLDER]
///
/// Solves for the displacements, and compares the tip's deflection with beam theory. With a folder,
/// it also saves the system there as stiffness.mtx and load.mtx.
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <vector>

#include "sunder/io.hpp"
#include "sunder/sunder.hpp"

namespace {

constexpr int along = 80;  // Cubic elements along the beam, and across it both ways.
constexpr int across = 8;
constexpr double side = 0.1;  // m
constexpr double spacing = side / across;
constexpr double length = along * spacing;
constexpr double young = 210e9;  // Pa
constexpr double poisson = 0.3;
constexpr double force = 10e3;  // N
constexpr int unknowns = 3 * along * (across + 1) * (across + 1);

/// The first of a node's three unknowns, counted from 0. It is negative at the clamp, x = 0.
int first_unknown(int x, int y, int z) {
  return 3 * (((x - 1) * (across + 1) + y) * (across + 1) + z);
}

/// Bit `axis` of a corner's number says at which end of that axis it lies.
int end_of(int corner, int axis) { return corner >> axis & 1; }

/// The gradient of a corner's trilinear shape function, at one of the eight Gauss points.
std::array<double, 3> gradient(int corner, int point) {
  std::array<double, 3> result{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    const double sign = 2 * end_of(corner, axis) - 1;
    const double place = (2 * end_of(point, axis) - 1) / std::sqrt(3.0);
    for (int k = 0; k < 3; ++k) result[k] *= k == axis ? sign / spacing : (1 + sign * place) / 2;
  }
  return result;
}

using Element = std::array<std::array<double, 24>, 24>;

Element element_stiffness() {
  constexpr double lambda = young * poisson / ((1 + poisson) * (1 - 2 * poisson));
  constexpr double mu = young / (2 * (1 + poisson));
  constexpr double weight = spacing * spacing * spacing / 8;
  Element stiffness{};
  for (int point = 0; point < 8; ++point) {
    for (int row = 0; row < 24; ++row) {
      for (int column = 0; column < 24; ++column) {
        const auto g = gradient(row / 3, point), h = gradient(column / 3, point);
        const int i = row % 3, j = column % 3;
        const double dot = i == j ? g[0] * h[0] + g[1] * h[1] + g[2] * h[2] : 0;
        stiffness[row][column] += weight * (lambda * (g[i] * h[j]) + mu * (g[j] * h[i] + dot));
      }
    }
  }
  return stiffness;
}

/// Sunder would also sum the elements' entries itself; summing them here keeps the file small.
sunder::SparseMatrix<double> assemble_stiffness() {
  const Element element = element_stiffness();
  std::vector<std::map<int, double>> rows(unknowns);
  for (int cell = 0; cell < along * across * across; ++cell) {
    const int x = cell / (across * across), y = cell / across % across, z = cell % across;
    std::array<int, 24> global{};
    for (int k = 0; k < 24; ++k) {
      const int corner = k / 3;
      global[k] =
          first_unknown(x + end_of(corner, 0), y + end_of(corner, 1), z + end_of(corner, 2)) +
          k % 3;
    }
    for (int i = 0; i < 24; ++i) {
      for (int j = 0; j < 24; ++j) {
        if (global[i] >= 0 && global[j] >= 0) rows[global[i]][global[j]] += element[i][j];
      }
    }
  }
  sunder::SparseMatrix<double> matrix{{unknowns, unknowns, {}, {}}, {}};
  for (int row = 0; row < unknowns; ++row) {
    for (const auto& [column, value] : rows[row]) {
      matrix.pattern.row_indices.push_back(row + 1);
      matrix.pattern.column_indices.push_back(column + 1);
      matrix.values.push_back(value);
    }
  }
  return matrix;
}

/// The force points down, and is shared evenly by the nodes of the free end.
sunder::DenseMatrix<double> assemble_load() {
  sunder::DenseMatrix<double> load{unknowns, 1, std::vector<double>(unknowns)};
  for (int node = first_unknown(along, 0, 0); node < unknowns; node += 3) {
    load.values[node + 2] = -force / ((across + 1) * (across + 1));
  }
  return load;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto stiffness = assemble_stiffness();
  const auto load = assemble_load();
  if (argc > 1) {
    const std::filesystem::path folder = argv[1];
    std::filesystem::create_directories(folder);
    sunder::write_matrix(folder / "stiffness.mtx", stiffness);
    sunder::write_matrix(folder / "load.mtx", load);
  }

  auto displacements = load;
  sunder::solve(stiffness.view(), load.view(), displacements.view());

  const double deflection = -displacements.values[first_unknown(along, across / 2, across / 2) + 2];
  const double theory = force * std::pow(length, 3) / (3 * young * std::pow(side, 4) / 12);
  std::printf("A steel cantilever of %g m, %d unknowns, with %g kN on its tip.\n", length, unknowns,
              force / 1e3);
  std::printf("The tip drops %.3f mm; beam theory says %.3f mm.\n", 1e3 * deflection, 1e3 * theory);
  return std::abs(deflection / theory - 1) < 0.03 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cantilever: %s\n", error.what());
  return 1;
}
