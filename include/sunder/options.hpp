/// The options of an analysis, and so of every factor made from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sunder/device.hpp"

namespace sunder {

enum class Kind {
  automatic,
  spd,  ///< Symmetric or Hermitian positive definite: A = PᵀLLᴴP.
};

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
  /// If set, every solve measures its backward error and fails above this value.
  std::optional<double> tolerance = {};
  /// The most host threads; 0 is all that the process may use. Results do not depend on it.
  int threads = 0;
  /// The most bytes that a factor may hold on its device; 0 is no limit.
  std::int64_t memory_limit = 0;
  /// Where device memory comes from; null is a stream-ordered pool of Sunder's own.
  std::shared_ptr<Allocator> allocator = {};
  Reuse reuse = Reuse::many;
  /// The columns that will be solved for with each factor; 0 is not known. It only guides the
  /// choice of device, ordering and fronts.
  std::int64_t right_hand_sides = 0;
};

}  // namespace sunder
