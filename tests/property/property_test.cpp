/// Random cases against LAPACK. SUNDER_PROPERTY_CASES and SUNDER_PROPERTY_FIRST choose which.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iomanip>
#include <iostream>

#include "property/properties.hpp"

namespace sunder::test::property {
namespace {

std::int64_t setting(const char* name, std::int64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoll(text);
}

void run_case(std::int64_t number, const Device& device, Verdict& verdict) {
  const Case c = make_case(number, device);
  std::vector<Observed> seen;
  try {
    seen = observe(c);
  } catch (const std::exception& error) {
    ADD_FAILURE() << "case " << number << " threw: " << error.what() << "\n  " << c.description;
  }
  std::vector<Truth> truths;
  for (std::size_t k = 0; k < seen.size(); ++k) {
    const Truth& truth = truths.emplace_back(c.steps[k].core);
    judge(c, k, truths, seen[k], verdict);
    for (const auto& [property, detail] : verdict.failures) {
      ADD_FAILURE() << "case " << number << " breaks \"" << property << "\": " << detail << "\n  "
                    << c.description << "\n  step " << k << ": " << c.steps[k].description
                    << " rank=" << truth.rank << " condition=" << truth.condition << ", ran as "
                    << seen[k].report.kind << ' ' << seen[k].report.precision;
    }
    verdict.failures.clear();
  }
}

void print_uses(const Verdict& verdict) {
  std::cout << "   tested  of bound  property\n" << std::setprecision(2);
  for (const auto& [property, use] : verdict.uses) {
    std::cout << std::setw(9) << use.count << std::setw(10) << use.closest << "  " << property
              << '\n';
  }
}

class Properties : public testing::TestWithParam<Device> {};

TEST_P(Properties, HoldOnRandomCases) {
  const bool on_gpu = GetParam().type == Device::Type::cuda;
  if (on_gpu && cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  const std::int64_t first = setting("SUNDER_PROPERTY_FIRST", 0);
  const std::int64_t count = setting("SUNDER_PROPERTY_CASES", on_gpu ? 200 : 1000);
  ASSERT_GT(count, 0);
  Verdict verdict;
  for (std::int64_t k = 0; k < count; ++k) run_case(first + k, GetParam(), verdict);
  print_uses(verdict);
}

TEST(RareCase, OneOfTwoScalingsLeavesDoubtOfTheRank) {
  Verdict verdict;
  for (const int number : {31491, 103227, 107046}) run_case(number, Device::cpu(), verdict);
  EXPECT_GE(verdict.uses["the rank is exact"].count, 3);
}

/// The last try at a shared block column meets a zero pivot, after one that is only noise.
TEST(RareCase, OwnersTestThePivotsBeforeAZeroOne) {
  Verdict verdict;
  run_case(253571, Device::cpu(), verdict);
  EXPECT_GE(verdict.uses["the threshold bounds L"].count, 1);
}

TEST(RareCase, ANewScalingHidesTheSmallPivotOfASingularMatrix) {
  const Case c = make_case(77718, Device::cpu());
  ASSERT_EQ(Truth(c.steps.back().core).rank, c.n - 1);
  EXPECT_FALSE(observe(c).back().report.warnings.empty());
}

INSTANTIATE_TEST_SUITE_P(, Properties, testing::Values(Device::cpu(), Device::cuda()),
                         [](const auto& named) { return to_string(named.param); });

}  // namespace
}  // namespace sunder::test::property
