/// The predicted time of a front on a device. It decides which fronts merge, which ordering is
/// taken and which device. The constants are fixed, so a result never depends on the machine.
#pragma once

#include <algorithm>

#include "base/index.hpp"

namespace sunder {

struct Hardware {
  /// Tasks that run at once.
  double workers;
  /// Of all workers together.
  double flops_per_second;
  double bytes_per_second;
  /// What a worker spends on a task besides its flops and bytes.
  double task_seconds;
  /// A front is cut into square tiles of this many rows, a task each, unless it has at most `tile`
  /// pivots and `whole_border` border rows, which makes it one task.
  Index tile;
  Index whole_border;
  /// A front of at most `small_rows` rows costs this share of a task.
  Index small_rows;
  double small_share;
  /// Fronts of less than a tile of pivots are best just under a multiple of this.
  Index pivot_step;
  /// On the critical path: for each front, and for each of its pivots.
  double front_latency;
  double pivot_latency;
  /// The right-hand sides that one task of a solve takes.
  Index strip;
  /// Paid once, before the first task.
  double start_seconds;
};

/// Eight cores.
inline constexpr Hardware cpu_hardware = {.workers = 8,
                                          .flops_per_second = 240e9,
                                          .bytes_per_second = 100e9,
                                          .task_seconds = 0.3e-6,
                                          .tile = 128,
                                          .whole_border = 256,
                                          .small_rows = 32,
                                          .small_share = 0.5,
                                          .pivot_step = 8,
                                          .front_latency = 0.3e-6,
                                          .pivot_latency = 0.02e-6,
                                          .strip = 64,
                                          .start_seconds = 0};

/// An H100.
inline constexpr Hardware gpu_hardware = {.workers = 400,
                                          .flops_per_second = 30e12,
                                          .bytes_per_second = 2.5e12,
                                          .task_seconds = 6e-6,
                                          .tile = 64,
                                          .whole_border = 128,
                                          .small_rows = 32,
                                          .small_share = 0.5,
                                          .pivot_step = 16,
                                          .front_latency = 8e-6,
                                          .pivot_latency = 13e-6 / 64,
                                          .strip = 64,
                                          .start_seconds = 0.3};

struct FrontSize {
  Index pivots = 0;
  Index border = 0;

  [[nodiscard]] double entries() const { return pivots * ((pivots + 1.0) / 2 + border); }
  [[nodiscard]] double flops() const {
    const double p = pivots;
    const double b = border;
    return p * (b * b + b * (p + 1) + (p + 1) * (2 * p + 1) / 6);
  }
};

/// Times are those of one factorization and one solve, in real double precision. A tree takes the
/// sum of `work` over all its fronts plus the sum of `latency` over its longest path.
class CostModel {
 public:
  constexpr CostModel(const Hardware& hardware, Offset right_hand_sides)
      : hardware_(hardware),
        columns_(static_cast<double>(right_hand_sides)),
        strips_(static_cast<double>(ceil_div(right_hand_sides, hardware.strip))),
        per_flop_(1 / hardware.flops_per_second),
        per_number_(sizeof(double) / hardware.bytes_per_second),
        per_task_(hardware.task_seconds / hardware.workers) {}

  [[nodiscard]] const Hardware& hardware() const { return hardware_; }

  /// What grows with the entries of the panel, zeros included: the flops, writing the panel, and
  /// reading it in two sweeps.
  [[nodiscard]] double arithmetic(FrontSize front) const {
    return front.flops() * per_flop_ +
           front.entries() * (3 * per_number_ + 4 * columns_ * per_flop_);
  }

  /// What merging can save: the tasks, and writing and reading the updates.
  [[nodiscard]] double overhead(FrontSize front) const {
    const double border = front.border;
    return (factor_tasks(front) + solve_tasks(front)) * per_task_ +
           border * (border + 3 * columns_) * per_number_;
  }

  [[nodiscard]] double work(FrontSize front) const { return arithmetic(front) + overhead(front); }

  /// From the end of its last child to its own end, on an otherwise idle device.
  [[nodiscard]] double latency(FrontSize front) const {
    const double idle = hardware_.workers / std::max(1.0, factor_tasks(front)) - 1;
    return hardware_.front_latency + front.pivots * hardware_.pivot_latency +
           std::max(0.0, idle) * front.flops() * per_flop_;
  }

  /// The pivots that a front has room for in the tiles that `pivots` take.
  [[nodiscard]] Index padded(Index pivots) const {
    return round_up(pivots, pivots <= hardware_.tile ? hardware_.pivot_step : hardware_.tile);
  }

 private:
  [[nodiscard]] bool is_whole(FrontSize front) const {
    return front.pivots <= hardware_.tile && front.border <= hardware_.whole_border;
  }
  [[nodiscard]] double whole_tasks(FrontSize front) const {
    return front.pivots + front.border <= hardware_.small_rows ? hardware_.small_share : 1;
  }
  [[nodiscard]] double row_tiles(FrontSize front) const {
    return ceil_div(front.pivots, hardware_.tile) + ceil_div(front.border, hardware_.tile);
  }
  [[nodiscard]] double factor_tasks(FrontSize front) const {
    if (is_whole(front)) return whole_tasks(front);
    const double tiles = row_tiles(front);
    return tiles * (tiles + 1) / 2;
  }
  [[nodiscard]] double solve_tasks(FrontSize front) const {
    return strips_ * (is_whole(front) ? whole_tasks(front) : row_tiles(front));
  }

  Hardware hardware_;
  double columns_;
  double strips_;
  double per_flop_;
  double per_number_;
  double per_task_;
};

}  // namespace sunder
