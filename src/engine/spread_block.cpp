#include "engine/spread_block.hpp"

#include <algorithm>
#include <limits>

#include "sparse/graph.hpp"

namespace sunder::engine {
namespace {

/// After these, the pivots before the first failure are kept.
constexpr int most_retries = 3;

/// A 2×2 pivot fails as a whole.
void fail_pairs(const Eliminated& done, std::vector<int>& failed) {
  for (Index k = 0; k + 1 < done.pivots(); ++k) {
    if (done.below[k] != 0.0) failed[k] = failed[k + 1] = failed[k] | failed[k + 1];
  }
}

std::vector<int> zero_pivots(const Eliminated& done) {
  std::vector<int> zero(done.pivots());
  for (Index k = 0; k < done.pivots(); ++k) {
    zero[k] =
        summary_of_pivot(done.diagonal.data(), done.below.data(), k, Form::symmetric).zero != 0 ? 1
                                                                                                : 0;
  }
  return zero;
}

class PivotsOnDevice {
 public:
  PivotsOnDevice(const Eliminated& done, Form form, const Work& work)
      : diagonal_(done.diagonal, work), below_(done.below, work), form_(form), work_(work) {}

  [[nodiscard]] ApplyPivots step(ApplyPivots::Product product, Columns from, Columns to) const {
    return {
        product, from, to, wide_column(diagonal_.data(), work_), wide_column(below_.data(), work_),
        form_};
  }

