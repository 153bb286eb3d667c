#include "engine/gmres.hpp"

#include <algorithm>
#include <complex>
#include <utility>
#include <vector>

namespace sunder::engine {
namespace {

using Complex = std::complex<double>;

constexpr std::size_t most_iterations = 20;
/// Two corrections of this quality make up double precision.
constexpr double wanted_reduction = 1e-8;

/// min ‖βe₁ − Hy‖ for one column, with H made triangular by rotations as its columns come.
class LeastSquares {
 public:
  explicit LeastSquares(double norm) : right_side_{norm}, start_(norm) {}

  [[nodiscard]] bool done() const {
    return broke_down_ || !(std::abs(right_side_.back()) > wanted_reduction * start_);
  }

  void add_column(std::vector<Complex> column) {
    const std::size_t j = triangle_.size();
    for (std::size_t i = 0; i < j; ++i) rotations_[i].apply(column[i], column[i + 1]);
    const double length = std::hypot(std::abs(column[j]), std::abs(column[j + 1]));
    broke_down_ = !(length > 0 && std::isfinite(length));
    if (broke_down_) return;
    rotations_.push_back({column[j] / length, column[j + 1] / length});
    column[j] = length;
    triangle_.push_back(std::move(column));
    right_side_.emplace_back(0);
    rotations_.back().apply(right_side_[j], right_side_[j + 1]);
  }

  /// Padded with zeros to `size`.
  [[nodiscard]] std::vector<Complex> solution(std::size_t size) const {
    std::vector<Complex> y(right_side_.begin(), right_side_.end() - 1);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] /= triangle_[j][j];
      for (std::size_t i = 0; i < j; ++i) y[i] -= triangle_[j][i] * y[j];
    }
    y.resize(size);
    return y;
  }

 private:
  struct Rotation {
    Complex cosine;
    Complex sine;

    void apply(Complex& x, Complex& y) const {
      const Complex top = std::conj(cosine) * x + std::conj(sine) * y;
      y = cosine * y - sine * x;
      x = top;
    }
  };

  std::vector<std::vector<Complex>> triangle_;
  std::vector<Rotation> rotations_;
  std::vector<Complex> right_side_;
  double start_;
  bool broke_down_ = false;
};

/// It minimizes the residual of the equilibrated rows, with the factor as a right preconditioner.
/// Vectors stay on the device; the small least-squares problems are solved on the host.
class Gmres {
 public:
  Gmres(const Sweeper& sweeper, bool transposed, Offset columns, const Work& work);

  void solve(const Columns& residual);

 private:
  using Numbers = std::vector<std::complex<double>>;

  /// Takes the memory of a vector at its first use.
  const Columns& vector(std::vector<Columns>& list, std::size_t index);
  /// Each of these has one number for each column.
  [[nodiscard]] Numbers dot(const Columns& x, const Columns& y) const;
  void add_multiple(const Numbers& factors, const Columns& x, const Columns& y, bool replace) const;
  [[nodiscard]] Numbers normalize(const Columns& x) const;
  void scale_rows(const Columns& from, const Columns& to, int sign, int column_sign) const;

  const ScaledFactor& factor_;
  const Sweeper& sweeper_;
  bool transposed_;
  Offset n_;
  Offset columns_;
  Work work_;
  Powers weights_;
  RowSums* part_sums_ = nullptr;
  WideComplex* dot_sums_ = nullptr;
  WideComplex* factors_ = nullptr;
  LargestExponent* exponents_ = nullptr;
  std::vector<DeviceBlock> blocks_;
  std::vector<Columns> basis_;
  std::vector<Columns> directions_;
};

Gmres::Gmres(const Sweeper& sweeper, bool transposed, Offset columns, const Work& work)
    : factor_(sweeper.factor()),
      sweeper_(sweeper),
      transposed_(transposed),
      n_(factor_.matrix().size()),
      columns_(columns),
      work_(work),
      weights_{transposed ? factor_.scaling().columns : factor_.scaling().rows, nullptr, 1} {
  basis_.reserve(most_iterations + 1);
  directions_.reserve(most_iterations);
  blocks_.push_back(work.workspace([&](Carver& carver) {
    part_sums_ = carver.take<RowSums>(factor_.matrix().pattern().parts * columns);
    dot_sums_ = carver.take<WideComplex>(ceil_div(n_, DotPieces::piece_rows) * columns);
    factors_ = carver.take<WideComplex>(columns);
    exponents_ = carver.take<LargestExponent>(columns);
  }));
}

