/// A thin beam that cannot stretch, clamped at one end and bent far by a weight on the other.
///
/// Each segment keeps its length by a Lagrange multiplier, so Newton's matrix is symmetric and
/// indefinite. A kernel assembles it, Sunder refactors and solves it where it lies, and the host
/// reads one flag a step. The tip is then compared with Euler's elastica.
///
/// The length and the bending stiffness are 1. Without a GPU the exit status is 77.
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <numbers>
#include <stdexcept>

#include "sunder/sunder.hpp"

namespace {

/// Segment i joins the nodes i - 1 and i, and node 0 is the clamp. The unknowns of node i are its
/// displacements along x and y, and then the multiplier of segment i.
constexpr int segments = 256;
constexpr int n = 3 * segments;
constexpr int entries_per_node = 10;
constexpr int entries = entries_per_node * segments;
constexpr double h = 1.0 / segments;

/// All that lives on the device. The matrix is a lower triangle in coordinates.
struct Beam {
  double u[n], step[n], values[entries];
  int rows[entries], columns[entries];
  bool moved;

  __host__ __device__ static int unknown(int node, int k) { return 3 * (node - 1) + k; }
  __host__ __device__ double at(int node, int k) const {
    return node >= 1 && node <= segments ? u[unknown(node, k)] : 0;
  }
  __host__ __device__ double tangent(int segment, int axis) const {
    return (axis == 0) + (at(segment, axis) - at(segment - 1, axis)) / h;
  }
  /// Of the hinge at a node. The clamp's bends over half a segment, and the tip has none.
  __host__ __device__ static double hinge(int node) {
    return node >= segments ? 0 : (node == 0 ? 2 : 1) / (h * h);
  }
  /// The force that a segment carries, and its derivative by that segment's tangent.
  __host__ __device__ double force(int i, int axis) const {
    return stiffness(i) * tangent(i, axis) - hinge(i - 1) * tangent(i - 1, axis) -
           hinge(i) * tangent(i + 1, axis);
  }
  __host__ __device__ double stiffness(int i) const { return hinge(i - 1) + hinge(i) + at(i, 2); }

  /// Writes the three rows of node i: its balance of forces, and the length of its segment.
  __host__ __device__ void assemble(int i, double weight) {
    int entry = entries_per_node * (i - 1);
    const auto put = [&](int row, int column, double value) {
      rows[entry] = row;
      columns[entry] = column < 0 ? row : column;  // The clamp has no unknowns: add a zero instead.
      values[entry++] = column < 0 ? 0 : value;
    };
    const int constraint = unknown(i, 2);
    double stretch = -1;
    for (int axis = 0; axis < 2; ++axis) {
      const int row = unknown(i, axis);
      const double t = tangent(i, axis);
      put(row, row, (stiffness(i) + 2 * hinge(i) + stiffness(i + 1)) / h);
      put(row, row - 3, -(hinge(i - 1) + stiffness(i) + hinge(i)) / h);
      put(row, row - 6, hinge(i - 1) / h);
      put(constraint, row, t);
      put(constraint, row - 3, -t);
      step[row] = force(i + 1, axis) - force(i, axis) - (i == segments && axis == 1 ? weight : 0);
      stretch += t * t;
    }
    step[constraint] = -h * stretch / 2;
  }

  __host__ __device__ void advance(int i) {
    for (int k = 0; k < 3; ++k) u[unknown(i, k)] += step[unknown(i, k)];
    if (fabs(step[unknown(i, 0)]) + fabs(step[unknown(i, 1)]) > 1e-7) moved = true;
  }
};

/// One block, with a thread for each node.
__global__ void assemble(Beam* beam, double weight) {
  if (threadIdx.x == 0) beam->moved = false;
  beam->assemble(threadIdx.x + 1, weight);
}
__global__ void advance(Beam* beam) { beam->advance(threadIdx.x + 1); }

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
T fetch(const T* on_device) {
  T value;
  require(cudaGetLastError());
  require(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

/// The weight that turns the tip by an angle, and where the tip then is.
struct Elastica {
  double weight, x, y;

  explicit Elastica(double angle) {
    const double k = std::sqrt((1 + std::sin(angle)) / 2);
    const double start = std::asin(1 / (k * std::numbers::sqrt2));
    const double root = std::comp_ellint_1(k) - std::ellint_1(k, start);
    weight = root * root;
    x = std::sqrt(2 * std::sin(angle)) / root;
    y = 2 * (std::comp_ellint_2(k) - std::ellint_2(k, start)) / root - 1;
  }
};

}  // namespace

int main() try {
  if (sunder::cuda_device_count() == 0) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  Beam* beam = nullptr;
  require(cudaMalloc(&beam, sizeof(Beam)));
  const std::unique_ptr<Beam, cudaError_t (*)(void*)> owner(beam, cudaFree);
  require(cudaMemset(beam, 0, sizeof(Beam)));

  // The kernels and Sunder all use the default stream, which keeps them in order.
  constexpr auto device = sunder::Memory::device;
  const sunder::PatternView pattern{sunder::Format::coo, n, n,     entries, beam->rows,
                                    beam->columns,       0, device};
  const sunder::DenseView<double> step{beam->step, n, 1, device};
  assemble<<<1, segments>>>(beam, 0);
  require(cudaGetLastError());
  auto factor = sunder::factor<double>(
      {pattern, beam->values},
      {.kind = sunder::Kind::symmetric, .triangle = sunder::Triangle::lower});

  const Elastica theory(std::numbers::pi / 3);
  constexpr int loads = 4;
  for (int load = 1; load <= loads; ++load) {
    const double weight = theory.weight * load / loads;
    int steps = 0;
    do {
      if (++steps > 20) throw std::runtime_error("Newton's method does not converge");
      assemble<<<1, segments>>>(beam, weight);
      factor.refactor({beam->values, entries, device});
      factor.solve(step, step);
      advance<<<1, segments>>>(beam);
    } while (fetch(&beam->moved));
    std::printf("Weight %.3f: %d Newton steps on %s.\n", weight, steps,
                factor.report().device.c_str());
  }

  // An equilibrium is stable if only the constraints give negative eigenvalues.
  const bool stable = factor.report().inertia == sunder::Inertia{2 * segments, segments, 0};
  const double x = 1 + fetch(beam->u + Beam::unknown(segments, 0));
  const double y = fetch(beam->u + Beam::unknown(segments, 1));
  std::printf("The tip is %s at (%.6f, %.6f); the elastica's is at (%.6f, %.6f).\n",
              stable ? "stable" : "unstable", x, y, theory.x, theory.y);
  return stable && std::hypot(x - theory.x, y - theory.y) < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "elastica: %s\n", error.what());
  return 1;
}
