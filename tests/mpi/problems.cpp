#include "mpi/problems.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <numbers>
#include <sstream>

#include "sunder/io.hpp"

namespace sunder::test {
namespace {

using Extended = std::complex<long double>;

double path_eigenvalue(int k, int n) { return 2 - 2 * std::cos(std::numbers::pi * k / n); }

/// "-1" or "0.6-0.8j"
Complex complex_number(const std::string& text) {
  std::size_t used = 0;
  const double real = std::stod(text, &used);
  return {real, used < text.size() ? std::stod(text.substr(used)) : 0};
}

}  // namespace

Spectrum grid_spectrum(int x, int y, int z) {
  Spectrum spectrum{grid(x, y, z), {}};
  for (int v = 0; v < x * y * z; ++v) {
    spectrum.eigenvalues.push_back(path_eigenvalue(v % x, x) + path_eigenvalue(v / x % y, y) +
                                   path_eigenvalue(v / (x * y), z));
  }
  return spectrum;
}

Spectrum clique_spectrum(int n) {
  Spectrum spectrum{clique(n), std::vector<double>(n, n)};
  spectrum.eigenvalues[0] = 0;
  return spectrum;
}

Problem shifted_laplacian(const Spectrum& spectrum, double shift, Kind kind, Field field) {
  const int n = spectrum.graph.n;
  const std::array<Complex, 4> turns{1, -1, Complex(0, 1), Complex(0, -1)};
  const std::vector<std::int64_t> random = random_order(n);
  std::vector<Complex> left(n), right(n);
  double logdet = 0;
  Complex sign = 1;
  for (int i = 0; i < n; ++i) {
    left[i] = turns[random[i] % (field.complex ? 4 : 2)];
    right[i] = kind == Kind::symmetric ? left[i]
               : kind == Kind::general ? Complex(i % 3 == 0 ? 2 : -1)
                                       : std::conj(left[i]);
    const Complex term = left[i] * right[i] * (spectrum.eigenvalues[i] + shift);
    logdet += std::log(std::abs(term));
    sign *= term / std::abs(term);
  }

  Problem problem{.n = n, .complex = field.complex, .logdet = logdet, .sign = sign};
  std::vector<double> diagonal(n, shift);
  for (const auto& [i, j] : spectrum.graph.edges) {
    problem.entries.push_back({i, j, -left[i] * right[j]});
    problem.entries.push_back({j, i, -left[j] * right[i]});
    ++diagonal[i];
    ++diagonal[j];
  }
  for (int i = 0; i < n; ++i) problem.entries.push_back({i, i, left[i] * diagonal[i] * right[i]});
  if (kind != Kind::general && (kind != Kind::symmetric || !field.complex)) {
    problem.negative =
        std::ranges::count_if(spectrum.eigenvalues, [&](double value) { return value < -shift; });
  }
  return problem;
}

Problem under_empty_leaves(const Problem& h, int leaf) {
  const int m = h.n;
  Problem problem{.n = 2 * m, .complex = h.complex, .logdet = 0, .sign = m % 2 == 0 ? 1 : -1};
  if (h.negative) problem.negative = m;
  for (const auto& [i, j, value] : h.entries) problem.entries.push_back({m + i, m + j, value});
  for (int i = 0; i < m; ++i) {
    problem.entries.insert(problem.entries.end(), {{i, m + i, 1}, {m + i, i, 1}});
    for (int j = 0; j < leaf; ++j) problem.entries.push_back({i, i / leaf * leaf + j, 0});
  }
  return problem;
}

Problem from_corpus(const std::filesystem::path& corpus, const std::string& file) {
  const MatrixFile read(corpus / file);
  const SparseMatrix<Complex> a = read.sparse<Complex>();
  Problem problem{.n = static_cast<int>(read.rows()),
                  .complex = read.field() == MatrixFile::Field::complex};
  for (std::size_t k = 0; k < a.values.size(); ++k) {
    problem.entries.push_back(
        {a.pattern.row_indices[k] - 1, a.pattern.column_indices[k] - 1, a.values[k]});
  }
  std::ifstream index(corpus / "index.tsv");
  for (std::string line; std::getline(index, line);) {
    if (!line.starts_with(file + "\t")) continue;
    std::istringstream text(line);
    std::array<std::string, 6> fields;
    for (std::string& field : fields) std::getline(text, field, '\t');
    const auto& [name, n, nnz, logdet, sign, negative] = fields;
    if (!logdet.empty()) problem.logdet = std::stod(logdet);
    if (!sign.empty()) problem.sign = complex_number(sign);
    if (!negative.empty()) problem.negative = std::stoi(negative);
    return problem;
  }
  throw std::out_of_range(file + " is not in index.tsv");
}

std::vector<Entry> applied(const Problem& problem, Trans trans) {
  std::vector<Entry> entries = problem.entries;
  for (Entry& entry : entries) {
    if (trans != Trans::N) std::swap(entry.row, entry.column);
    if (trans == Trans::H) entry.value = std::conj(entry.value);
  }
  return entries;
}

Dense product(const std::vector<Entry>& a, const Dense& x) {
  Dense b(x.rows, x.columns);
  for (int j = 0; j < x.columns; ++j) {
    std::vector<Extended> sums(x.rows);
    for (const auto& [row, column, value] : a)
      sums[row] += Extended(value) * Extended(x(column, j));
    for (int i = 0; i < x.rows; ++i) b(i, j) = Complex(sums[i]);
  }
  return b;
}

}  // namespace sunder::test
