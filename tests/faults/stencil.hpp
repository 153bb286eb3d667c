/// Systems that are too large to store twice: every number comes from its place, and the checks run
/// on all cores. They share no code with the library.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sunder/options.hpp"
#include "sunder/views.hpp"

namespace sunder::test {

/// A dense matrix on the host.
class Block {
 public:
  /// It holds the right-hand sides, which are random and the same in every `Block`.
  Block(std::int64_t rows, std::int64_t columns, Layout layout);

  [[nodiscard]] std::int64_t bytes() const { return 8 * view.rows * view.columns; }

  DenseView<double> view;

 private:
  std::shared_ptr<void> memory_;
};

/// The seven points of an x × y × z grid, with random entries of this kind. The diagonal dominates,
/// but unless the matrix is definite its signs are mixed, and a few of its entries are zero.
class Stencil {
 public:
  Stencil(int x, int y, int z, Kind kind);

  [[nodiscard]] std::int64_t size() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] SparseView<double> view() const;

  /// The worst backward error of the columns, as solutions for a new `Block`.
  [[nodiscard]] double backward_error(const DenseView<double>& x) const;
  /// The worst |xᵀAx / zᵀz − 1| of the columns, as samples for a new `Block` z.
  [[nodiscard]] double sampling_error(const DenseView<double>& x) const;

 private:
  struct Sums;
  template <class Error>
  double worst_column(const DenseView<double>& x, const Error& error) const;

  std::vector<std::int32_t> starts_ = {0};
  std::vector<std::int32_t> columns_;
  std::vector<double> values_;
  double norm_ = 0;
};

}  // namespace sunder::test
