/// The work that depends on the pattern alone: ordering, the tree of fronts, the plan.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <vector>

#include "sunder/export.hpp"
#include "sunder/options.hpp"
#include "sunder/report.hpp"
#include "sunder/views.hpp"

namespace sunder {

namespace engine {
class Analyzed;
struct Inside;
}  // namespace engine

template <ScalarType Scalar>
class Factor;

/// A front as planned, before any pivot is delayed.
struct FrontSizes {
  /// A later front, or -1 for a root.
  std::int64_t parent;
  std::int64_t pivots;
  std::int64_t border;
};

/// A pattern that owns its arrays, which are as in `PatternView`.
struct StoredPattern {
  Format format = Format::csr;
  std::int64_t n = 0;
  std::vector<std::int64_t> row_indices;
  std::vector<std::int64_t> column_indices;
  int base = 0;
};

/// Whether two patterns have the same format, sizes, index types, memory and arrays, so that the
/// values of one serve an analysis of the other. For arrays on a device it waits for `stream`.
SUNDER_API bool same_pattern(const PatternView& a, const PatternView& b, Stream stream = {});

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
  /// The borders of those fronts, one after another. Each is rising pivot numbers, which count from
  /// 0 through the pivots of the fronts.
  [[nodiscard]] std::vector<std::int32_t> border_rows() const;
  [[nodiscard]] const Options& options() const;
  /// The pattern that was analyzed, entry for entry.
  [[nodiscard]] StoredPattern pattern() const;

  /// Writes a file for `load`. One that is there already is replaced whole or not at all.
  void save(const std::filesystem::path& path) const;
  void save(std::ostream& output) const;

 private:
  explicit Analysis(std::shared_ptr<const engine::Analyzed> analyzed)
      : analyzed_(std::move(analyzed)) {}

  friend struct engine::Inside;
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
