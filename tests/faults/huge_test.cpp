/// Factors and right-hand sides of more than 2³¹ entries on a GPU, every column checked on the
/// host. These tests run alone. On the CPU they are small, which tests the tests.
#include <gtest/gtest.h>
#include <unistd.h>

#include <functional>

#include "faults/card.hpp"
#include "faults/stencil.hpp"
#include "sunder/sunder.hpp"

namespace sunder::test {
namespace {

constexpr std::int64_t gigabyte = 1'000'000'000;

class Huge : public testing::TestWithParam<Device> {
 protected:
  using Call = std::function<void(DenseView<double> in, DenseView<double> out)>;

  void SetUp() override {
    if (is_missing(device)) GTEST_SKIP() << "no GPU";
    const std::int64_t host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (gpu && (free_device_bytes() < 70 * gigabyte || host_bytes < 48 * gigabyte)) {
      GTEST_SKIP() << "it needs 70 GB on the GPU and 48 GB on the host";
    }
  }

  [[nodiscard]] Factor<double> factor_of(const Stencil& a, Kind kind) const {
    return factor(a.view(), {.kind = kind, .device = device, .matching = Switch::off});
  }

  void check_factor(Kind kind) const {
    // With two factors, LU passes the mark sooner, and a larger one would not fit the card.
    const int side = !gpu ? 12 : kind == Kind::general ? 132 : 148;
    const Stencil a(side, side, side, kind);
    const Factor<double> f = factor_of(a, kind);
    EXPECT_GT(f.report().factor_entries, least_entries);
    for (const int columns : {1, 48}) {
      const Block x(a.size(), columns, Layout::column_major);
      // Refinement may polish, but not repair.
      EXPECT_LE(f.solve(x.view, x.view).refinement_steps, 2);
      EXPECT_LE(a.backward_error(x.view), 1e-14) << columns << " columns";
    }
  }

  /// What `call` makes of columns with more than `least_entries`. On a GPU both arrays are
  /// in its memory, and the output has the other layout.
  [[nodiscard]] Block result_of(const Stencil& a, Layout layout, const Call& call) const {
    Block block = right_hand_sides(a, layout);
    if (!gpu) {
      call(block.view, block.view);
      return block;
    }
    const auto input = device_block(block.bytes());
    const auto output = device_block(block.bytes());
    const auto on_device = [&](void* data) -> DenseView<double> {
      return {static_cast<double*>(data), a.size(), block.view.columns, Memory::device,
              block.view.layout};
    };
    copy_bytes(input.get(), block.view.data, block.bytes());
    const DenseView<double> in = on_device(input.get());
    block.view.layout = layout == Layout::row_major ? Layout::column_major : Layout::row_major;
    call(in, on_device(output.get()));
    copy_bytes(block.view.data, output.get(), block.bytes());
    return block;
  }

  [[nodiscard]] Block right_hand_sides(const Stencil& a, Layout layout) const {
    return {a.size(), (least_entries + least_entries / 20) / a.size() + 1, layout};
  }

  void check_solve(const Stencil& a, Kind kind, Layout layout) const {
    const Factor<double> f = factor_of(a, kind);
    const Block x = result_of(a, layout, [&](auto in, auto out) { f.solve(in, out); });
    EXPECT_LE(a.backward_error(x.view), 1e-14);
  }

  /// With a million rows on the GPU.
  [[nodiscard]] Stencil plane(Kind kind) const {
    return {gpu ? 1000 : 20, gpu ? 1001 : 21, 1, kind};
  }

  const Device device = GetParam();
  const bool gpu = is_gpu(device);
  const std::int64_t least_entries = std::int64_t{1} << (gpu ? 31 : 15);
};
INSTANTIATE_TEST_SUITE_P(, Huge, testing::Values(Device::cpu(), Device::cuda()),
                         [](const auto& test) { return to_string(test.param); });

TEST_P(Huge, FactorOfCholesky) { check_factor(Kind::spd); }
TEST_P(Huge, FactorOfLdl) { check_factor(Kind::symmetric); }
TEST_P(Huge, FactorOfLu) { check_factor(Kind::general); }

TEST_P(Huge, ColumnsOfCholesky) { check_solve(plane(Kind::spd), Kind::spd, Layout::column_major); }
TEST_P(Huge, ColumnsOfLu) { check_solve(plane(Kind::general), Kind::general, Layout::row_major); }
TEST_P(Huge, ColumnsOfATinySystem) {
  check_solve({7, 1, 1, Kind::spd}, Kind::spd, Layout::row_major);
}

TEST_P(Huge, ColumnsOfSamples) {
  const Stencil a = plane(Kind::spd);
  const Factor<double> f = factor_of(a, Kind::spd);
  const Block x = result_of(a, Layout::row_major, [&](auto in, auto out) { f.sample(in, out); });
  EXPECT_LE(a.sampling_error(x.view), 1e-11);
}

TEST_P(Huge, ColumnsOnTheHost) {
  const Stencil a = plane(Kind::spd);
  const Block x = right_hand_sides(a, Layout::column_major);
  factor_of(a, Kind::spd).solve(x.view, x.view);
  EXPECT_LE(a.backward_error(x.view), 1e-14);
}

TEST(Stencil, SeesOneWrongNumberInTheLastRowOfTheLastColumn) {
  const Stencil a(5, 4, 3, Kind::spd);
  const Factor<double> f = factor(a.view(), {.device = Device::cpu()});
  for (const Layout layout : {Layout::column_major, Layout::row_major}) {
    for (const double error : {1e-6, double{NAN}}) {
      const Block x(a.size(), 37, layout);
      const Block z(a.size(), 37, layout);
      f.solve(x.view, x.view);
      f.sample(z.view, z.view);
      EXPECT_LE(a.backward_error(x.view), 1e-14);
      EXPECT_LE(a.sampling_error(z.view), 1e-14);
      for (const Block* block : {&x, &z}) block->view.data[a.size() * 37 - 1] += error;
      EXPECT_GT(a.backward_error(x.view), 1e-10);
      EXPECT_GT(a.sampling_error(z.view), 1e-10);
    }
  }
}

}  // namespace
}  // namespace sunder::test
