/// Saved files as files: version 1 of the format, damage, and atomic writing.
#include <sys/resource.h>
#include <zlib.h>

#include <csignal>
#include <cstring>
#include <sstream>

#include "io/scratch.hpp"
#include "solver/any_factor.hpp"

namespace sunder::test {
namespace {

using SavedFile = Scratch;

const Options on_cpu{.device = Device::cpu()};
const std::filesystem::path version_1 = SUNDER_TEST_DATA "/version1";

Loaded load_bytes(const std::string& bytes) {
  std::istringstream input(bytes);
  return load(input, {Device::cpu()});
}

/// The bytes with `value` written at `offset`, and the checksum to match.
template <class T>
std::string forged(std::string bytes, std::size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof(value));
  const std::uint64_t checksum =
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size() - 16);
  std::memcpy(&bytes[bytes.size() - 8], &checksum, 8);
  return bytes;
}

std::string bytes_of(const Loaded& loaded) {
  std::ostringstream output;
  std::visit([&](const auto& saved) { saved.save(output); }, loaded);
  return output.str();
}

/// The matrices of the files: 40 rows, with these three diagonals.
Dense tridiagonal(Complex below, Complex on, Complex above) {
  Dense a(40, 40);
  for (int k = 0; k < 40; ++k) a(k, k) = on;
  for (int k = 1; k < 40; ++k) std::tie(a(k, k - 1), a(k - 1, k)) = std::pair(below, above);
  return a;
}

template <class Scalar>
void expect_stored(const char* name, const Dense& a, const char* kind) {
  SCOPED_TRACE(name);
  const Field field = field_of<Scalar>;
  auto f = std::get<Factor<Scalar>>(load(version_1 / name));
  EXPECT_EQ(f.report().kind, kind);
  const Inverse reference(a);
  EXPECT_NEAR(f.slogdet().logdet, reference.logdet, 40 * stable(field));
  EXPECT_LE(std::abs(f.slogdet().sign - reference.sign), close(field));
  const Dense b = random_dense(a.rows, 2, field);
  EXPECT_LE(errors_of(a, b, solved(f, b)).backward, stable(field));
  EXPECT_EQ(f.matrix(Part::L).column_starts.size(), 41);
  f.refactor(Sparse<Scalar>(40, nonzeros(times(a, 2, field))).values);
  EXPECT_LE(errors_of(times(a, 2, field), b, solved(f, b)).backward, stable(field));
}

TEST_F(SavedFile, Version1StillOpens) {
  expect_stored<double>("cholesky.sunder", tridiagonal(-1, 2, -1), "spd");
  expect_stored<float>("ldl.sunder", tridiagonal(1, 0, 1), "symmetric");
  expect_stored<Complex>("lu.sunder", tridiagonal({2, 1}, 0, -1), "general");
  const Analysis analysis = std::get<Analysis>(load(version_1 / "analysis.sunder"));
  const Sparse<double> a(40, nonzeros(tridiagonal(-1, 2, -1)));
  EXPECT_NEAR(Factor<double>(analysis, a.values).logdet(), std::log(41), 1e-13);
}

TEST_F(SavedFile, EveryCutAndEveryAlteredByteIsRefused) {
  const std::string whole = contents(version_1 / "ldl.sunder");
  for (std::size_t k = 0; k < whole.size(); ++k) {
    ASSERT_TRUE(throws<InputError>([&] { load_bytes(whole.substr(0, k)); }, "cut short")) << k;
    std::string altered = whole;
    altered[k] ^= 0x10;
    ASSERT_THROW(load_bytes(altered), InputError) << k;
  }
  std::string altered = whole;
  altered[100] ^= 1;
  EXPECT_FAILURE(load(file(altered)), InputError, "a.mtx is damaged");
  altered[8] = 2;
  EXPECT_FAILURE(load(file(altered)), InputError, "version 2");
  EXPECT_FAILURE(load(file(whole + "\n")), InputError, "added to");
  EXPECT_FAILURE(load(file("%%MatrixMarket matrix")), InputError, "is not an analysis or a factor");
  EXPECT_FAILURE(load(folder / "none"), InputError, "No such file");
  EXPECT_FAILURE(load(folder), InputError, "directory");
}

/// A checksum does not vouch for the program that wrote the file.
TEST_F(SavedFile, WrongContentsUnderARightChecksumNeverCrash) {
  int refused = 0;
  for (const char* name : {"cholesky.sunder", "ldl.sunder", "lu.sunder"}) {
    const std::string whole = contents(version_1 / name);
    for (std::size_t k = 16; k + 16 < whole.size(); k += 4) {
      const std::size_t at = k + (k % 3 == 0 ? 3 : 0);
      const std::string altered = forged(whole, at, static_cast<char>(whole[at] ^ 1 << k / 4 % 8));
      const auto use = []<class Scalar>(const Factor<Scalar>& f) {
        solved(f, random_dense(40, 1, field_of<Scalar>));
        f.inverse_diagonal(Array<Scalar>(40, 1).elements);
      };
      try {
        std::visit(
            [&](const auto& loaded) {
              if constexpr (requires { loaded.logdet(); }) use(loaded);
            },
            load_bytes(altered));
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 1000);
}

/// Among them are pivots that are zero, and reals that are beyond single precision.
TEST_F(SavedFile, ExtremeNumbersAreBadInputOrSurviveSavingAgain) {
  const Sparse<float> a(dominant(grid(2, 2), {}));
  for (const Kind kind : {Kind::spd, Kind::symmetric, Kind::general}) {
    const std::string whole = bytes_of(factor(a.view(), with(on_cpu, kind)));
    int accepted = 0;
    for (std::size_t k = 16; k + 24 <= whole.size(); k += 4) {
      for (const std::string& bytes : {forged(whole, k, 0.0), forged(whole, k, 1e-60),
                                       forged(whole, k, 1e60), forged(whole, k, INT32_MIN)}) {
        std::optional<Loaded> loaded;
        try {
          loaded = load_bytes(bytes);
        } catch (const InputError&) {
          continue;
        }
        ++accepted;
        ASSERT_NO_THROW(load_bytes(bytes_of(*loaded))) << "byte " << k;
      }
    }
    EXPECT_GT(accepted, 0);
  }
}

TEST_F(SavedFile, MatchedColumnsAndUpdatesAreRefusedTogether) {
  const std::string whole = contents(version_1 / "lu.sunder");
  constexpr std::size_t stored_entries = 848;
  ASSERT_EQ(whole[stored_entries], 78);
  EXPECT_FAILURE(load_bytes(forged(whole, stored_entries, 70)), InputError, "the matching");
}

TEST_F(SavedFile, ASaveThatFailsLeavesTheOldFile) {
  const Sparse<double> a(dominant(grid(30, 30), {}));
  Factor<double> f = factor(a.view(), with(on_cpu, Kind::spd));
  const std::filesystem::path path = file("the old contents");
  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small = {4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_FAILURE(f.save(path), InputError, "cannot write");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents(path), "the old contents");
  EXPECT_FAILURE(f.save(folder / "none" / "f"), InputError, "No such file");

  f.save(folder / "f.gz");
  EXPECT_EQ(std::get<Factor<double>>(load(folder / "f.gz")).logdet(), f.logdet());
  EXPECT_THROW(f.refactor(a.values, -1000), NotPositiveDefiniteError);
  EXPECT_FAILURE(f.save(path), NumericalError, "no factor");
  EXPECT_EQ(contents(path), "the old contents");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 2);
}

}  // namespace
}  // namespace sunder::test
