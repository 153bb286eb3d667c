#include <complex>
#include <vector>

#include "io/scratch.hpp"
#include "sunder/io.hpp"

namespace sunder {
namespace {

using BareFiles = Scratch;
using Reals = std::vector<double>;

TEST_F(BareFiles, TakesTripletsAsProgramsDumpThem) {
  for (const char* text : {
           "1 1 1500\n2 1 -0.25\n",
           "0 0 1500\n1 0 -0.25",
           "\xEF\xBB\xBFrow,column,value\r\n1,1,1500\r\n2,1,-0.25\r\n",
           "% stiffness\n\n\t1\t1\t+1.5D+03 # load\n% more\n2; 1; -.25\n",
           "   1.0000000e+00   1.0000000e+00   1.5000000e+03\n   2.0e+00   1.0e+00  -2.5e-01\n",
           "1 1 1000\n2 1 -0.25\n1 1 500\n",
       }) {
    const DenseMatrix<double> a = MatrixFile(file(text)).dense<double>();
    EXPECT_EQ(a.rows, 2) << text;
    EXPECT_EQ(a.values, (Reals{1500, -0.25, 0, 0})) << text;
  }
}

TEST_F(BareFiles, CountsFromZeroWhereverTheZeroOccurs) {
  const auto a = read_sparse<double>(file("1 1 5\n2 2 6\n1 0 7\n"));
  EXPECT_EQ(a.pattern.rows, 3);
  EXPECT_EQ(a.pattern.row_indices, (std::vector{2, 3, 2}));
  EXPECT_EQ(a.pattern.column_indices, (std::vector{2, 3, 1}));
}

TEST_F(BareFiles, TakesAFirstEntryThatIsNotQuiteTheNumbersOfColumns) {
  EXPECT_EQ(read_sparse<double>(file("0,1,2.0\n1,0,3\n")).values, (Reals{2, 3}));
}

TEST_F(BareFiles, TakesAFourthNumberForTheImaginaryPart) {
  for (const char* text : {"1 1 2 5\n", "1,1,2,5\n", "1 1 2.0,5\n", "1 1 2.000,5.000\n"}) {
    EXPECT_EQ(read_sparse<std::complex<double>>(file(text)).values.at(0), std::complex(2.0, 5.0));
  }
}

TEST_F(BareFiles, TakesAnExponentWithoutItsLetter) {
  EXPECT_EQ(read_dense<double>(file("0.25-100\n-1.5+200\n")).values, (Reals{0.25e-100, -1.5e200}));
}

TEST_F(BareFiles, TakesARowToALine) {
  const auto b = read_dense<double>(file("1 2 3\r\n\n% gap\n4, 5, +6"));
  EXPECT_EQ(std::pair(b.rows, b.columns), std::pair(2L, 3L));
  EXPECT_EQ(b.values, (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_SAYS(refusal([&] { return read_dense<double>(file("\n1 2\n3\n")); }),
              "line 3: expected 2 numbers as on line 2, but the line has 1 field");
  EXPECT_SAYS(refusal([&] { return read_dense<double>(file("NaN\n1\n")); }), "line 1: \"NaN\"");
  EXPECT_SAYS(refusal([&] { return read_dense<double>(file("1,5 2,5\n")); }), "decimal comma");
  EXPECT_SAYS(refusal([&] { return read_dense<double>(file("\tload\n0\t5\n")); }), "has no name");
  EXPECT_EQ(read_dense<double>(file("\tvalue\n\t5\n")).values, Reals{5});
}

TEST_F(BareFiles, TakesEmptyCellsThatMoveNoNumber) {
  for (const char* text :
       {",1,2\n,3,4\n", "dead load,live load\n1,2\n3,4\n", "\ta b\n\t1 2\n\t3 4\n",
        "Loads, wind, snow\n1 2\n3 4\n", "# an array real part\n1 2 #why?\n3 4\n", "1,2,,\n3,4\n",
        "1;2\n3;4; # a,,b\n", "1\t2\t\n3\t4\t\n", "1\t\t2\n3\t4\n", "1\t\t2\n3\t\t4\n",
        "\t1\t2\n3\t4\n", "1\t2\n\t3,\t4\n", "1 2\t\n\t\t3 4\n"}) {
    EXPECT_EQ(read_dense<double>(file(text)).values, (Reals{1, 3, 2, 4})) << text;
  }
}

TEST_F(BareFiles, RefusesEmptyCellsThatWouldMoveANumber) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"1,,3\n,5,6\n", "line 1: column 2 is empty; write 0"},
      {"1, ,3\n4, ,6\n", "line 1: column 2 is empty;"},
      {"a,b,c\n1,2,\n4,5,\n", "line 2: line 1 names 3 columns, but only 2 of them hold"},
      {"a\tb\tc\n1\t\t3\n", "line 2: line 1 names 3 columns"},
      {",load case\n0,5\n", "line 1: one column has no name"},
      {"1,#DIV/0!,3\n4,#DIV/0!,6\n", "line 1: \"#DIV/0!\" is not a number"},
      {"1\t2\t\n\t5\t6\n", "line 2: column 1 is empty, but not on line 1"},
      {"1;2\n4;;6\n", "line 2: column 2 is empty;"},
      {"1,2\n,5,6\n", "line 2: column 1 is empty, but not on line 1"},
      {",2,3\n4,5\n", "line 1: column 1 is empty, but not on line 2"},
      {"1,\r\n\r\n,4\r\n", "line 3: column 1 is empty, but not on line 1"},
      {"1\t\t3\n\t5\t6\n", "line 2: column 1 is empty, but not on line 1"},
      {"1\t2\t\n4\t\t6\n", "line 2: column 2 is empty, but not on line 1"},
  };
  for (const auto& test : cases) {
    EXPECT_SAYS(refusal([&] { return read_dense<double>(file(test.first)); }), test.second);
  }
  expect_refusals({
      {"1,1,5,\n2,2,,7\n", "line 2: column 3 is empty;"},
      {"1\t1\t5\t\n2\t2\t\t7\n", "line 2: column 3 is empty, but not on line 1"},
  });
}

TEST_F(BareFiles, TakesALastDiagonalEntryFirstIfItCannotBeTheSizes) {
  for (const double value : {1.0, 2.5, 5.0}) {
    const std::string text = "2 2 " + std::to_string(value) + "\n2 1 7\n1 1 8\n";
    EXPECT_EQ(read_sparse<double>(file(text)).values, (Reals{value, 7, 8}));
  }
}

TEST_F(BareFiles, NamesTheLineAndTheCause) {
  expect_refusals({
      {"% nothing\n", "line 1: the file is empty"},
      {"row column value\n", "line 1: the file has no numbers"},
      {",row,col,value\n0,0,0,4.5\n", "line 1: one column has no name"},
      {"   row col value\n0  0 0 4.5\n", "line 1: one column has no name"},
      {"index,row,col,value\n0,0,0,4.5\n", "line 1: column 1 is named \"index\""},
      {"n,row,col,value\n0,0,0,4.5\n", "line 1: column 2 is named \"row\""},
      {"row,value,col\n1,4,2\n", "line 1: column 2 is named \"value\""},
      {"\"Col\",\"Row\",\"Value\"\n1,2,3\n", "line 1: column 1 is named \"col\""},
      {"<html>\n", "line 1: \"<html>\" is not a number, and there is no Matrix Market"},
      {"1 1 1\n2 2", "line 2: expected \"row column value\" in a file with no header"},
      {"1 1 1\n2 2 1 0\n", "line 2: expected \"row column value\""},
      {"1 1 1 0\n2 2 1\n", "line 2: expected \"row column real imaginary\" as on line 1"},
      {"1 1 2,5\n", "line 1: \"2,5\" seems to have a decimal comma"},
      {"1;1;-2,5e3\n", "line 1: \"-2,5e3\" seems to have a decimal comma"},
      {"1 1 1,000.5\n", "line 1: \"1,000.5\" seems to have a decimal comma or a thousands"},
      {"1;1;1.000,5\n", "line 1: \"1.000,5\" seems to have a decimal comma"},
      {"1 1 1\n-1 1 1\n", "line 2: row -1 is outside"},
      {"1 1 1\n1 2.5 1\n", "line 2: \"2.5\" is not an integer"},
      {"1 1 1.5-2\n", "line 1: \"1.5-2\" is not a number"},
      {"1 4294967297 1\n", "line 1: column 4294967297 is outside"},
      {"0 0 1\n\n2000000000 1 1\n", "line 3: 2000000001 rows are more than the limit"},
      {"%\n2 2 2\n1 1 5\n2 2 6\n", "line 2: this could be an entry or the sizes"},
      {"2 2 2\n1 1 5\n2 2 6\n2 1 7\n", "line 1: this could be an entry or the sizes"},
      {"0,1,2\n0,0,4\n1,1,5\n", "line 1: this could be an entry or the numbers of the columns"},
      {"0\t1\t2\t3\n0\t0\t4\t0\n", "line 1: this could be an entry or the numbers"},
      {"1,1,4\n#REF!,1,7\n", "line 2: \"#REF!\" is not an integer"},
      {"1,1,4\n#N/A,#N/A,#N/A\n", "line 2: \"#N/A\" is not an integer"},
      {"1, 1, 4,5\n", "line 1: \"4,5\" seems to have a decimal comma"},
      {"2 2 4\n1 1 5\n2 2 6\n", "line 1: this could be an entry or the sizes"},
  });
}

}  // namespace
}  // namespace sunder
