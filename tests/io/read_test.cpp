#include <complex>
#include <sstream>
#include <vector>

#include "io/scratch.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

using Read = Scratch;
using Complex = std::complex<double>;
using Reals = std::vector<double>;
using Complexes = std::vector<Complex>;

const std::string matrix = "%%MatrixMarket matrix ";
const std::string general = matrix + "coordinate real general\n";
const std::string symmetric = matrix + "coordinate real symmetric\n";

TEST_F(Read, KeepsCoordinatesAsTheFileNumbersThem) {
  const auto a = read_sparse<double>(file(general + "2 3 3\n2 3 -1.5\n1 1 0\n2 3 4\n"));
  EXPECT_EQ(a.pattern.row_indices, (std::vector{2, 1, 2}));
  EXPECT_EQ(a.pattern.column_indices, (std::vector{3, 1, 3}));
  EXPECT_EQ(a.values, (Reals{-1.5, 0, 4}));
  const PatternView view = a.view().pattern;
  EXPECT_EQ(std::tuple(view.format, view.rows, view.columns, view.entries, view.base),
            std::tuple(Format::coo, 2, 3, 3, 1));
  EXPECT_EQ(read_dense<double>(folder / "a.mtx").values, (Reals{0, 0, 0, 0, 0, 2.5}));
}

TEST_F(Read, MirrorsEachSymmetry) {
  const auto whole = [&](const std::string& text) {
    return read_dense<Complex>(file(matrix + text)).values;
  };
  const Complex z(2, 3);
  EXPECT_EQ(whole("coordinate complex symmetric\n2 2 2\n1 1 1 0\n2 1 2 3"),
            (Complexes{1, z, z, 0}));
  EXPECT_EQ(whole("coordinate complex hermitian\n2 2 1\n2 1 2 3"), (Complexes{0, z, conj(z), 0}));
  EXPECT_EQ(whole("coordinate complex hermitian\n2 2 1\n1 2 2 3"), (Complexes{0, conj(z), z, 0}));
  EXPECT_EQ(whole("coordinate integer skew-symmetric\n2 2 1\n2 1 7"), (Complexes{0, 7, -7, 0}));
  EXPECT_EQ(whole("coordinate real symmetric\n3 3 2\n2 1 4\n2 3 5"),
            (Complexes{0, 4, 0, 4, 0, 5, 0, 5, 0}));
  EXPECT_EQ(whole("array real general\n2 2\n1\n2\n3\n4"), (Complexes{1, 2, 3, 4}));
  EXPECT_EQ(whole("array real symmetric\n2 2\n1\n2\n3"), (Complexes{1, 2, 2, 3}));
  EXPECT_EQ(whole("array complex hermitian\n2 2\n1 0\n2 3\n4 0"), (Complexes{1, z, conj(z), 4}));
  EXPECT_EQ(whole("array real skew-symmetric\n3 3\n1\n2\n3"),
            (Complexes{0, 1, 2, -1, 0, 3, -2, -3, 0}));
}

TEST_F(Read, KeepsADiagonalThatLacksTheSymmetry) {
  const auto skew = file(matrix + "coordinate real skew-symmetric\n2 2 2\n1 1 5\n2 1 1\n");
  EXPECT_EQ(read_dense<double>(skew).values, (Reals{5, 1, -1, 0}));
  const auto hermitian = file(matrix + "coordinate complex hermitian\n1 1 1\n1 1 5 3\n");
  EXPECT_EQ(read_dense<Complex>(hermitian).values, (Complexes{{5, 3}}));
}

TEST_F(Read, MirrorsInItsOwnArraysAsInACopy) {
  MatrixFile read(file(matrix + "coordinate real skew-symmetric\n3 3 3\n2 1 4\n3 3 0\n2 3 5\n"));
  const auto copy = read.sparse<double>();
  for (const auto& a : {copy, std::move(read).sparse<double>()}) {
    EXPECT_EQ(a.pattern.row_indices, (std::vector{2, 1, 3, 2, 3}));
    EXPECT_EQ(a.pattern.column_indices, (std::vector{1, 2, 3, 3, 2}));
    EXPECT_EQ(a.values, (Reals{4, -4, 0, 5, -5}));
  }
}

TEST_F(Read, LeavesOutTheZerosOfAnArray) {
  const auto a = read_sparse<float>(file(matrix + "array real general\n2 2\n1\n0\n3\n0\n"));
  EXPECT_EQ(a.pattern.row_indices, (std::vector{1, 1}));
  EXPECT_EQ(a.pattern.column_indices, (std::vector{1, 2}));
  EXPECT_EQ(a.values, (std::vector{1.0F, 3.0F}));
}

