#include "cpu/algebra.hpp"

#include <cstring>

#include "cpu/buffer.hpp"
#include "cpu/workers.hpp"
#include "plan/algebra.hpp"
#include "sparse/parallel.hpp"

namespace sunder::cpu {
namespace {

/// A loop with fewer calls than this starts no thread.
constexpr Offset threaded_calls = 50'000;
constexpr Offset calls_of_a_task = 4096;

template <class W, class Body>
void run_rows(const Body& shared, Offset begin, Offset end, Offset columns) {
  const Body body = shared;  // No store can change a local copy, so it stays in registers.
  for (Offset row = begin; row < end; ++row) {
    for (Offset column = 0; column < columns; ++column) body.template run<W>(row, column);
  }
}

class HostAlgebra final : public Algebra {
 public:
  explicit HostAlgebra(int threads) : workers_(threads) {}

  DeviceBlock lasting(Offset bytes, const char* /*purpose*/, Stream stream) const override {
    return workspace(bytes, stream);
  }
  DeviceBlock workspace(Offset bytes, Stream /*stream*/) const override {
    const auto buffer = std::make_shared<Buffer<std::byte>>(bytes);
    return {buffer, buffer->data()};
  }

  void clear(void* block, Offset bytes, Stream /*stream*/) const override {
    if (bytes > 0) std::memset(block, 0, bytes);
  }
  void copy(void* to, const void* from, Offset bytes, Stream /*stream*/) const override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void send(void* to, const void* host, Offset bytes, Stream /*stream*/) const override {
    copy_bytes(to, host, bytes);
  }
  void fetch(void* host, const void* from, Offset bytes, Stream stream) const override {
    copy(host, from, bytes, stream);
  }
  void wait(Stream /*stream*/) const override {}

  void run(const Step& step, bool complex, Offset rows, Offset columns,
           Stream /*stream*/) const override {
    const auto run_range = [&](Offset begin, Offset end) {
      std::visit(
          [&]<class Body>(const Body& body) {
            if constexpr (requires { body.idle(); }) {
              if (body.idle()) return;
            }
            (complex ? run_rows<WideComplex, Body> : run_rows<double, Body>)(body, begin, end,
                                                                             columns);
          },
          step);
    };
    if (workers_.count() == 1 || rows * columns < threaded_calls) {
      run_range(0, rows);
      return;
    }
    const Offset length = ceil_div(calls_of_a_task, columns);
    workers_.run(true, [&] {
      for_each(true, ceil_div(rows, length),
               [&](Offset task) { run_range(task * length, std::min(rows, (task + 1) * length)); });
    });
  }

 private:
  Workers workers_;
};

}  // namespace

std::shared_ptr<const Algebra> make_algebra(int threads) {
  return std::make_shared<HostAlgebra>(threads);
}

}  // namespace sunder::cpu
