/// Bad shapes, pointers and options. The engine refuses them before any back end runs.
#include <cmath>

#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

constexpr int n = 10;

class Arguments : public testing::Test {
 protected:
  Matrix matrix = dominant(path(n), {});
  Sparse<double> stored{matrix};
  Factor<double> f = factor(stored.view());
  std::vector<double> first = std::vector<double>(100, 1);
  std::vector<double> second = first;
  double* b = first.data();
  double* x = second.data();

  void TearDown() override { EXPECT_LE(backward_error(f, matrix), stable({})); }
};

TEST_F(Arguments, ShapesMustMatch) {
  EXPECT_FAILURE(f.solve({b, 9, 1}, {x, 9, 1}), InputError, "has 9 rows, but the matrix has 10");
  EXPECT_FAILURE(f.solve({b, n, 2}, {x, n, 3}), InputError, "the output is 10 by 3");
  EXPECT_FAILURE(f.sample({b, n, 1}, {x, 11, 1}), InputError, "the output is 11 by 1");
  EXPECT_FAILURE(f.solve_L({b, n, -1}, {x, n, -1}), InputError, "-1 columns");
  EXPECT_FAILURE(f.refactor({b, 27}), InputError, "has 27 elements, but needs 28");
  EXPECT_FAILURE(f.diagonal({x, 9}), InputError, "has 9 elements, but needs 10");
  EXPECT_FAILURE(f.logdet({x, 2}), InputError, "has 2 elements, but needs 1");
  EXPECT_FAILURE(f.row_order({}), InputError, "has 0 elements, but needs 10");
}

TEST_F(Arguments, PointersMustBeUsable) {
  EXPECT_FAILURE(f.solve({nullptr, n, 1}, {x, n, 1}), InputError, "the input is a null pointer");
  EXPECT_FAILURE(f.solve_U({b, n, 1}, {nullptr, n, 1}), InputError, "the output is a null pointer");
  EXPECT_FAILURE(f.refactor({nullptr, 28}), InputError, "null pointer");
  auto* const odd = reinterpret_cast<double*>(reinterpret_cast<char*>(x) + 1);
  EXPECT_FAILURE(f.solve({b, n, 1}, {odd, n, 1}), InputError, "not aligned");
}

TEST_F(Arguments, LeadingDimensionsMustHoldTheMatrix) {
  const auto output = [&](Layout layout, std::int64_t leading) {
    return DenseView<double>{x, n, 3, Memory::host, layout, leading};
  };
  const DenseView<const double> input{b, n, 3};
  EXPECT_FAILURE(f.solve(input, output(Layout::column_major, 9)), InputError, "its 10 rows");
  EXPECT_FAILURE(f.solve(input, output(Layout::row_major, 2)), InputError, "its 3 columns");
  EXPECT_FAILURE(f.solve(input, output(Layout::row_major, -3)), InputError, "is -3");
  EXPECT_FAILURE(f.solve(input, output(Layout::row_major, std::int64_t{1} << 60)), InputError,
                 "larger than any memory");
}

TEST_F(Arguments, ArraysAreTheSameOrApart) {
  EXPECT_FAILURE(f.solve({b, n, 2}, {b + 19, n, 2}), InputError, "overlaps");
  EXPECT_FAILURE(f.solve({b + 1, n, 1}, {b, n, 1}), InputError, "overlaps");
  EXPECT_FAILURE(f.solve({b, n, 2}, {b, n, 2, Memory::host, Layout::row_major}), InputError,
                 "overlaps");
  EXPECT_NO_THROW(f.solve({b, n, 2}, {b + 20, n, 2}));
  EXPECT_NO_THROW(f.solve({b, n, 1}, {b, n, 1, Memory::host, Layout::row_major}));
}

TEST_F(Arguments, HostMemoryMayNotPassForDeviceMemory) {
  EXPECT_FAILURE(f.solve({b, n, 1, Memory::device}, {x, n, 1}), Error, "marked as device memory");
  EXPECT_FAILURE(f.refactor({b, 28, Memory::device}), Error, "marked as device memory");
  PatternView pattern = stored.pattern();
  pattern.memory = Memory::device;
  EXPECT_FAILURE(analyze(pattern), Error, "marked as device memory");
}

TEST_F(Arguments, ScalarsMustMakeSense) {
  EXPECT_FAILURE(f.refactor(stored.values, std::nan("")), InputError, "shift is not finite");
  EXPECT_FAILURE(f.solve({b, n, 1}, {x, n, 1}, {.trans = Trans{7}}), InputError, "trans");
}

TEST_F(Arguments, OptionsMustMakeSense) {
  const auto refused = [&](const Options& options, const char* words) {
    return throws<InputError>([&] { analyze(stored.view(), options); }, words);
  };
  EXPECT_TRUE(refused({.kind = Kind{9}}, "kind"));
  EXPECT_TRUE(refused({.triangle = Triangle{-1}}, "triangle"));
  EXPECT_TRUE(refused({.device = Device::cuda(-2)}, "-2"));
  EXPECT_TRUE(refused({.ordering = Ordering::given}, "permutation"));
  EXPECT_TRUE(refused({.ordering = Ordering::amd, .permutation = random_order(n)}, "permutation"));
  EXPECT_TRUE(refused({.permutation = std::vector<std::int64_t>(n, 3)}, "permutation"));
  EXPECT_TRUE(refused({.check = Check::deferred, .tolerance = 1e-10}, "tolerance"));
  EXPECT_TRUE(refused({.tolerance = -1}, "tolerance"));
  EXPECT_TRUE(refused({.tolerance = std::nan("")}, "tolerance"));
  EXPECT_TRUE(refused({.threads = -1}, "threads"));
  EXPECT_TRUE(refused({.memory_limit = -1}, "memory_limit"));
}

TEST_F(Arguments, APatternMustBeSquareAndInRange) {
  PatternView pattern = stored.pattern();
  pattern.columns = n + 1;
  EXPECT_FAILURE(analyze(pattern), InputError, "square");
  EXPECT_FAILURE(analyze(Sparse<double>(3, {{0, 0, 1}, {1, 77, 1}}).view()), InputError, "77");
}

TEST_F(Arguments, OneComplexTriangleNeedsAKind) {
  const Sparse<Complex> lower(matrix, {.triangle = Triangle::lower});
  const Options options{.triangle = Triangle::lower};
  EXPECT_FAILURE(analyze(lower.view(), options), InputError, R"(kind="spd")");
  EXPECT_FAILURE(Factor<Complex>(analyze(lower.pattern(), options), lower.values), InputError,
                 R"(kind="spd")");
}

TEST_F(Arguments, AMissingGpuIsAnErrorAndNeverAFallBack) {
  const int count = cuda_device_count();
  EXPECT_FAILURE(analyze(stored.view(), {.device = Device::cuda(count)}), ResourceError,
                 count == 0 ? "no GPU can be used" : "there is no cuda:");
}

TEST_F(Arguments, ASmallSystemInHostMemoryGoesToTheCpu) { EXPECT_EQ(f.report().device, "cpu"); }

TEST(DeviceNames, ReadBackAsTheyAreWritten) {
  for (const char* name : {"auto", "cpu", "cuda", "cuda:0", "cuda:12"}) {
    EXPECT_EQ(to_string(parse_device(name)), name);
  }
  EXPECT_EQ(parse_device("cuda:3"), Device::cuda(3));
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_FAILURE(parse_device(name), InputError, "unknown device");
  }
}

}  // namespace
}  // namespace sunder::test
