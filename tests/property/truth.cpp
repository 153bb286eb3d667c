#include "property/truth.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace sunder::test::property {

// Fortran passes the length of each string last.
extern "C" {
void zgetrf_(const int& m, const int& n, Complex* a, const int& lda, int* pivots, int& info);
void zgetri_(const int& n, Complex* a, const int& lda, const int* pivots, Complex* work,
             const int& lwork, int& info);
void zgetrs_(const char* trans, const int& n, const int& nrhs, const Complex* a, const int& lda,
             const int* pivots, Complex* b, const int& ldb, int& info, std::size_t);
void zheev_(const char* jobz, const char* uplo, const int& n, Complex* a, const int& lda, double* w,
            Complex* work, const int& lwork, double* rwork, int& info, std::size_t, std::size_t);
void zgesvd_(const char* jobu, const char* jobvt, const int& m, const int& n, Complex* a,
             const int& lda, double* s, Complex* u, const int& ldu, Complex* vt, const int& ldvt,
             Complex* work, const int& lwork, double* rwork, int& info, std::size_t, std::size_t);
double zlange_(const char* norm, const int& m, const int& n, const Complex* a, const int& lda,
               double* work, std::size_t);
}

namespace {

double larger_norm(const Dense& a) {
  const int n = a.rows;
  std::vector<double> work(n);
  return std::max(zlange_("1", n, n, a.values.data(), n, work.data(), 1),
                  zlange_("I", n, n, a.values.data(), n, work.data(), 1));
}

/// The eigenvalues of a Hermitian matrix, or else the singular values, by falling magnitude.
std::vector<double> spectrum(Dense a, bool hermitian) {
  const int n = a.rows;
  std::vector<double> values(n);
  std::vector<Complex> work(5 * n);
  std::vector<double> real_work(5 * n);
  int info = 0;
  if (hermitian) {
    zheev_("N", "L", n, a.values.data(), n, values.data(), work.data(), 5 * n, real_work.data(),
           info, 1, 1);
  } else {
    zgesvd_("N", "N", n, n, a.values.data(), n, values.data(), nullptr, 1, nullptr, 1, work.data(),
            5 * n, real_work.data(), info, 1, 1);
  }
  if (info != 0) throw std::runtime_error("LAPACK did not converge");
  std::ranges::sort(values, [](double x, double y) { return std::abs(x) > std::abs(y); });
  return values;
}

using Residue = std::uint64_t;
/// 3 generates its group, and −1 has a root in it.
constexpr Residue prime = 998'244'353;

constexpr Residue power(Residue base, Residue exponent) {
  Residue result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % prime) {
    if (exponent % 2 != 0) result = result * base % prime;
  }
  return result;
}

Residue residue_of(double value) {
  if (value == 0) return 0;
  int exponent = 0;
  const auto digits = static_cast<Residue>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  exponent -= 53;
  const Residue scale = power(exponent < 0 ? (prime + 1) / 2 : 2, std::abs(exponent));
  return digits % prime * scale % prime * (value < 0 ? prime - 1 : 1) % prime;
}

/// It is too low only if the prime divides a minor by chance.
int exact_rank(const Dense& a) {
  constexpr Residue imaginary_unit = power(3, (prime - 1) / 4);
  const int n = a.rows;
  std::vector<std::vector<Residue>> rows(n, std::vector<Residue>(n));
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      rows[i][j] =
          (residue_of(a(i, j).real()) + imaginary_unit * residue_of(a(i, j).imag())) % prime;
    }
  }
  int rank = 0;
  for (int k = 0; k < n; ++k) {
    const auto found =
        std::find_if(rows.begin() + rank, rows.end(), [k](auto& row) { return row[k] != 0; });
    if (found == rows.end()) continue;
    std::swap(*found, rows[rank]);
    const std::vector<Residue>& pivot = rows[rank++];
    const Residue reciprocal = power(pivot[k], prime - 2);
    for (int i = rank; i < n; ++i) {
      if (rows[i][k] == 0) continue;
      const Residue multiplier = (prime - rows[i][k]) * reciprocal % prime;
      for (int j = k; j < n; ++j) rows[i][j] = (rows[i][j] + multiplier * pivot[j]) % prime;
    }
  }
  return rank;
}

}  // namespace

Truth::Truth(const Dense& a) : inverse(0, 0), rank(a.rows), lu_(a), pivots_(a.rows) {
  const int n = a.rows;
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) {
      symmetric = symmetric && a(i, j) == a(j, i);
      hermitian = hermitian && a(i, j) == std::conj(a(j, i));
    }
  }
  if (hermitian) inertia.emplace();
  if (n == 0) return;
  norm = larger_norm(a);
  invert();
  if (condition > 1e10) rank = exact_rank(a);
  if (rank < n) condition = HUGE_VAL;
  if (rank == n && !hermitian) return;

  const std::vector<double> values = spectrum(a, hermitian);
  if (rank > 0) condition_of_range = std::abs(values[0] / values[rank - 1]);
  if (!hermitian) return;
  const auto positive =
      std::count_if(values.begin(), values.begin() + rank, [](double value) { return value > 0; });
  inertia = {positive, rank - positive, n - rank};
}

void Truth::invert() {
  const int n = lu_.rows;
  int info = 0;
  zgetrf_(n, n, lu_.values.data(), n, pivots_.data(), info);
  condition = inverse_norm = HUGE_VAL;
  if (info != 0) return;
  for (int k = 0; k < n; ++k) {
    logdet += std::log(std::abs(lu_(k, k)));
    sign *= lu_(k, k) / std::abs(lu_(k, k)) * (pivots_[k] == k + 1 ? 1.0 : -1.0);
  }
  inverse = lu_;
  std::vector<Complex> work(n);
  zgetri_(n, inverse.values.data(), n, pivots_.data(), work.data(), n, info);
  if (const double found = larger_norm(inverse); std::isfinite(found)) inverse_norm = found;
  condition = norm * inverse_norm;
}

Dense Truth::solve(Dense b, char trans) const {
  if (b.values.empty()) return b;
  const int n = b.rows;
  int info = 0;
  zgetrs_(&trans, n, b.columns, lu_.values.data(), n, pivots_.data(), b.values.data(), n, info, 1);
  return b;
}

}  // namespace sunder::test::property
