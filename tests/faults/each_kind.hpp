/// A fixture for each device and factorization, and the matrices that call for that factorization.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <tuple>

#include "faults/card.hpp"
#include "sunder/sunder.hpp"
#include "support/arrays.hpp"
#include "support/failure.hpp"
#include "support/square.hpp"

/// Defines `Suite.Name/cpu_cholesky` to `Suite.Name/cuda_lu`, for the kinds given.
#define FOR_KINDS(Suite, ...)                                                               \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                         \
                           testing::Combine(testing::Values(Device::cpu(), Device::cuda()), \
                                            testing::Values(__VA_ARGS__)),                  \
                           EachKind::name_of)
#define FOR_EACH_KIND(Suite) FOR_KINDS(Suite, Kind::spd, Kind::symmetric, Kind::general)

namespace sunder::test {

class EachKind : public testing::TestWithParam<std::tuple<Device, Kind>> {
 public:
  static std::string name_of(const testing::TestParamInfo<ParamType>& info);

 protected:
  void SetUp() override;

  /// Of this kind and no simpler one, with a weak diagonal unless it is definite. The pattern
  /// depends on the graph alone.
  [[nodiscard]] std::vector<Entry> entries_on(const Graph& graph, Field field = {},
                                              unsigned seed = 1) const;
  /// Sets the options under which solves with the matrix that it returns stall, and go on to a
  /// private factor: a stricter one, or for Cholesky one in double precision.
  Dense stalling();

  const Device device = std::get<Device>(GetParam());
  const Kind kind = std::get<Kind>(GetParam());
  /// What `options.allocator` gives.
  Ledger card;
  Options options = {.kind = kind, .device = device};
};

}  // namespace sunder::test
