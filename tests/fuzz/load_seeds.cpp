/// Writes small analyses and factors of every sort into a folder, for `load_fuzzer` to start from.
#include <iostream>
#include <string>

#include "sunder/io.hpp"
#include "sunder/sunder.hpp"

namespace {

using namespace sunder;

/// A ring with one chord, so that the tree branches and the factor has fill.
template <class Scalar>
SparseMatrix<Scalar> ring(int n, double diagonal, double above) {
  SparseMatrix<Scalar> a{{n, n, {}, {}}, {}};
  const auto add = [&](int row, int column, double value) {
    a.pattern.row_indices.push_back(row);
    a.pattern.column_indices.push_back(column);
    a.values.push_back(static_cast<RealOf<Scalar>>(value));
  };
  for (int k = 1; k <= n; ++k) {
    const int next = k < n ? k + 1 : n / 2;
    if (diagonal != 0) add(k, k, diagonal);
    add(next, k, k % 3 + 1);
    add(k, next, (k % 3 + 1) * above);
  }
  return a;
}

template <class Scalar>
void write(const std::filesystem::path& folder, const std::string& type, int n) {
  const auto path = [&](const std::string& name) { return folder / (name + "-" + type); };
  const auto save = [&](const std::string& name, double diagonal, double above, Options options) {
    options.device = Device::cpu();
    options.ordering = Ordering::amd;
    auto f = factor(ring<Scalar>(n, diagonal, above).view(), options);
    f.save(path(name));
    if (std::is_same_v<Scalar, double>) f.analysis().save(path(name + "-analysis"));
    return f;
  };
  auto f = save("cholesky", 12, 1, {});
  f.update(SparseMatrix<Scalar>{{n, 1, {1, n}, {1, 1}}, {1, 2}}.view());
  f.save(path("updated"));
  save("lower", 12, 1, {.kind = Kind::spd, .triangle = Triangle::lower});
  save("mixed", 12, 1, {.precision = Precision::mixed});
  save("paired", 0, 1, {.kind = Kind::symmetric, .allow_singular = true});
  save("delayed", 1e-4, 1, {.kind = Kind::hermitian, .matching = Switch::off});
  save("static", 0, 1, {.static_pivot = 0.5, .pivot_signs = std::vector<std::int8_t>(n, 1)});
  save("matched", 1e-4, 3, {.kind = Kind::general, .matching = Switch::on});
  save("lu", 1e-4, 3, {.matching = Switch::off});
  save("singular", 0, 0, {.allow_singular = true});
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: load_seeds FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  write<double>(folder, "tiny", 4);
  write<double>(folder, "double", 24);
  write<float>(folder, "float", 16);
  write<std::complex<float>>(folder, "complex-float", 4);
  write<std::complex<double>>(folder, "complex-double", 12);
}
