/// Threads that share an analysis or a factor get the bits that each would get alone. On a GPU each
/// has its own stream.
#include <future>
#include <latch>

#include "faults/each_kind.hpp"

namespace sunder::test {
namespace {

using Results = std::vector<Complex>;
using Job = std::function<Results(int thread, Stream)>;

constexpr int threads = 4;

class Threads : public EachKind {
 protected:
  /// Sunder's own pool hands blocks from stream to stream, so it is under test too.
  void SetUp() override {
    EachKind::SetUp();
    options.allocator = nullptr;
  }

  /// `prepare` makes what the jobs share. The threads get a new one, whose lazy parts they race
  /// for.
  void expect_same_as_alone(const std::function<Job()>& prepare) const {
    const Job shared = prepare();
    std::latch start(threads);
    std::vector<std::future<Results>> runs(threads);
    for (int thread = 0; thread < threads; ++thread) {
      runs[thread] = std::async(std::launch::async, [&, thread, stream = own_stream(device)] {
        start.arrive_and_wait();
        return shared(thread, stream.get());
      });
    }
    for (const auto& run : runs) run.wait();
    Results last;
    for (int thread = 0; thread < threads; ++thread) {
      const Results alone = prepare()(thread, {});
      EXPECT_TRUE(runs[thread].get() == alone) << "thread " << thread;
      EXPECT_FALSE(std::exchange(last, alone) == alone) << "the jobs should differ";
    }
  }

  template <class Scalar>
  void share_a_factor() const;
  template <class Scalar>
  void share_an_analysis();

  /// Large enough for the library's own threads, with small and tiled fronts.
  const Graph graph = disjoint({grid(10, 9, 9), front_tree({{1, 270}, {1, 70, 200}})});
};
FOR_EACH_KIND(Threads);

template <class Scalar>
void append(Results& results, const Array<Scalar>& array) {
  results.insert(results.end(), array.elements.begin(), array.elements.end());
}

template <class Scalar>
Results solutions(const Factor<Scalar>& f, std::initializer_list<int> widths, int thread,
                  Stream stream) {
  Results results = {f.slogdet(stream).logdet};
  for (const int columns : widths) {
    Array<Scalar> x(
        random_dense(static_cast<int>(f.report().n), columns, field_of<Scalar>, thread));
    f.solve(x.view(), x.view(), {.trans = static_cast<Trans>(thread % 3), .stream = stream});
    append(results, x);
    if (f.report().kind != "spd") continue;
    f.sample(x.view(), x.view(), stream);
    append(results, x);
  }
  return results;
}

template <class Scalar>
void Threads::share_a_factor() const {
  const Sparse<Scalar> a(graph.n, entries_on(graph, field_of<Scalar>));
  expect_same_as_alone([&]() -> Job {
    return [&, f = std::make_shared<Factor<Scalar>>(factor(a.view(), options))](int thread,
                                                                                Stream stream) {
      Array<Scalar> inverse(Dense(graph.n, 1));
      if (thread < 2 && !field_of<Scalar>.complex) f->inverse_diagonal(inverse.elements, stream);
      Results results = solutions(*f, {1, 5 + 8 * thread}, thread, stream);
      append(results, inverse);
      return results;
    };
  });
}

TEST_P(Threads, SolveOnOneFactor) {
  share_a_factor<double>();
  share_a_factor<std::complex<float>>();
}

/// The analysis has no values and is for `double`, so the factors ask for new plans at once.
template <class Scalar>
void Threads::share_an_analysis() {
  std::vector<Sparse<Scalar>> matrices;
  matrices.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    matrices.emplace_back(graph.n, entries_on(graph, field_of<Scalar>, thread));
  }
  options.kind = Kind::automatic;
  expect_same_as_alone([&]() -> Job {
    return [&, analysis = analyze(matrices[0].pattern(), options)](int thread, Stream stream) {
      Factor<Scalar> f(analysis, matrices[thread].values, 1, stream);
      f.refactor(matrices[thread].values, 0, stream);
      return solutions(f, {1}, thread, stream);
    };
  });
}

TEST_P(Threads, FactorOnOneAnalysis) {
  share_an_analysis<double>();
  share_an_analysis<std::complex<float>>();
}

TEST_P(Threads, SolveOnOneFactorThatStalls) {
  const Dense dense = stalling();
  const Sparse<double> a(dense.rows, nonzeros(dense));
  for (int round = 0; round < 10; ++round) {
    expect_same_as_alone([&]() -> Job {
      return [f = std::make_shared<Factor<double>>(factor(a.view(), options))](int thread,
                                                                               Stream stream) {
        return solutions(*f, {1, 3}, thread, stream);
      };
    });
  }
}

/// The private factor is the only lasting memory that a solve takes.
TEST_P(Threads, HaveAProblemThatStalls) {
  const Dense dense = stalling();
  const Factor<double> f = factor(Sparse<double>(dense.rows, nonzeros(dense)).view(), options);
  Array<double> x(random_dense(dense.rows, 1, {}));
  const std::int64_t before = heap.live_blocks;
  f.solve(x.view(), x.view());
  EXPECT_GT(heap.live_blocks, before + 3);
}

}  // namespace
}  // namespace sunder::test
