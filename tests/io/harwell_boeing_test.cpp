#include <complex>
#include <vector>

#include "io/scratch.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

using HarwellBoeing = Scratch;
using Complex = std::complex<double>;
using Reals = std::vector<double>;
using Complexes = std::vector<Complex>;

/// The 2 x 2 matrix with entries (1, 1), (2, 1) and (2, 2). Its values start on line 7.
std::string lower(const std::string& type, const std::string& format, const std::string& values) {
  return "1 title\n 3 1 1 1\n" + type + " 2 2 3 0\n(3I2) (3I1) " + format + "\n 1 3 4\n122\n" +
         values;
}

/// The same with the values 1, 2 and 3, and right-hand sides that start on line 9.
std::string with_b(const std::string& fifth_line, const std::string& arrays) {
  return "title\n 4 1 1 1 1\nRUA 2 2 3 0\n(3I2) (3I1) (3F3.0) (4F3.0)\n" + fifth_line +
         "\n 1 3 4\n122\n 1. 2. 3.\n" + arrays;
}

TEST_F(HarwellBoeing, ReadsFieldsAsFortranDoes) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"(3E8.1)", " 1.5E+03-2.5E-01 4.0E+00"},
      {"(1P3D8.1)", " 1.5D+03-2.5D-01 4.0D+00\r\n"},
      {"(1p,2es9.1e3)", " 1.5e+003-2.5e-001\n 4.0e+000\n"},
      {"(3E8.1)", " 1.5+003-2.5-001 4.0E 00\n"},
      {"(3F6.2)", "150000   -25   400\n"},
      {"(1P,3F6.1)", "15000.  -2.5  40.0\n"},
      {"(2X,3F5.2)", "  1500.-0.25   4.\n"},
      {"(3(1X,G7.1))", "  1500.0   -0.25  4.0E+0\n"},
      {"(2F5.2)", "1500.-0.25CARD0007\n  4.0     CARD0008\n"},
      {"(3E25.16)", "1500 -0.25 4\n"},
      {"(3F4.1)", "1500 -0.25 4\n"},
      {"(8e)", "1500\n-0.25 4\n"},
  };
  for (const auto& [format, values] : cases) {
    EXPECT_EQ(read_dense<double>(file(lower("RUA", format, values))).values,
              (Reals{1500, -0.25, 0, 4}))
        << format << values;
  }
}

TEST_F(HarwellBoeing, SeesACutWhereFieldsDoNotFillTheirColumns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"(1P2D9.2)", " 0.0     -2.50D-01\n 1.25D+00"},
      {"(2E11.2)", "  0.00E+00 -2.50E-01\n  1.25E+00"},
      {"(2E11.2)", " 0.00E+00 -2.50E-01\n 1.25E+00"},
      {"(1G11.3)", "  0.000    \n -0.250    \n   1.25    "},
  };
  for (const auto& [format, values] : cases) {
    const std::string whole = lower("RUA", format, values);
    EXPECT_EQ(read_sparse<double>(file(whole)).values, (Reals{0, -0.25, 1.25}));
    for (std::size_t cut = 1; cut < 8; ++cut) {
      const std::string text = whole.substr(0, whole.size() - cut);
      const bool at_exponent = text.ends_with('E') || text.ends_with('D');
      EXPECT_SAYS(refusal([&] { return MatrixFile(file(text)); }),
                  at_exponent ? "ends early" : "the file ends in the middle of a line");
    }
  }
}

TEST_F(HarwellBoeing, ReadsEachType) {
  const auto whole = [&](const char* type, const char* format, const char* values) {
    return read_dense<Complex>(file(lower(type, format, values))).values;
  };
  const Complex z(2, 3);
  EXPECT_EQ(whole("isa", "(3I2)", " 1-2 3\n"), (Complexes{1, -2, -2, 3}));
  EXPECT_EQ(whole("RZA", "(3F3.0)", " 0. 2. 0.\n"), (Complexes{0, 2, -2, 0}));
  EXPECT_EQ(whole("CSA", "(4F2.0)", "1.0.2.3.\n4.0.\n"), (Complexes{1, z, z, 4}));
  EXPECT_EQ(whole("cha", "(5F2.0)", "1.0.2.3.4.\n0.\n"), (Complexes{1, z, conj(z), 4}));
  const MatrixFile pattern(file(lower("PSA", "", "")));
  EXPECT_EQ(pattern.field(), MatrixFile::Field::pattern);
  EXPECT_EQ(pattern.pattern().row_indices, (std::vector{1, 2, 1, 2}));
  EXPECT_EQ(pattern.right_hand_sides(), nullptr);
}

