/// The suite's systems that need pivoting, with b = Ax for a random x. All but the smallest are
/// left to a GPU.
#include "suite.hpp"

#include <gtest/gtest.h>

#include "check.hpp"
#include "sunder/sunder.hpp"

namespace bench {
namespace {

using sunder::Precision;

template <class Scalar>
void expect_accurate(const Csr<Scalar>& a, const sunder::Options& options) {
  const int n = a.n();
  std::vector<Scalar> b(n), x(n);
  for (int i = 0; i < n; ++i) a.for_row(i, [&](int j, Scalar value) { b[i] += value * noise(j); });
  const sunder::PatternView pattern{
      sunder::Format::csr, n, n, std::ssize(a.values), a.starts.data(), a.indices.data()};
  const auto f = sunder::factor(sunder::SparseView<Scalar>{pattern, a.values.data()}, options);
  f.solve({b.data(), n}, {x.data(), n});
  EXPECT_EQ(f.report().perturbed_pivots.value_or(0), 0);

  const bool single = options.precision == Precision::single;
  EXPECT_LE(solve_error(a, {b.data(), x.data()}), single ? 1e-7 : 1e-14);
  double componentwise = 0;
  for (int i = 0; i < n; ++i) {
    Scalar residual = b[i];
    double size = std::abs(b[i]);
    a.for_row(i, [&](int j, Scalar value) {
      residual -= value * x[j];
      size += std::abs(value * x[j]);
    });
    componentwise = std::max(componentwise, std::abs(residual) / size);
  }
  EXPECT_LE(componentwise, single ? 1e-5 : 1e-13);
}

/// The device's name, and the system's.
class Suite : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(Suite, SolvesToWorkingPrecision) {
  const auto& [device, name] = GetParam();
  if (device == "cuda" && sunder::cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  const std::vector<System> systems = suite();
  const Matrix matrix = std::ranges::find(systems, name, &System::name)->build();
  for (const Precision precision : {Precision::input, Precision::single, Precision::mixed}) {
    if (precision != Precision::input && !name.starts_with("shell")) continue;
    SCOPED_TRACE(static_cast<int>(precision));
    const sunder::Options options{
        .device = device == "cuda" ? sunder::Device::cuda() : sunder::Device::cpu(),
        .precision = precision};
    std::visit([&](const auto& a) { expect_accurate(a, options); }, matrix);
  }
}

std::string case_name(const testing::TestParamInfo<Suite::ParamType>& info) {
  return std::get<0>(info.param) + "_" + std::get<1>(info.param);
}

INSTANTIATE_TEST_SUITE_P(Small, Suite, testing::Values(Suite::ParamType{"cpu", "shell5k"}),
                         case_name);
INSTANTIATE_TEST_SUITE_P(All, Suite,
                         testing::Combine(testing::Values("cuda"),
                                          testing::Values("shell5k", "shell83k", "control50",
                                                          "helmholtz60", "convection2d",
                                                          "convection3d")),
                         case_name);

}  // namespace
}  // namespace bench