 private:
  Uploaded<std::complex<double>> diagonal_;
  Uploaded<std::complex<double>> below_;
  Form form_;
  Work work_;
};

}  // namespace

template <class Scalar>
Panel<Scalar> right_operand(const Panel<Scalar>& finished, const Eliminated& done, Index first,
                            Index rows, Form form, const Work& work) {
  const PivotsOnDevice pivots(done, form, work);
  Panel<Scalar> operand(rows, done.pivots(), finished.sides, work);
  for (int side = 0; side < finished.sides; ++side) {
    ApplyPivots step =
        pivots.step(ApplyPivots::Product::row_by_pivots,
                    finished.lines(finished.sides - 1 - side, first, 0), operand.lines(side, 0, 0));
    step.conjugated = form != Form::hermitian;
    work.run(step, done.pivots(), rows);
  }
  return operand;
}

template <class Scalar>
BlockFactor<Scalar>::BlockFactor(const Panel<Scalar>& assembled, const PivotRules& rules,
                                 bool cholesky, DenseRoot<Scalar>& root,
                                 const DenseKernels& kernels, const Work& work)
    : assembled_(assembled),
      rules_(rules),
      cholesky_(cholesky),
      root_(root),
      kernels_(kernels),
      work_(work),
      size_(assembled.columns),
      sides_(assembled.sides) {
  // Cholesky is LDLᴴ in the order given, with no pivot changed that is not as good as zero.
  if (cholesky)
    rules_ = {.form = Form::hermitian,
              .static_pivot = std::numeric_limits<RealPart<Scalar>>::min()};
}

template <class Scalar>
double BlockFactor<Scalar>::limit() const {
  return std::min<double>(1 / rules_.threshold, std::numeric_limits<RealPart<Scalar>>::max());
}

template <class Scalar>
void BlockFactor<Scalar>::speculate(const Panel<Scalar>& finished) {
  speculating_ = (cholesky_ || rules_.static_pivot == 0) &&
                 kernels_.speculate({assembled_.data, finished.data, finished.leading(),
                                     finished.rows, size_, rules_.form, cholesky_, limit()});
}

template <class Scalar>
std::optional<Eliminated> BlockFactor<Scalar>::speculated() const {
  if (!speculating_) return {};
  Eliminated done;
  done.diagonal = kernels_.speculated(size_);
  const auto passes = [&](std::complex<double> pivot) {
    return is_finite(pivot) && (cholesky_ ? pivot.real() > rules_.static_pivot
                                          : std::abs(pivot) > rules_.zero_tolerance);
  };
  if (done.pivots() == 0 || !std::ranges::all_of(done.diagonal, passes)) return {};
  done.below.resize(size_);
  done.variables = {natural_order(size_), natural_order(size_)};
  return done;
}

template <class Scalar>
void BlockFactor<Scalar>::fetch_diagonal_block() {
  root_.square.size = size_;
  root_.square.form = rules_.form;
  const Panel<Scalar> packed(size_ * size_, 1, 1, work_);
  for (int side = 0; side < sides_; ++side) {
    work_.run(MoveColumns{assembled_.lines(side, 0, 0), {packed.data, packed.is_single, size_, 1}},
              size_, size_);
    std::vector<Scalar>& host = root_.square.sides[side];
    host.resize(packed.rows);
    work_.algebra->fetch(host.data(), packed.data, packed.rows * sizeof(Scalar), work_.stream);
  }
}

template <class Scalar>
Eliminated BlockFactor<Scalar>::run(const Panel<Scalar>& finished, bool takes_all) {
  if (std::optional<Eliminated> done = speculated()) return std::move(*done);
  fetch_diagonal_block();
  std::array candidates = {natural_order(size_), natural_order(size_)};
  for (int retry = 0;; ++retry) {
    Eliminated done = choose(candidates);
    if (cholesky_) make_cholesky(done);
    if (done.fault) return done;
    const bool tests = !takes_all && rules_.static_pivot == 0;
    std::vector<int> failed = tests ? zero_pivots(done) : std::vector<int>();
    if (std::ranges::count(failed, 1) == 0) {
      failed = try_pivots(done, finished);
    } else if (retry == most_retries) {
      // Those before the first zero pivot are about to be kept, so they need their test.
      const auto zero = std::ranges::find(failed, 1) - failed.begin();
      done.diagonal.resize(zero);
      done.below.resize(zero);
      failed = try_pivots(done, finished);
    }
    fail_pairs(done, failed);
    const auto first_failure = static_cast<Index>(std::ranges::find(failed, 1) - failed.begin());
    if (tests && first_failure < done.pivots()) {
      if (retry < most_retries) {
        for (int side = 0; side < 2; ++side) {
          candidates[side].clear();
          for (Index k = 0; k < done.pivots(); ++k) {
            if (failed[k] == 0) candidates[side].push_back(done.variables[side][k]);
          }
        }
        continue;
      }
      done.diagonal.resize(first_failure);
      done.below.resize(first_failure);
      static_cast<void>(try_pivots(done, finished));
    }
    if (!takes_all) done.summary.not_finite = 0;
    update_delayed(done, finished);
    return done;
  }
}

/// The rows and columns that are no candidates follow the pivots.
template <class Scalar>
Eliminated BlockFactor<Scalar>::choose(const std::array<std::vector<Index>, 2>& candidates) {
  tried_ = static_cast<Index>(candidates[0].size());
  Eliminated done = root_.factor(candidates, rules_);
  for (int side = 0; side < 2; ++side) {
    std::vector<Index>& order = done.variables[side];
    std::vector<bool> listed(size_);
    for (Index& line : order) listed[line = candidates[side][line]] = true;
    for (Index line = 0; line < size_; ++line) {
      if (!listed[line]) order.push_back(line);
    }
  }
  return done;
}

template <class Scalar>
void BlockFactor<Scalar>::make_cholesky(Eliminated& done) {
  std::vector<Scalar>& l = root_.triangles[0];
  for (Index j = 0; j < size_; ++j) {
    const double pivot = done.diagonal[j].real();
    if (!(pivot > rules_.static_pivot && std::isfinite(pivot))) {
      done.fault = {Fault::Type::pivot_not_positive, j, pivot > 0 ? 0 : pivot};
      return;
    }
    const auto root = static_cast<RealPart<Scalar>>(std::sqrt(pivot));
    l[j + Offset{j} * size_] = root;
    for (Index i = j + 1; i < size_; ++i) l[i + Offset{j} * size_] *= root;
  }
}

template <class Scalar>
Uploaded<Scalar> BlockFactor<Scalar>::top_of(const Eliminated& done, int side) const {
  const Index pivots = done.pivots();
  const std::vector<Index>& rows = done.variables[side];
  const std::vector<Index>& columns = done.variables[1 - side];
  std::vector<Scalar>& triangle = root_.triangles[side];
  for (Index j = 0; j < pivots && !cholesky_; ++j) triangle[j + Offset{j} * tried_] = 1;
  if (pivots == size_) return {triangle, work_};
  std::vector<Scalar> top(Offset{size_} * size_);
  for (Index j = 0; j < size_; ++j) {
    Scalar* const column = &top[Offset{j} * size_];
    for (Index i = j; i < pivots; ++i) column[i] = triangle[i + Offset{j} * tried_];
    for (Index i = std::max(j, pivots); i < size_; ++i)
      column[i] = side == 0 ? root_.square(rows[i], columns[j]) : root_.square(columns[j], rows[i]);
  }
  return {top, work_};
}

template <class Scalar>
std::vector<int> BlockFactor<Scalar>::try_pivots(const Eliminated& done,
                                                 const Panel<Scalar>& finished) const {
  const Index pivots = done.pivots();
  const Index below = finished.rows - pivots;
  for (int side = 0; side < sides_; ++side) {
    const Uploaded<Scalar> top = top_of(done, side);
    const Uploaded order(done.variables[1 - side], work_);
    work_.run(MoveColumns{{top.data(), finished.is_single, size_, 1}, finished.lines(side, 0, 0)},
              size_, size_);
    work_.run(MoveColumns{assembled_.lines(side, size_, 0).through(order.data()),
                          finished.lines(side, size_, 0)},
              size_, finished.rows - size_);
  }
  if (pivots == 0 || below == 0) return std::vector<int>(pivots);
  if (cholesky_) {
    kernels_.solve_rows(finished.from(0, 0, 0), pivots, finished.from(0, pivots, 0), below);
    return std::vector<int>(pivots);
  }

  const PivotsOnDevice d(done, rules_.form, work_);
  const Uploaded failed(std::vector<int>(pivots), work_);
  const Panel<Scalar> other(pivots, pivots, 1, work_);
  for (int side = 0; side < sides_; ++side) {
    // X·U⁻¹ is X times the inverse of the adjoint of conj(Uᵀ).
    work_.run(MoveColumns{finished.lines(sides_ - 1 - side, 0, 0), other.lines(0, 0, 0),
                          rules_.form != Form::hermitian},
              pivots, pivots);
    kernels_.solve_rows(other.from(0, 0, 0), pivots, finished.from(side, pivots, 0), below);
    const Columns lines = finished.lines(side, pivots, 0);
    ApplyPivots divide = d.step(ApplyPivots::Product::row_by_inverse, lines, lines);
    divide.failed = side == 0 ? failed.data() : nullptr;
    divide.limit = limit();
    work_.run(divide, pivots, below);
  }
  return work_.fetch(failed.data(), pivots);
}

template <class Scalar>
void BlockFactor<Scalar>::update_delayed(const Eliminated& done,
                                         const Panel<Scalar>& finished) const {
  const Index pivots = done.pivots();
  if (pivots == 0 || pivots == size_) return;
  const Panel<Scalar> operand =
      right_operand(finished, done, pivots, size_ - pivots, rules_.form, work_);
  for (int side = 0; side < sides_; ++side) {
    kernels_.subtract_product(finished.from(side, pivots, pivots), finished.from(side, pivots, 0),
                              operand.from(side, 0, 0), finished.rows - pivots, size_ - pivots,
                              pivots);
  }
}

#define SUNDER_INSTANTIATE(Scalar)                                                            \
  template class BlockFactor<Scalar>;                                                         \
  template Panel<Scalar> right_operand(const Panel<Scalar>&, const Eliminated&, Index, Index, \
                                       Form, const Work&);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
