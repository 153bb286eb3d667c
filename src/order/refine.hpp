/// Improves a vertex separator by moving it, after Fiduccia and Mattheyses.
#pragma once

#include <array>

#include "order/part.hpp"

namespace sunder::dissection {

/// A pass moves vertices of the separator to one side only, which draws their neighbours on the
/// other side into it, and keeps the best state that it met. Its time is that of the band of
/// vertices that it passes over, whatever the size of the graph.
class Refiner {
 public:
  /// For graphs of at most `vertices` vertices.
  Refiner(Index vertices, Scratch& scratch);

  /// Passes to each side in turn, while they gain.
  void refine(const Part& part, Separator& separator);

  /// Makes a separator by growing the left side from one vertex.
  void grow(const Part& part, Index seed, Separator& separator);

 private:
  /// Vertices by their rounded gain, the newest first. In a pass gains only rise, so a vertex is
  /// simply added again, and its older entries come out after it has moved.
  class GainQueue {
   public:
    void reset(Index usual_weight);
    void push(Index vertex, Index gain);
    /// `none` if it is empty.
    Index pop();

   private:
    static constexpr int buckets = 128;
    struct Entry {
      Index vertex;
      Index next;
    };

    std::array<Index, buckets> heads_;
    Buffer<Entry> entries_;
    int top_;
    int shift_;
  };

  /// Gives up after `patience` moves without a better state, or when the cost has risen by the
  /// factor `climb`. Returns whether it found a better state.
  bool pass(const Part& part, Separator& separator, Side to, Index patience, double climb);
  void draw_in(const Part& part, Separator& separator, Side from, Index vertex);

  /// For a vertex of the separator: its weight, less that of the neighbours that it would draw in.
  Index* gain_;
  Index* moved_;
  GainQueue queue_;
};

}  // namespace sunder::dissection