void Gmres::solve(const Columns& residual) {
  work_.clear(exponents_, columns_);
  work_.run(FindColumnExponents{residual, weights_, exponents_}, n_, columns_);
  scale_rows(residual, vector(basis_, 0), 1, -1);
  std::vector<LeastSquares> problems;
  for (const Complex norm : normalize(basis_[0])) problems.emplace_back(norm.real());

  std::size_t j = 0;
  for (; j < most_iterations && !std::ranges::all_of(problems, &LeastSquares::done); ++j) {
    const Columns& direction = vector(directions_, j);
    const Columns& next = vector(basis_, j + 1);
    scale_rows(basis_[j], direction, -1, 0);
    sweeper_.solve({.transposed = transposed_}, direction, direction, columns_);
    work_.run(
        Multiply{factor_.matrix().product(transposed_, direction, columns_, part_sums_, work_),
                 next},
        n_, columns_);
    scale_rows(next, next, 1, 0);

    std::vector<Numbers> hessenberg(columns_);
    for (std::size_t i = 0; i <= j + 1; ++i) {
      Numbers row = i <= j ? dot(basis_[i], next) : normalize(next);
      for (Offset c = 0; c < columns_; ++c) hessenberg[c].push_back(std::exchange(row[c], -row[c]));
      if (i <= j) add_multiple(row, basis_[i], next, false);
    }
    for (Offset c = 0; c < columns_; ++c) {
      if (!problems[c].done()) problems[c].add_column(std::move(hessenberg[c]));
    }
  }
  if (j == 0) return;

  std::vector<Numbers> weights(j, Numbers(columns_));
  for (Offset c = 0; c < columns_; ++c) {
    const Numbers y = problems[c].solution(j);
    for (std::size_t i = 0; i < j; ++i) weights[i][c] = y[i];
  }
  for (std::size_t i = 0; i < j; ++i) add_multiple(weights[i], directions_[i], residual, i == 0);
  scale_rows(residual, residual, 0, 1);
}

const Columns& Gmres::vector(std::vector<Columns>& list, std::size_t index) {
  if (index == list.size()) {
    Columns array;
    blocks_.push_back(
        work_.workspace([&](Carver& carver) { array = carver.columns(n_, columns_); }));
    list.push_back(array);
  }
  return list[index];
}

Gmres::Numbers Gmres::dot(const Columns& x, const Columns& y) const {
  const Offset pieces = ceil_div(n_, DotPieces::piece_rows);
  work_.run(DotPieces{x, y, n_, columns_, dot_sums_}, pieces, columns_);
  const std::vector<WideComplex> shares = work_.fetch(dot_sums_, pieces * columns_);
  Numbers sums(columns_);
  for (Offset k = 0; k < pieces * columns_; ++k) {
    sums[k % columns_] += Complex(shares[k].re, shares[k].im);
  }
  return sums;
}

void Gmres::add_multiple(const Numbers& factors, const Columns& x, const Columns& y,
                         bool replace) const {
  work_.algebra->copy(factors_, factors.data(), columns_ * sizeof(WideComplex), work_.stream);
  work_.run(AddMultiple{x, y, factors_, replace}, n_, columns_);
}

Gmres::Numbers Gmres::normalize(const Columns& x) const {
  Numbers norms = dot(x, x);
  Numbers reciprocals(columns_);
  for (Offset c = 0; c < columns_; ++c) {
    norms[c] = std::sqrt(norms[c].real());
    if (norms[c].real() > 0) reciprocals[c] = 1 / norms[c].real();
  }
  add_multiple(reciprocals, x, x, true);
  return norms;
}

void Gmres::scale_rows(const Columns& from, const Columns& to, int sign, int column_sign) const {
  work_.run(
      MoveColumns{from, to, false, {weights_.exponents, nullptr, sign}, exponents_, column_sign},
      n_, columns_);
}

}  // namespace

void correct_by_gmres(const Sweeper& sweeper, bool transposed, const Columns& residuals,
                      Offset columns, const Work& work) {
  const Matrix& matrix = sweeper.factor().matrix();
  const Offset elements = Offset{1} << (matrix.analyzed().on_gpu() ? 24 : 20);
  const Offset width = std::max<Offset>(elements / matrix.size(), 8);
  for (Offset first = 0; first < columns; first += width) {
    Columns strip = residuals;
    strip.data = static_cast<std::byte*>(residuals.data) + first * work.element_bytes();
    Gmres(sweeper, transposed, std::min(width, columns - first), work).solve(strip);
  }
}

}  // namespace sunder::engine
