#include "order/refine.hpp"

#include <algorithm>
#include <bit>

namespace sunder::dissection {
namespace {

/// Gains are rounded to this many bits of a vertex's usual weight.
constexpr int gain_bits = 4;
constexpr int most_passes = 10;
/// Moving a separator a whole layer takes as many moves as it has vertices, so a pass may go on for
/// a few times that without a gain, within these bounds.
constexpr Index patience_per_vertex = 3;
constexpr Index least_patience = 10;
constexpr Index most_patience = 300;
constexpr double steepest_climb = 1.5;

}  // namespace

void Refiner::GainQueue::reset(Index usual_weight) {
  heads_.fill(none);
  entries_.clear();
  top_ = 0;
  shift_ = std::max(
      0, static_cast<int>(std::bit_width(static_cast<unsigned>(usual_weight))) - gain_bits);
}

inline void Refiner::GainQueue::push(Index vertex, Index gain) {
  constexpr int zero = buckets * 3 / 4;
  const int bucket = std::clamp(gain >> shift_, -zero, buckets - 1 - zero) + zero;
  entries_.push_back({vertex, heads_[bucket]});
  heads_[bucket] = static_cast<Index>(entries_.size()) - 1;
  top_ = std::max(top_, bucket);
}

inline Index Refiner::GainQueue::pop() {
  while (heads_[top_] == none) {
    if (top_ == 0) return none;
    --top_;
  }
  const Entry entry = entries_[heads_[top_]];
  heads_[top_] = entry.next;
  return entry.vertex;
}

Refiner::Refiner(Index vertices, Scratch& scratch)
    : gain_(scratch.take<Index>(vertices)), moved_(scratch.take<Index>(vertices)) {}

inline void Refiner::draw_in(const Part& part, Separator& separator, Side from, Index vertex) {
  const Index weight = part.weight[vertex];
  Side* const side = separator.side;
  side[vertex] = between;
  separator.members[separator.count++] = vertex;
  separator.weight[from] -= weight;
  separator.weight[between] += weight;
  Index gain = weight;
  for (const Index other : part.neighbours(vertex)) {
    gain -= part.weight[other] & -static_cast<Index>(side[other] == from);
    if (side[other] == between) queue_.push(other, gain_[other] += weight);
  }
  queue_.push(vertex, gain_[vertex] = gain);
}

bool Refiner::pass(const Part& part, Separator& separator, Side to, Index patience, double climb) {
  const Side from = to == left ? right : left;
  Side* const side = separator.side;
  queue_.reset(part.total_weight / part.size);
  for (const Index vertex : separator.vertices()) {
    Index gain = part.weight[vertex];
    for (const Index other : part.neighbours(vertex)) {
      gain -= part.weight[other] & -static_cast<Index>(side[other] == from);
    }
    queue_.push(vertex, gain_[vertex] = gain);
  }

  Separator best = separator;
  double best_cost = separator_cost(separator.weight);
  Index moves = 0;
  Index best_moves = 0;
  for (Index vertex = queue_.pop(); vertex != none; vertex = queue_.pop()) {
    if (side[vertex] != between) continue;
    side[vertex] = to;
    moved_[moves++] = vertex;
    separator.weight[between] -= part.weight[vertex];
    separator.weight[to] += part.weight[vertex];
    for (const Index other : part.neighbours(vertex)) {
      if (side[other] == from) draw_in(part, separator, from, other);
    }
    const double cost = separator_cost(separator.weight);
    if (cost < best_cost) {
      best = separator;
      best_cost = cost;
      best_moves = moves;
    } else if (moves - best_moves > patience || cost >= lopsided ||
               (cost > climb * best_cost && moves - best_moves > least_patience)) {
      break;
    }
  }

  for (Index k = best_moves; k < moves; ++k) side[moved_[k]] = between;
  for (const Index vertex : separator.vertices().subspan(best.count)) side[vertex] = from;
  separator = best;
  const Index* end = std::remove_if(separator.members, separator.members + separator.count,
                                    [&](Index v) { return side[v] != between; });
  separator.count = static_cast<Index>(end - separator.members);
  return best_moves > 0;
}

void Refiner::refine(const Part& part, Separator& separator) {
  Side to = separator.weight[left] < separator.weight[right] ? left : right;
  for (int passes = 0; passes < most_passes; ++passes) {
    const Index patience =
        std::clamp(patience_per_vertex * std::min(separator.count, most_patience), least_patience,
                   most_patience);
    if (!pass(part, separator, to, patience, steepest_climb) && passes > 0) break;
    to = to == left ? right : left;
  }
}

void Refiner::grow(const Part& part, Index seed, Separator& separator) {
  std::fill_n(separator.side, part.size, right);
  separator.side[seed] = between;
  separator.members[0] = seed;
  separator.count = 1;
  separator.weight = {0, part.total_weight - part.weight[seed], part.weight[seed]};
  pass(part, separator, left, part.size, lopsided);
}

}  // namespace sunder::dissection
