/// Corrections by flexible GMRES, for a factor that is too rough for plain refinement.
#pragma once

#include <complex>
#include <vector>

#include "engine/scaled_factor.hpp"

namespace sunder::engine {

/// It minimizes the residual of the equilibrated rows, with the factor as a right preconditioner.
/// Vectors stay on the device; the small least-squares problems are solved on the host.
class Gmres {
 public:
  Gmres(const ScaledFactor& factor, const Sweeper& sweeper, bool transposed, Offset columns,
        const Work& work);

  /// Replaces each residual by its correction. Rows are in the analysis's order.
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

}  // namespace sunder::engine
