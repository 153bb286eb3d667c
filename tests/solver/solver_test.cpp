#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

std::string name_of(const testing::TestParamInfo<Solver::ParamType>& info) {
  const auto [device, field] = info.param;
  return to_string(device) + (field.complex ? "_complex" : "") +
         (field.single ? "_float" : "_double");
}

}  // namespace

void Solver::SetUp() {
  if (std::get<Device>(GetParam()).type == Device::Type::cuda && cuda_device_count() == 0) {
    GTEST_SKIP() << "no GPU";
  }
}

INSTANTIATE_TEST_SUITE_P(, Solver,
                         testing::Combine(testing::Values(Device::cpu(), Device::cuda()),
                                          testing::Values(field_of<float>, field_of<double>,
                                                          field_of<std::complex<float>>,
                                                          field_of<std::complex<double>>)),
                         name_of);

}  // namespace sunder::test
