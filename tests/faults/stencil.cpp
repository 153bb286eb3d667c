#include "faults/stencil.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <future>
#include <new>

namespace sunder::test {
namespace {

/// The columns that one task checks: two cache lines of a row.
constexpr std::int64_t strip = 16;

/// In [−1, 1).
double random_at(std::uint64_t row, std::uint64_t column) {
  std::uint64_t bits = (row + 1) * 0x9e3779b97f4a7c15 + column * 0xc2b2ae3d27d4eb4f;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ bits >> 29)) * 0x1p-63;
}

/// The largest of `task(begin, end)` over pieces of [0, count), on all cores.
template <class Task>
double largest_over(std::int64_t count, const Task& task) {
  const std::int64_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
  std::vector<std::future<double>> pieces(cores);
  for (std::int64_t k = 0; k < cores; ++k) {
    pieces[k] = std::async(std::launch::async, task, count * k / cores, count * (k + 1) / cores);
  }
  double largest = 0;
  for (std::future<double>& piece : pieces) largest = std::max(largest, piece.get());
  return largest;
}

}  // namespace

Block::Block(std::int64_t rows, std::int64_t columns, Layout layout)
    : view{.rows = rows, .columns = columns, .layout = layout} {
  void* const pages =
      mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  memory_ = {pages, [length = bytes()](void* block) { munmap(block, length); }};
  madvise(pages, bytes(), MADV_HUGEPAGE);
  double* const data = view.data = static_cast<double*>(pages);
  const bool by_rows = layout == Layout::row_major;
  const std::int64_t length = by_rows ? columns : rows;
  largest_over(by_rows ? rows : columns, [=](std::int64_t begin, std::int64_t end) {
    for (std::int64_t line = begin; line < end; ++line) {
      for (std::int64_t k = 0; k < length; ++k) {
        data[line * length + k] = by_rows ? random_at(line, k) : random_at(k, line);
      }
    }
    return 0.0;
  });
}

Stencil::Stencil(int x, int y, int z, Kind kind) {
  const auto entry = [kind](int i, int j) {
    if (i != j) return kind == Kind::general || i > j ? random_at(j, ~i) : random_at(i, ~j);
    return kind == Kind::spd ? 6.5 : i % 997 == 1 ? 0 : i % 3 == 0 ? -6.5 : 6.5;
  };
  for (int i = 0; i < x * y * z; ++i) {
    double sum = 0;
    const auto add = [&](bool inside, int j) {
      if (!inside) return;
      columns_.push_back(j);
      sum += std::abs(values_.emplace_back(entry(i, j)));
    };
    add(i / (x * y) > 0, i - x * y);
    add(i / x % y > 0, i - x);
    add(i % x > 0, i - 1);
    add(true, i);
    add(i % x + 1 < x, i + 1);
    add(i / x % y + 1 < y, i + x);
    add(i / (x * y) + 1 < z, i + x * y);
    starts_.push_back(static_cast<std::int32_t>(columns_.size()));
    norm_ = std::max(norm_, sum);
  }
}

SparseView<double> Stencil::view() const {
  return {{Format::csr, size(), size(), std::ssize(values_), starts_.data(), columns_.data()},
          values_.data()};
}

/// Of one column. A NaN in it reaches `energy`.
struct Stencil::Sums {
  double residual = 0;
  double solution = 0;
  double right_side = 0;
  double energy = 0;
  double squares = 0;
};

template <class Error>
double Stencil::worst_column(const DenseView<double>& x, const Error& error) const {
  const bool by_rows = x.layout == Layout::row_major;
  const std::int64_t down = by_rows ? x.columns : 1;
  const std::int64_t across = by_rows ? 1 : x.rows;
  // Columns that lie apart would evict each other, so they go one by one.
  const std::int64_t width = by_rows ? strip : 1;
  return largest_over(x.columns, [&](std::int64_t begin, std::int64_t end) {
    double worst = 0;
    std::array<Sums, strip> sums;
    for (std::int64_t first = begin; first < end; first += width) {
      const std::int64_t count = std::min(width, end - first);
      std::fill_n(sums.begin(), count, Sums{});
      for (std::int64_t i = 0; i < x.rows; ++i) {
        for (std::int64_t j = 0; j < count; ++j) {
          const double* const column = x.data + (first + j) * across;
          double product = 0;
          for (std::int32_t k = starts_[i]; k < starts_[i + 1]; ++k) {
            product += values_[k] * column[columns_[k] * down];
          }
          const double b = random_at(i, first + j);
          Sums& sum = sums[j];
          sum.residual = std::max(sum.residual, std::abs(b - product));
          sum.solution = std::max(sum.solution, std::abs(column[i * down]));
          sum.right_side = std::max(sum.right_side, std::abs(b));
          sum.energy += column[i * down] * product;
          sum.squares += b * b;
        }
      }
      for (std::int64_t j = 0; j < count; ++j) {
        worst = std::isfinite(sums[j].energy) ? std::max(worst, error(sums[j])) : HUGE_VAL;
      }
    }
    return worst;
  });
}

double Stencil::backward_error(const DenseView<double>& x) const {
  return worst_column(
      x, [&](const Sums& sum) { return sum.residual / (norm_ * sum.solution + sum.right_side); });
}

double Stencil::sampling_error(const DenseView<double>& x) const {
  return worst_column(x, [](const Sums& sum) { return std::abs(sum.energy / sum.squares - 1); });
}

}  // namespace sunder::test
