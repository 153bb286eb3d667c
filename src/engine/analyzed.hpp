/// What an `Analysis` shares: the structure, the device, and a plan for each size of scalar.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "cpu/backend.hpp"
#include "engine/gpu.hpp"
#include "sunder/options.hpp"
#include "sunder/report.hpp"

namespace sunder::engine {

struct ScalarKind {
  int bytes = 0;
  bool complex = false;

  template <class Scalar>
  static constexpr ScalarKind of() {
    return {sizeof(Scalar), sizeof(Scalar) != sizeof(RealOf<Scalar>)};
  }
  [[nodiscard]] const char* precision() const {
    return bytes == (complex ? 8 : 4) ? "single" : "double";
  }
};

/// One of the two plans is set, or neither when n is 0.
struct DevicePlan {
  std::shared_ptr<const cpu::Plan> cpu;
  std::shared_ptr<const cuda::Plan> cuda;
  Offset peak_bytes = 0;
};

class Analyzed {
 public:
  Analyzed(const PatternView& pattern, const Options& options, ScalarKind scalar, Stream stream);

  /// Made at the first request. Any number of threads may ask at once.
  [[nodiscard]] DevicePlan plan(int scalar_bytes) const;

  [[nodiscard]] const Structure& structure() const { return *structure_; }
  [[nodiscard]] Index size() const { return structure_->tree.size(); }
  /// Entries that the caller's pattern stores, and so the length of an array of values.
  [[nodiscard]] Offset stored_entries() const { return stored_entries_; }
  [[nodiscard]] int base() const { return base_; }
  /// Never `automatic`, and a GPU has its number.
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool on_gpu() const { return device_.type == Device::Type::cuda; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Report& report() const { return report_; }

 private:
  Options options_;
  Offset stored_entries_;
  int base_;
  Device device_;
  std::shared_ptr<const Structure> structure_;
  Report report_;
  mutable std::mutex plans_mutex_;
  /// For scalars of 4, 8 and 16 bytes.
  mutable std::array<DevicePlan, 3> plans_;
};

}  // namespace sunder::engine
