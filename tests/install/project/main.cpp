/// A user's program: it writes, reads and solves a system, and catches an error by its type.
#include <cmath>
#include <sunder/io.hpp>
#include <sunder/sunder.hpp>

int main() {
  sunder::write_matrix("a.mtx.gz", sunder::DenseMatrix<double>{2, 2, {4, 1, 1, 3}});
  auto a = sunder::read_sparse<double>("a.mtx.gz");
  sunder::DenseMatrix<double> x{2, 1, {6, 7}};
  sunder::solve(a.view(), x.view(), x.view());
  if (!(std::abs(x.values[0] - 1) < 1e-14 && std::abs(x.values[1] - 2) < 1e-14)) return 1;

  a.values[0] = -4;
  try {
    sunder::factor(a.view(), {.kind = sunder::Kind::spd});
  } catch (const sunder::NotPositiveDefiniteError&) {
    return 0;
  }
  return 2;
}
