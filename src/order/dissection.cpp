#include "order/dissection.hpp"

#include <algorithm>

#include "base/meter.hpp"
#include "order/pieces.hpp"
#include "order/separators.hpp"

namespace sunder::dissection {
namespace {

/// Pieces of at most this many vertices are left to minimum degree.
constexpr Index leaf_vertices = 120;
/// Pieces with at least this share of the whole graph decide most of the flops and leave most
/// threads idle, so they get both methods, with more effort.
constexpr double major_share = 0.09;
/// Below those, a method that has won this many times in a row on the way down runs alone.
constexpr int trusted_wins = 2;
/// The two sides of a smaller piece stay on one thread.
constexpr Offset forking_volume = 2048;

/// A place in the tree of separators.
struct Place {
  /// Where the piece's vertices go in the order.
  Index* order;
  std::uint32_t seed;
  /// The wins in a row of the levels over coarsening, or if negative of coarsening over the levels.
  int streak;
};

class Dissector {
 public:
  explicit Dissector(const Graph& graph)
      : graph_(graph), threads_(available_threads()), meter_(graph.size()) {}

  Order order_all() {
    Order order(graph_.size());
    Scratch scratch(stacks_);
    dissect(whole_piece(graph_, scratch), {order.data(), 1, 0});
    meter_.throw_if_stopped();
    return order;
  }

 private:
  /// A side has at most three quarters of the weight, unless it is made of whole components, and
  /// then at most 98%. So the depth is logarithmic.
  void dissect(const Piece& piece, Place place) {
    if (meter_.stopped()) return;
    Scratch scratch(stacks_);
    std::array<Piece, 2> sides;
    bool bisected = false;
    const auto try_to_bisect = [&] { bisected = bisect(piece, place, scratch, sides); };
    if (threads_for(piece.part) > 1) {
      // While it waits for its helpers, this thread must not take on some other, longer piece.
      tbb::this_task_arena::isolate(try_to_bisect);
    } else {
      try_to_bisect();
    }
    if (!bisected) {
      order_leaf(graph_, piece, stacks_, place.order);
      meter_.add(piece.part.size);
      return;
    }
    meter_.add(piece.part.size - sides[left].part.size - sides[right].part.size);

    const auto descend = [&](Side side) {
      Index* order = place.order + (side == left ? 0 : sides[left].part.size);
      dissect(sides[side], {order, scramble(2 * place.seed + side), place.streak});
    };
    if (threads_ > 1 && piece.part.volume() >= forking_volume) {
      tbb::parallel_invoke([&] { descend(left); }, [&] { descend(right); });
    } else {
      descend(left);
      descend(right);
    }
  }

  /// Puts a separator at the end of the piece's place, unless the piece is small or has none.
  bool bisect(const Piece& piece, Place& place, Scratch& scratch, std::array<Piece, 2>& sides) {
    const Part& part = piece.part;
    if (part.size <= leaf_vertices) return false;
    Separator separator(part.size, scratch);
    separate(part, place, separator);
    if (!is_usable(separator)) return false;
    sides = split(piece, separator, threads_for(part), scratch);
    std::ranges::sort(separator.vertices());
    std::ranges::transform(separator.vertices(), place.order + part.size - separator.count,
                           [&](Index vertex) { return piece.names[vertex]; });
    return true;
  }

  [[nodiscard]] double share_of(const Part& part) const {
    return static_cast<double>(part.volume()) / static_cast<double>(graph_.volume());
  }

  [[nodiscard]] int threads_for(const Part& part) const {
    return std::clamp(static_cast<int>(2 * threads_ * share_of(part)), 1, threads_);
  }

  void separate(const Part& part, Place& place, Separator& separator) {
    const bool major = share_of(part) >= major_share;
    if (!major && place.streak >= trusted_wins) separate_by_levels(part, stacks_, separator);
    if (!major && place.streak <= -trusted_wins) {
      separate_by_coarsening(part, {.starts = 2}, place.seed, stacks_, separator);
    }
    if (is_usable(separator)) return;

    const Effort effort = major ? Effort{4, 4, 2, Matching::handshake, threads_for(part)}
                                : Effort{1, 2, 1, Matching::greedy, 1};
    const Winner winner = separate_by_coarsening(part, effort, place.seed, stacks_, separator);
    if (separator.count == 0) return;
    place.streak =
        winner == Winner::levels ? std::max(place.streak, 0) + 1 : std::min(place.streak, 0) - 1;
  }

  const Graph& graph_;
  int threads_;
  Meter meter_;
  Stacks stacks_;
};

}  // namespace
}  // namespace sunder::dissection

namespace sunder {

Order nested_dissection(const Graph& graph) {
  return graph.size() == 0 ? Order() : dissection::Dissector(graph).order_all();
}

}  // namespace sunder
