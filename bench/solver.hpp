/// What the benchmark asks of a solver. A peer's plug-in needs no other header of the benchmark.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sunder/views.hpp"

namespace bench {

using sunder::Layout;
using sunder::Memory;

enum class Kind { spd, symmetric, general };

/// How a solver takes a matrix that is not general: whole or as a triangle, compressed by rows or
/// by columns. A general matrix always comes whole, by rows.
enum class Storage { whole_by_rows, upper_by_rows, lower_by_columns };

/// How a solver is given a batch: as one pattern, or as a pattern for each member.
enum class Batching { uniform, general };

/// A compressed pattern, sorted and counted from 0, in the solver's memory.
struct Problem {
  Kind kind = Kind::spd;
  /// The scalar is `std::complex<double>`, or else `double`.
  bool complex = false;
  std::int64_t n = 0;
  std::int64_t entries = 0;
  const std::int32_t* starts = nullptr;
  const std::int32_t* indices = nullptr;
  /// A right-hand side and room for a solution, for solvers that ask for them in every phase.
  const void* b = nullptr;
  void* x = nullptr;
  /// More than one is a batch of real systems on this pattern, with one right-hand side each. Their
  /// values lie one after another, and so do their vectors.
  std::int64_t members = 1;
  Batching batching = Batching::uniform;
};

/// n rows and `columns` columns, without gaps.
struct Block {
  const void* in = nullptr;
  void* out = nullptr;
  std::int64_t columns = 1;
  Layout layout = Layout::column_major;
};

/// As the solver itself reports them.
struct Sizes {
  std::int64_t factor_entries = 0;
  std::int64_t peak_bytes = 0;
  std::string ordering = {};
  /// Only Sunder gives these, as in its `Report`. The floor is computed from them.
  std::string kind = {};
  std::string precision = {};
  double flops = 0;
  std::int64_t tree_height = 0;
};

/// One analysis and its factor. A call may return before the GPU is done, and throws if it fails.
class Solver {
 public:
  virtual ~Solver() = default;
  virtual void analyze(const void* values) = 0;
  virtual void factor(const void* values) = 0;
  virtual void refactor(const void* values) = 0;
  virtual void solve(const Block& block) = 0;
  /// out = PᵀL⁻ᴴ·in
  virtual void sample(const Block& block) = 0;
  [[nodiscard]] virtual Sizes sizes() = 0;
};

/// The backward error that a result must reach to count, and as many roundings of single precision.
inline constexpr double accuracy = 1e-14;
inline constexpr double single_accuracy = accuracy * 0x1p29;

struct Bounds {
  double of_solves = accuracy;
  /// Of what comes from the factor without refinement, such as a sample.
  double of_factor = accuracy;
};

struct Setting {
  enum class Use {
    defaults,
    alternative,  ///< May be faster than the defaults.
    for_bands,    ///< An alternative that only a banded matrix can afford.
    repair,  ///< Slower but more accurate: tried in turn until they or the defaults are accurate.
  };
  enum class Pruning {
    never,
    if_slow,  ///< What slows its factorization, such as fill, also slows its sweeps of a block.
    blocks,   ///< It differs from the defaults only in how the same factor is computed.
  };

  std::string name;
  Use use = Use::defaults;
  std::function<std::unique_ptr<Solver>(const Problem&)> make;
  Bounds bounds = {};
  Pruning pruning = Pruning::never;
  /// It takes and gives all numbers in single precision.
  bool floats = false;
};

struct Contender {
  std::string name;
  std::string version = {};
  bool peer = true;
  Memory memory = Memory::host;
  Storage storage = Storage::whole_by_rows;
  std::vector<Kind> kinds = {Kind::spd};
  bool samples = true;
  std::vector<Layout> layouts = {Layout::column_major};
  /// Empty if it has no batches.
  std::vector<Batching> batchings = {};
  /// The defaults come first and the repairs last.
  std::vector<Setting> settings = {};
};

}  // namespace bench

/// The one symbol that a plug-in exports. It fills in all but the name.
extern "C" __attribute__((visibility("default"))) void sunder_bench_peer(bench::Contender& peer);