TEST_F(HarwellBoeing, ReadsItsRightHandSides) {
  const auto b = [&](const char* fifth_line, const char* arrays) {
    const auto held = MatrixFile(file(with_b(fifth_line, arrays))).right_hand_sides();
    return held ? held->dense<double>().values : Reals{};
  };
  EXPECT_EQ(b("F    3", " 1. 2. 3. 4.\n 5. 6.\n"), (Reals{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(b("FGX  1 0", " 1. 2.\n 0. 0.\n 1. 0.\n"), (Reals{1, 2}));
  EXPECT_EQ(b("F X  1 0", " 1. 2.\n 1. 0.\n"), (Reals{1, 2}));
  EXPECT_EQ(b("MNN  2 2", " 1 2 3\n21\n 7. 8.\n"), (Reals{0, 7, 8, 0}));
}

TEST_F(HarwellBoeing, ReadsASupplementaryFileOfRightHandSides) {
  EXPECT_EQ(read_dense<double>(file("title\nrhsrd case r 2 2 4\n(3F3.0)\n 1. 2. 3.\n 4.\n")).values,
            (Reals{1, 2, 3, 4}));
  const char* sparse = "title\nrhsrs      c 2 1 1\n(2I2) (1I2) (2F3.0)\n 1 2\n 2\n 5. 6.\n";
  EXPECT_EQ(read_dense<Complex>(file(sparse)).values, (Complexes{0, {5, 6}}));
}

TEST_F(HarwellBoeing, NamesTheLineAndTheCause) {
  const std::string top = "title\n 3 1 1 1\n";
  const std::string pattern = top + "PSA 2 2 3\n(3I2) (2I2)\n";
  expect_refusals({
      {top + "RSE 2 2 3 9\n", "line 3: the matrix is elemental"},
      {top + "RSA 2 3 3\n", "line 3: a 2 x 3 matrix cannot"},
      {top + "RUA 2 2\n", "line 3: expected the type, rows, columns and entries"},
      {top + "RUA 3000000000 2 3\n", "line 3: 3000000000 rows are more than the limit"},
      {top + "RUA 2 2 3\n", "line 3: the file ends before the formats"},
      {top + "PUA 2 2000000000 3\n(1I1) (1I1)\n1\n", "line 5: the file ends after 1 of the 2"},
      {top + "PUA 1 1 900000000000\n(2I15) (1I1)\n1 900000000001\n", "line 5: the file ends after"},
      {lower("RUA", "", ""), "line 4: expected 3 Fortran formats"},
      {lower("RUA", "(3A8)", ""), "line 4: \"(3a8)\" is not a Fortran format"},
      {pattern + " 0 2 3\n", "line 5: the first column pointer is 0"},
      {pattern + " 1 5 4\n", "line 5: the column pointers fall from 5 to 4"},
      {pattern + " 1 2 3\n", "line 5: the column pointers end after 2 entries, but the header"},
      {pattern + " 1 3 4\n 1 3\n", "line 6: row 3 is outside 1 to 2"},
      {pattern + " 1 3 4\n 1 2\n 1\n", "line 6: entry (2, 1) mirrors the one on line 7"},
      {lower("RUA", "(3F4.1)", ""), "line 6: the file ends after 0 of the 3 values"},
      {lower("RUA", "(3F4.1)", " 1.0 2.0\n"), "line 7: expected 3 values, but the line has 2"},
      {lower("RUA", "(3F4.1)", " 1.0 2.0 3."), "line 7: the file ends in the middle of a line"},
      {lower("RUA", "(3F4.1)", "1500 -0.25\n"), "line 7: expected 3 values of 4 columns each"},
      {lower("RUA", "(4F4.1)", " 1.0 2.0 3.0 4.0\n"), "line 7: there are more values than the 3"},
      {lower("RUA", "(3F4.1)", " 1.0 2.0 3.0\n 4.0\n"), "line 8: the file goes on"},
      {lower("RUA", "(3F4.1)", " 1.0**** 3.0\n"), "line 7: \"****\" is not a number"},
      {lower("RUA", "(3F4.1)", " 1.0 2.E 3.0\n"), "line 7: \"2.E\" is not a number"},
      {with_b("Q    1", ""), "line 5: right-hand sides are F or M"},
      {with_b("F    2000000000", " 1. 2. 3. 4.\n"), "line 9: the file ends after 4 of the 4000"},
      {with_b("FG   1", " 1. 2.\n"), "line 9: the file ends after 0 of the 2 values of guesses"},
      {"title\nordr  case i 2 1 2\n(2I2)\n", "line 2: the file holds supplementary data of type"},
  });
}

}  // namespace
}  // namespace sunder
