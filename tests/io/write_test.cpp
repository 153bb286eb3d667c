#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <complex>
#include <csignal>
#include <cstring>
#include <limits>

#include "io/scratch.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

namespace fs = std::filesystem;
using Write = Scratch;

const DenseMatrix<double> small{2, 1, {0.1, -3}};
const std::string small_text = "%%MatrixMarket matrix array real general\n2 1\n0.1\n-3\n";

template <class Scalar>
void expect_same_bits(const fs::path& path) {
  using Real = RealOf<Scalar>;
  using Limits = std::numeric_limits<Real>;
  const std::vector<Real> parts{Real{1} / 3,   -Real{0},       Limits::denorm_min(),
                                Limits::max(), -Limits::min(), 7.038531e-26F};
  const std::size_t bytes = parts.size() * sizeof(Real);
  DenseMatrix<Scalar> written{1, static_cast<std::int64_t>(bytes / sizeof(Scalar)), {}};
  written.values.resize(written.columns);
  std::copy(parts.begin(), parts.end(), reinterpret_cast<Real*>(written.values.data()));
  write_matrix(path, written);
  const auto read = read_dense<Scalar>(path);
  ASSERT_EQ(std::pair(read.rows, read.columns), std::pair(written.rows, written.columns));
  EXPECT_EQ(std::memcmp(read.values.data(), parts.data(), bytes), 0) << path;
}

TEST_F(Write, ReadsBackToTheBit) {
  for (const char* name : {"x.mtx", "x.mtx.gz"}) {
    expect_same_bits<float>(folder / name);
    expect_same_bits<double>(folder / name);
    expect_same_bits<std::complex<float>>(folder / name);
    expect_same_bits<std::complex<double>>(folder / name);
  }
  EXPECT_TRUE(contents(folder / "x.mtx.gz").starts_with("\x1f\x8b"));
}

TEST_F(Write, GivesStandardText) {
  write_matrix(folder / "x", small);
  EXPECT_EQ(contents(folder / "x"), small_text);
  const SparsePattern corner{2, 3, {2}, {3}};
  write_matrix(folder / "x", SparseMatrix<std::complex<double>>{corner, {{1.5, -2}}});
  EXPECT_EQ(contents(folder / "x"),
            "%%MatrixMarket matrix coordinate complex general\n2 3 1\n2 3 1.5 -2\n");
}

TEST_F(Write, KeepsLinksAndPermissions) {
  const fs::path target = file("old");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, private_file);
  fs::create_symlink(target, folder / "link");
  write_matrix(folder / "link", small);
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(contents(target), small_text);
  EXPECT_EQ(fs::status(target).permissions(), private_file);
}

TEST_F(Write, AddsToARedirectedStandardStream) {
  const fs::path log = file("earlier\n");
  const int saved = dup(STDERR_FILENO);
  const int appending = open(log.c_str(), O_WRONLY | O_APPEND);
  dup2(appending, STDERR_FILENO);
  EXPECT_NO_THROW(write_matrix("/dev/stderr", small));
  dup2(saved, STDERR_FILENO);
  close(appending);
  close(saved);
  EXPECT_EQ(contents(log), "earlier\n" + small_text);
}

TEST_F(Write, LeavesTheOldFileWhenItFails) {
  const fs::path path = file("old");
  for (const std::int64_t rows : {100, 100'000}) {  // It fails on closing, or on the way.
    const DenseMatrix<double> large{rows, 1, std::vector(rows, 0.1)};
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit tight{64, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
    const std::string reason = refusal([&] { write_matrix(path, large); });
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_SAYS(reason, "a.mtx: File too large");
    EXPECT_EQ(contents(path), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  }
}

TEST_F(Write, LetsTheCallerKeepTheOldFile) {
  const fs::path path = file("old");
  const WriteOptions refusing{.before_replacing = [] { throw InputError("not now"); }};
  EXPECT_SAYS(refusal([&] { write_matrix(path, small, refusing); }), "not now");
  EXPECT_SAYS(refusal([&] { write_text(path, "new", refusing); }), "not now");
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Write, NamesWhatIsWrong) {
  EXPECT_SAYS(refusal([&] { write_matrix(folder / "none" / "x", small); }), "x: No such file");
  EXPECT_SAYS(refusal([&] { write_matrix(folder, small); }), "Is a directory");
  const DenseMatrix<double> short_of_values{2, 2, {1}};
  EXPECT_SAYS(refusal([&] { write_matrix(folder / "x", short_of_values); }), "4 entries but 1");
}

}  // namespace
}  // namespace sunder
