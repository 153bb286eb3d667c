#include "cpu/algebra.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "cpu/buffer.hpp"
#include "cpu/entry_steps.hpp"
#include "cpu/row_steps.hpp"
#include "cpu/workers.hpp"
#include "cpu/workspace.hpp"
#include "plan/algebra.hpp"
#include "sparse/parallel.hpp"

namespace sunder::cpu {
namespace {

/// A loop with fewer calls than the first wakes no thread. Those that are awake share the second.
constexpr Offset threaded_calls = 50'000;
constexpr Offset shared_calls = 8000;
constexpr Offset calls_of_a_task = 2000;
constexpr Offset most_tasks_per_thread = 32;

/// The same step in pieces whose rows stay in the cache. In a batch they must not span two members.
template <class Step>
Step in_long_pieces(Step step) {
  if (step.progress.members.count == 1) step.pieces.length = long_piece_rows;
  return step;
}

class HostAlgebra final : public Algebra {
 public:
  explicit HostAlgebra(int threads) : workers_(threads) {}

  DeviceBlock lasting(Offset bytes, const char* /*purpose*/, Stream /*stream*/) const override {
    const auto buffer = std::make_shared<Buffer<std::byte>>(bytes);
    return {buffer, buffer->data()};
  }
  DeviceBlock workspace(Offset bytes, Stream /*stream*/) const override {
    const auto block = std::make_shared<Workspace>(bytes);
    return {block, block->data<void>()};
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
    std::visit([&](const auto& body) { start(body, {complex, rows, columns}); }, step);
  }

 private:
  struct Loop {
    bool complex;
    Offset rows;
    Offset columns;
    /// How many plain calls the calls for one column are worth.
    Offset weight = rows;
  };

  template <class Body>
  void start(const Body& body, Loop loop) const {
    share(body, loop);
  }
  void start(const FindLargest& step, Loop loop) const {
    if (step.kind == ScalingRound::uniform) return share(step, loop);
    loop.rows = step.pattern.size;
    if (step.round > 1) loop.weight = std::max(loop.rows, loop.weight / 4);  // Most are settled.
    share(FindLargestOfLines{step}, loop);
  }
  void start(const Rescale& step, Loop loop) const {
    loop.weight /= 4;
    share(step, loop);
  }
  void start(const MeasureProbe& step, Loop loop) const {
    loop.weight = step.pieces.size / 2;
    share(step, loop);
  }
  void start(const SumExponents& step, Loop loop) const {
    loop.weight = step.scaling.size / 4;
    share(step, loop);
  }
  void start(const DotPieces& step, Loop loop) const {
    loop.weight = step.size;
    share(step, loop);
  }
  void start(const SumRowParts& step, Loop loop) const {
    loop.weight *= row_part_length;
    share(step, loop);
  }
  void start(const Multiply& step, Loop loop) const {
    loop.weight += step.product.pattern.entries;
    share(step, loop);
  }
  void start(const AddCorrection& step, Loop loop) const {
    const AddCorrection body = in_long_pieces(step);
    share(body, {loop.complex, body.pieces.count(), loop.columns, body.pieces.size});
  }
  void start(const FindResidual& step, Loop loop) const {
    const FindResidual body = in_long_pieces(step);
    share(body, {loop.complex, body.pieces.count(), loop.columns,
                 body.pieces.size + body.product.pattern.entries});
  }

  template <class Body>
  void share(const Body& body, Loop loop) const {
    if constexpr (requires { body.idle(); }) {
      if (body.idle()) return;
    }
    const auto run_task = [&](Offset begin, Offset end) {
      const StepRange range{begin, end, loop.columns};
      if constexpr (requires { run_across<double>(body, range, set_); }) {
        if (loop.complex ? run_across<WideComplex>(body, range, set_)
                         : run_across<double>(body, range, set_))
          return;
      }
      run_range(body, loop.complex, range);
    };
    in_tasks(std::cref(run_task), loop.rows, loop.weight * loop.columns);
  }

  void in_tasks(const std::function<void(Offset, Offset)>& run_task, Offset rows,
                Offset calls) const {
    const bool pays = workers_.count() > 1 && calls >= shared_calls &&
                      (calls >= threaded_calls || Arena::is_awake());
    if (!pays) return run_task(0, rows);
    const Offset length =
        ceil_div(rows, std::min(calls / calls_of_a_task, most_tasks_per_thread * workers_.count()));
    workers_.run(true, [&] {
      for_each(true, ceil_div(rows, length),
               [&](Offset task) { run_task(task * length, std::min(rows, (task + 1) * length)); });
    });
  }

  Workers workers_;
  Workspaces workspaces_;
  InstructionSet set_ = widest_instruction_set();
};

}  // namespace

std::shared_ptr<const Algebra> make_algebra(int threads) {
  return std::make_shared<HostAlgebra>(threads);
}

}  // namespace sunder::cpu
