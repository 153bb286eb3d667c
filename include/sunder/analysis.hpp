/// The work that depends on the pattern alone: ordering, the tree of fronts, the plan.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sunder/export.hpp"
#include "sunder/options.hpp"
#include "sunder/report.hpp"
#include "sunder/views.hpp"

namespace sunder {

namespace engine {
class Analyzed;
}

template <ScalarType Scalar>
class Factor;

/// A front as planned, before any pivot is delayed.
struct FrontSizes {
  /// A later front, or -1 for a root.
  std::int64_t parent;
  std::int64_t pivots;
  std::int64_t border;
};

/// Immutable, and cheap to copy: any number of threads and factors may share one.
class SUNDER_API Analysis {
 public:
  /// Plans for real double precision; a factor of another scalar type adds its own plan.
  /// Indices in device memory are read in the order of `stream`.
  explicit Analysis(const PatternView& pattern, const Options& options = {}, Stream stream = {});
  template <ScalarType Scalar>
  explicit Analysis(const SparseView<Scalar>& matrix, const Options& options = {},
                    Stream stream = {});

  [[nodiscard]] const Report& report() const;
  /// The tree of fronts, in postorder.
  [[nodiscard]] std::vector<FrontSizes> fronts() const;

 private:
  template <ScalarType Scalar>
  friend class Factor;

  std::shared_ptr<const engine::Analyzed> analyzed_;
};

inline Analysis analyze(const PatternView& pattern, const Options& options = {},
                        Stream stream = {}) {
  return Analysis(pattern, options, stream);
}

template <ScalarType Scalar>
Analysis analyze(const SparseView<Scalar>& matrix, const Options& options = {},
                 Stream stream = {}) {
  return Analysis(matrix, options, stream);
}

}  // namespace sunder
