/// The options of an analysis, and so of every factor made from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sunder/communicator.hpp"
#include "sunder/device.hpp"

namespace sunder {

enum class Kind {
  automatic,  ///< At each factorization: Cholesky where it works, else LDL, else LU.
  spd,        ///< Symmetric or Hermitian positive definite: LLᴴ.
  symmetric,  ///< A = Aᵀ, real or complex: LDLᵀ with 1×1 and 2×2 pivots.
  hermitian,  ///< A = Aᴴ: LDLᴴ with 1×1 and 2×2 pivots.
  general,    ///< LU with threshold partial pivoting.
};

/// The precision of the factor. Arrays always have the scalar type of the `Factor`.
enum class Precision {
  input,
  double_,
  single,  ///< Solutions reach single precision's backward error.
  mixed,   ///< A single factor and double's backward error; a double factor where that fails.
};

enum class Switch { automatic, on, off };

/// The part of the matrix that is read.
enum class Triangle { full, lower, upper };

enum class Ordering {
  automatic,  ///< The one with the least predicted time on the device.
  nd,         ///< Nested dissection.
  amd,        ///< Approximate minimum degree.
  band,       ///< The index range halved again and again, for banded matrices.
  natural,
  given,  ///< `Options::permutation`.
};

/// How many factorizations an analysis will serve. It weighs the time of the analysis, and of
/// starting a GPU, against theirs.
enum class Reuse { many, once };

enum class Check {
  now,       ///< A call waits for its work and throws if it failed.
  deferred,  ///< Calls on device memory only enqueue work; `Factor::check` throws for them.
};

struct Options {
  Kind kind = Kind::automatic;
  Triangle triangle = Triangle::full;
  Device device = {};
  Ordering ordering = Ordering::automatic;
  /// The caller's ordering: the row to eliminate first, second and so on, counted from the
  /// matrix's base. Setting it makes `Ordering::automatic` mean `Ordering::given`.
  std::vector<std::int64_t> permutation = {};
  Check check = Check::now;
  /// A solve fails above this backward error. If it is not set, a Cholesky solve is measured only
  /// on request and then fails above √ε, and the other kinds fail above 1000 roundings.
  std::optional<double> tolerance = {};
  Precision precision = Precision::input;
  /// No entry of L is above its reciprocal: 0 keeps the diagonal and 1 is partial pivoting. The
  /// symmetric kinds take at most 0.5.
  double pivot_threshold = 0.01;
  /// Scale rows and columns by powers of two before pivoting.
  Switch equilibrate = Switch::automatic;
  /// Move large entries to the diagonal, or pair them beside it. The analysis needs values for it.
  Switch matching = Switch::automatic;
  /// Iterative refinement; `automatic` refines all but a Cholesky factor in the input's precision.
  Switch refine = Switch::automatic;
  int max_refinement_steps = 10;
  /// If positive, the pivots are the diagonal in the order of the analysis, and those of the
  /// equilibrated matrix that are smaller than this are raised to it.
  double static_pivot = 0;
  /// Empty, or for each row the sign that its static pivot must have: 1, -1, or 0 for either.
  std::vector<std::int8_t> pivot_signs = {};
  /// A pivot of the equilibrated matrix that is this small counts as zero. If it is not set, only
  /// an exact zero does, unless `allow_singular` is on.
  std::optional<double> zero_pivot_tolerance = {};
  /// Factor a singular matrix too, for its rank, its null space and consistent systems.
  bool allow_singular = false;
  /// The most host threads; 0 is all that the process may use. Results do not depend on it.
  int threads = 0;
  /// The most bytes that a factor may hold on its device; 0 is no limit. A larger factor on a GPU
  /// spills to host memory, down to `Report::least_bytes`.
  std::int64_t memory_limit = 0;
  /// Where device memory comes from; null is a stream-ordered pool of Sunder's own.
  std::shared_ptr<Allocator> allocator = {};
  Reuse reuse = Reuse::many;
  /// The columns that will be solved for with each factor; 0 is not known. It only guides the
  /// choice of device, ordering and fronts.
  std::int64_t right_hand_sides = 0;
  /// If set, its ranks share the factor, and make every call together, with the same options. Each
  /// gives its own consecutive rows of the matrix, with all n columns, and likewise of a right-hand
  /// side; a rank may have none.
  std::shared_ptr<Communicator> communicator = {};
};

}  // namespace sunder
