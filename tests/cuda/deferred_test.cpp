/// `Check::deferred`: calls that only enqueue, the caller's own graph, and failures held back.
#include <cmath>

#include "cuda/gpu_test.hpp"

namespace sunder::test {
namespace {

class Deferred : public Gpu {
 protected:
  /// One step of a sampler, with all its arrays on the device.
  struct Sampler {
    Sampler(const Matrix& matrix, int columns, Stream on)
        : stream(on),
          sparse(matrix),
          values(sparse.values),
          noise(random_dense(matrix.n, columns, {})),
          z(Array<double>(noise)),
          x(Array<double>(matrix.n, columns)),
          f(analyze(sparse.view(), {.device = Device::cuda(), .check = Check::deferred}),
            values.view(), 0, on) {}

    void set(const Matrix& matrix) { values.assign(Sparse<double>(matrix).values.data()); }
    void step() {
      f.refactor(values.view(), 0, stream);
      f.logdet(logdet.view(), stream);
      f.sample(z.view(), x.view(), stream);
    }
    void expect_results_of(const Matrix& matrix) {
      const auto direct = factor(Sparse<double>(matrix).view(), {.device = Device::cuda()});
      Array<double> expected(noise);
      direct.sample(expected.view(), expected.view());
      EXPECT_EQ(logdet.fetch(stream)[0], direct.logdet());
      EXPECT_TRUE(x.fetch(stream).has_bits_of(expected));
    }

    Stream stream;
    Sparse<double> sparse;
    DeviceArray<double> values;
    DeviceArray<double> logdet{std::vector<double>(1)};
    Dense noise;
    DeviceMatrix<double> z;
    DeviceMatrix<double> x;
    Factor<double> f;
  };

  void expect_capturable(const Graph& graph, int columns) {
    Sampler sampler(dominant(graph, {}), columns, stream);
    const Captured step(stream, [&] { sampler.step(); });
    for (const unsigned seed : {2, 3}) {
      const Matrix next = dominant(graph, {}, seed);
      sampler.set(next);
      step.launch();
      sampler.f.check(stream);
      sampler.expect_results_of(next);
      EXPECT_EQ(sampler.f.report().logdet, sampler.logdet.fetch(stream)[0]);
    }
  }
};

TEST_F(Deferred, AWholeStepCanBeCaptured) {
  expect_capturable(band(5, 2), 1000);
  expect_capturable(band(3000, 40), 1);
  expect_capturable(band(3000, 40), 130);
}

TEST_F(Deferred, AFailureIsHeldUntilCheckAndSpoilsTheResults) {
  const Matrix good = dominant(band(500, 9), {});
  Matrix bad = good;
  bad.at(321, 321) = -1;
  Sampler sampler(good, 10, stream);
  sampler.set(bad);
  sampler.step();
  EXPECT_TRUE(std::isnan(sampler.logdet.fetch(stream)[0]));
  for (const double value : sampler.x.fetch(stream).elements) ASSERT_TRUE(std::isnan(value));

  sampler.set(good);
  sampler.step();
  EXPECT_FAILURE(sampler.f.check(stream), NotPositiveDefiniteError, "row 321");
  sampler.expect_results_of(good);
  EXPECT_NO_THROW(sampler.f.check(stream));
}

TEST_F(Deferred, TheFirstFailureIsTheOneReported) {
  const Matrix good = dominant(band(500, 9), {});
  Sampler sampler(good, 2, stream);
  Dense noise = sampler.noise;
  noise(44, 1) = INFINITY;
  DeviceMatrix<double> z{Array<double>(noise)};
  sampler.f.sample(z.view(), sampler.x.view(), stream);
  sampler.f.refactor(sampler.values.view(), -1e6, stream);
  EXPECT_FAILURE(sampler.f.check(stream), InputError, "row 44, column 1");
  EXPECT_FAILURE(sampler.f.sample(sampler.z.view(), sampler.x.view(), stream), NumericalError,
                 "refactor");
}

}  // namespace
}  // namespace sunder::test
