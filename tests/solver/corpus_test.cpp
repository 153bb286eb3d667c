/// The real matrices of the folder that SUNDER_CORPUS names. Its `index.tsv` has a line for each:
/// the file, n, nnz and a logdet from another solver, which may be missing.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "solver/solver_test.hpp"
#include "sunder/io.hpp"

namespace sunder::test {
namespace {

std::vector<std::string> fields_of(const std::string& line) {
  std::istringstream text(line);
  std::vector<std::string> fields;
  for (std::string field; std::getline(text, field, '\t');) fields.push_back(field);
  return fields;
}

Matrix lower_triangle(const SparseMatrix<double>& stored) {
  Matrix matrix{static_cast<int>(stored.pattern.rows)};
  for (std::size_t k = 0; k < stored.values.size(); ++k) {
    const int row = stored.pattern.row_indices[k] - 1;
    const int column = stored.pattern.column_indices[k] - 1;
    if (row >= column) matrix.lower.push_back({row, column, stored.values[k]});
  }
  return matrix;
}

void expect_corpus_solves(Device device) {
  const char* const folder = std::getenv("SUNDER_CORPUS");
  if (folder == nullptr || *folder == '\0') GTEST_SKIP() << "SUNDER_CORPUS is not set";
  const std::filesystem::path corpus = folder;
  std::ifstream index(corpus / "index.tsv");
  int matrices = 0;
  for (std::string line; std::getline(index, line);) {
    if (!line.starts_with("spd/")) continue;
    const std::vector<std::string> fields = fields_of(line);
    SCOPED_TRACE(fields.at(0));
    ++matrices;
    const SparseMatrix<double> stored = read_sparse<double>(corpus / fields.at(0));
    const Factor<double> f = factor(stored.view(), {.device = device});
    const Matrix a = lower_triangle(stored);
    for (const int columns : {1, 10}) {
      const Dense b = product(a, random_dense(a.n, columns, {}));
      EXPECT_LE(errors_of(a, b, solved(f, b)).backward, 1e-14) << columns << " columns";
    }
    if (!fields.at(3).empty()) {
      const double logdet = std::stod(fields.at(3));
      EXPECT_NEAR(f.logdet(), logdet, 1e-6 * std::abs(logdet));
    }
  }
  const std::filesystem::directory_iterator files(corpus / "spd");
  EXPECT_EQ(matrices, std::distance(begin(files), end(files)));
}

TEST(Corpus, SolvesOnTheCpu) { expect_corpus_solves(Device::cpu()); }

TEST(Corpus, SolvesOnTheGpu) {
  if (cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  expect_corpus_solves(Device::cuda());
}

}  // namespace
}  // namespace sunder::test
