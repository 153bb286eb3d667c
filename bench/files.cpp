/// Systems from and to Matrix Market files.
#include <filesystem>
#include <numeric>

#include "suite.hpp"
#include "sunder/errors.hpp"
#include "sunder/io.hpp"

namespace bench {
namespace {

template <class Scalar>
Csr<Scalar> compressed(const sunder::SparseMatrix<Scalar>& matrix) {
  const sunder::SparsePattern& pattern = matrix.pattern;
  std::vector<std::int64_t> starts(pattern.rows + 1);
  for (const int row : pattern.row_indices) ++starts[row];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int64_t> next = starts;
  std::vector<std::int64_t> entries(pattern.entries());
  for (std::int64_t k = 0; k < pattern.entries(); ++k) {
    entries[next[pattern.row_indices[k] - 1]++] = k;
  }
  return by_rows<Scalar>(static_cast<int>(pattern.rows), [&](int row, auto add) {
    for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k) {
      add(pattern.column_indices[entries[k]] - 1, matrix.values[entries[k]]);
    }
  });
}

template <class Scalar>
Scalar entry(const Csr<Scalar>& matrix, int row, int column) {
  const auto first = matrix.indices.begin();
  const auto last = first + matrix.starts[row + 1];
  const auto place = std::lower_bound(first + matrix.starts[row], last, column);
  return place != last && *place == column ? matrix.values[place - first] : Scalar{};
}

template <class Scalar>
Kind kind_of(const Csr<Scalar>& matrix) {
  bool symmetric = true;
  bool definite = true;
  for (int row = 0; row < matrix.n(); ++row) {
    definite = definite && std::real(entry(matrix, row, row)) > 0;
    matrix.for_row(row, [&](int column, Scalar value) {
      const Scalar mirror = entry(matrix, column, row);
      symmetric = symmetric && mirror == value;
      definite = definite && mirror == conjugate(value);
    });
  }
  if (definite) return Kind::spd;
  return symmetric ? Kind::symmetric : Kind::general;
}

template <class Scalar>
System system_of(const std::filesystem::path& path, const sunder::MatrixFile& file) {
  const sunder::SparseMatrix<Scalar> read = file.sparse<Scalar>();
  if (file.rows() != file.columns() || file.rows() == 0 || read.pattern.entries() < file.rows()) {
    throw sunder::InputError(path.string() + ": the matrix must be square, with no empty row");
  }
  const auto matrix = std::make_shared<const Csr<Scalar>>(compressed(read));
  const auto name = (path.extension() == ".gz" ? path.stem() : path).stem().string();
  return {name, kind_of(*matrix), [matrix] { return *matrix; }, {1}};
}

template <class Scalar>
void write(const Csr<Scalar>& matrix, const std::string& path) {
  sunder::SparseMatrix<Scalar> file{{matrix.n(), matrix.n(), {}, {}}, matrix.values};
  for (int row = 0; row < matrix.n(); ++row) {
    matrix.for_row(row, [&](int column, Scalar) {
      file.pattern.row_indices.push_back(row + 1);
      file.pattern.column_indices.push_back(column + 1);
    });
  }
  sunder::write_matrix(path, file);
}

}  // namespace

System read_system(const std::string& path) {
  // Once oneTBB's threads have started, a forked job would have none.
  const sunder::MatrixFile file(path, {.threads = 1});
  return file.field() == sunder::MatrixFile::Field::complex ? system_of<Complex>(path, file)
                                                            : system_of<double>(path, file);
}

std::vector<System> named_systems() {
  std::vector<System> systems = suite();
  for (const System& batch : batches()) systems.push_back(batch);
  systems.push_back(poisson_cube(200));
  return systems;
}

System find_system(const std::string& name) {
  for (const System& system : named_systems()) {
    if (system.name == name) return system;
  }
  if (const auto member = family_member(name)) return *member;
  if (!std::filesystem::exists(name)) {
    throw std::runtime_error(name + " is neither a file nor a system of sunder-bench --list");
  }
  return read_system(name);
}

void write_system(const System& system, const std::string& path) {
  std::visit([&](const auto& matrix) { write(matrix, path); }, system.build());
}

}  // namespace bench