TEST_F(Read, GivesAPatternButNoValuesOfAPatternFile) {
  const MatrixFile read(file(matrix + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"));
  EXPECT_EQ(read.pattern().row_indices, (std::vector{1, 2, 1}));
  EXPECT_EQ(read.pattern().column_indices, (std::vector{1, 1, 2}));
  EXPECT_SAYS(refusal([&] { return read.sparse<double>(); }), "only a pattern");
}

TEST_F(Read, TakesEmptyMatrices) {
  EXPECT_EQ(read_sparse<double>(file(general + "0 0 0\n")).pattern.entries(), 0);
  EXPECT_EQ(read_dense<double>(file(matrix + "array real general\n3 0\n")).rows, 3);
}

TEST_F(Read, TakesFilesAsPeopleSaveThem) {
  for (const std::string& text : {
           general + "2 2 2\n1 1 1500\n2 1 -0.25",
           "\xEF\xBB\xBF" + general + "2 2 2\n1 1 1500\n2 1 -0.25\n",
           matrix + "coordinate real general\r\n2 2 2\r\n1 1 1500\r\n2 1 -0.25\r\n",
           matrix + "coordinate real general\r2 2 2\r1 1 1500\r2 1 -0.25\r",
           "\n% a title\n  " + general + "%\n\n 2\t2\t2 \n\n% note\n1 1 1500 % load\n2 1 -.25\n\n#",
           "% stored as coordinate real general\n" + general + "2 2 2\n1 1 1500\n2 1 -0.25\n",
           general + "2,2,2\n1, 1, 1500\n2;1;-0.25;\n",
           general + "+2 +2 +2\n+1 01 +1.5D+03\n2 1 -2.5d-1\n",
           general + "2 2 2\n1 1 1.5E3\n2 1 -25.e-2\n",
           general + "%" + std::string(200'000, '-') + "\n2 2 2\n1 1 1500\n2 1 -0.25\n",
           std::string("%MATRIXMARKET  Matrix COORDINATE Real General\n2 2 2\n1 1 1500\n2 1 -0.25"),
       }) {
    EXPECT_EQ(read_dense<double>(file(text)).values, (Reals{1500, -0.25, 0, 0})) << text;
  }
}

TEST_F(Read, TakesANumberThatIsTooSmallForZero) {
  EXPECT_EQ(read_sparse<double>(file(general + "1 1 1\n1 1 1e-400\n")).values, Reals{0});
}

TEST_F(Read, NamesTheLineAndTheCause) {
  expect_refusals({
      {"", "line 1: the file is empty"},
      {matrix + "coordinate real\n", "line 1: the banner needs four words"},
      {matrix + "coordinate quaternion general\n", "line 1: the banner has \"quaternion\""},
      {matrix + "array pattern general\n", "line 1: an array cannot be a pattern"},
      {"%%Matrix Market matrix coordinate real symmetric\n2 2 1\n1 1 2\n2 2 4\n",
       "line 1: a banner must start with"},
      {"% title\n%%MatrixMarkt matrix Array Real General\n1 1\n5\n", "line 2: a banner must start"},
      {general, "line 1: the file ends before its sizes"},
      {general + "2 2\n", "line 2: expected the sizes"},
      {general + "-2 2 0\n", "line 2: the number of rows is negative"},
      {general + "2 2000000001 0\n", "line 2: 2000000001 columns are more than the limit"},
      {general + "2 2 99999999999999999999\n", "line 2: \"99999999999999999999\" is not an int"},
      {general + "2 2 9000000000000000000\n1 1 1\n", "line 3: the file ends after 1 of the 9"},
      {matrix + "array real general\n2000000000 2000000000\n1\n", "line 3: the file ends after 1"},
      {symmetric + "2 3 0\n", "line 2: a 2 x 3 matrix cannot"},
      {general + "2 2 1\n1 1 1\n\n2 2 1\n",
       "line 5: there are more entries than the 1 that line 2"},
      {general + "2 2 1\n1 1", "line 3: expected \"row column value\", but the line has 2"},
      {general + "2 2 1\n1 1 2,5\n", "line 3: \"2,5\" seems to have a decimal comma"},
      {general + "2 2 1\n1 1 2 5\n", "line 3: expected \"row column value\", but the line has 4"},
      {matrix + "array complex general\n1 1\n1\n", "line 3: expected \"real imaginary\""},
      {general + "2 2 1\r\n\r\n0 1 1\r\n", "line 4: row 0 is outside 1 to 2; this format counts"},
      {general + "2 2 1\n1 3 1\n", "line 3: column 3 is outside 1 to 2"},
      {general + "2 2 1\n1.5 1 1\n", "line 3: \"1.5\" is not an integer"},
      {general + "2 2 1\n1 1 1.5e", "line 3: \"1.5e\" is not a number"},
      {general + "2 2 1\n1 1 +-1\n", "line 3: \"+-1\" is not a number"},
      {general + "2 2 1\n1 1 50%\n", "line 3: \"50%\" is not a number"},
      {general + "2 2 1\n1 1 1.#INF\n", "line 3: \"1.#INF\" is not a number"},
      {general + "2 2 1\n1 1 NaN\n", "line 3: \"NaN\" is not finite"},
      {general + "2 2 1\n1 1 1e400\n", "line 3: \"1e400\" is not finite"},
      {general + std::string(1 << 24, '1'), "line 2: the line is longer than the limit"},
      {symmetric + "2 2 3\n1 2 5\n% gap\n2 2 1\n2 1 5\n",
       "line 6: entry (2, 1) mirrors the one on line 3"},
  });
}

TEST_F(Read, CountsLinesAcrossItsBuffers) {
  // With each padding the ends of the lines fall elsewhere, once between a CR and its LF.
  for (int padding = 0; padding < 7; ++padding) {
    std::string text = general + std::string(padding, ' ') + "1 1 30001\r\n";
    for (int entry = 0; entry < 30'000; ++entry) text += "1 1 1\r\n";
    EXPECT_SAYS(refusal([&] { return MatrixFile(file(text + "1 1 x")); }), "line 30003: \"x\"");
  }
}

TEST_F(Read, RefusesWhatTheScalarCannotHold) {
  const MatrixFile complex(file(matrix + "array complex general\n1 1\n1 2\n"));
  EXPECT_SAYS(refusal([&] { return complex.dense<double>(); }), "complex values");
  const MatrixFile large(file(general + "2 2 1\n2 1 1e300\n"));
  EXPECT_SAYS(refusal([&] { return large.sparse<float>(); }), "(2, 1) is too large for single");
  const MatrixFile faint(file(general + "2 2 1\n2 1 1e-60\n"));
  EXPECT_SAYS(refusal([&] { return faint.dense<float>(); }), "(2, 1) is too small for single");
  const MatrixFile wide(file(general + "2000000000 2000000000 1\n1 1 1\n"));
  EXPECT_SAYS(refusal([&] { return wide.dense<double>(); }), "more zeros than the limit");
}

TEST_F(Read, RefusesWhatIsNoWholeFile) {
  EXPECT_SAYS(refusal([&] { return MatrixFile(folder / "none"); }), "none: No such file");
  EXPECT_SAYS(refusal([&] { return MatrixFile(folder); }), "Is a directory");
  write_matrix(folder / "b.gz", DenseMatrix<double>{3, 1, {1, 2, 3}});
  const std::string packed = contents(folder / "b.gz");
  const std::string cut = packed.substr(0, packed.size() - 4);
  EXPECT_SAYS(refusal([&] { return MatrixFile(file(cut)); }), "damaged or cut gzip file");
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_SAYS(refusal([&] { return MatrixFile(file(damaged)); }), "damaged or cut gzip file");
}

TEST_F(Read, TakesIndicesBareOrAsAnArray) {
  for (const std::string& text : {std::string("3 1 2"), std::string("# order\n3,\r\n1\n\n2\n"),
                                  matrix + "array integer general\n3 1\n3\n1\n2\n"}) {
    EXPECT_EQ(read_indices(file(text)), (std::vector<std::int64_t>{3, 1, 2})) << text;
  }
  EXPECT_SAYS(refusal([&] { return read_indices(file("1\n2.5\n")); }), "line 2: \"2.5\"");
  EXPECT_SAYS(refusal([&] { return read_indices(file(general + "1 1 0")); }), "array of integers");
}

TEST_F(Read, FindsThePublishedCountsInTheCorpusOfFormats) {
  const char* corpus = std::getenv("SUNDER_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "SUNDER_CORPUS is not set";
  std::ifstream index(std::filesystem::path(corpus) / "index.tsv");
  int files = 0;
  for (std::string line; std::getline(index, line);) {
    std::istringstream fields(line);
    std::string name, rows;
    std::int64_t entries = 0;
    if (!(fields >> name >> rows >> entries)) continue;
    if (!name.starts_with("formats/")) continue;
    const SparsePattern pattern = MatrixFile(std::filesystem::path(corpus) / name).pattern();
    EXPECT_EQ(pattern.rows, std::stol(rows)) << name;
    EXPECT_EQ(pattern.entries(), entries) << name;
    ++files;
  }
  EXPECT_GE(files, 24);
}

}  // namespace
}  // namespace sunder
