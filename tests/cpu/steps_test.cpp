/// The host's own forms of steps, against the steps as they are written for every device.
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "cpu/algebra.hpp"
#include "cpu/entry_steps.hpp"
#include "cpu/row_steps.hpp"
#include "plan/algebra.hpp"

namespace sunder::test {
namespace {

using cpu::InstructionSet;
using Numbers = std::vector<double>;

constexpr Index n = 700;

/// Every NaN is the same here.
std::vector<unsigned long long> bits(const Numbers& numbers) {
  std::vector<unsigned long long> all;
  all.reserve(numbers.size());
  for (const double x : numbers) all.push_back(bits_of(std::isnan(x) ? NAN : x));
  return all;
}

Numbers trial_norms(const std::vector<ColumnProgress>& progress) {
  Numbers all;
  for (const ColumnProgress& column : progress) {
    const ColumnNorms& of = column.trial;
    for (const LargestSize norm :
         {of.residual, of.solution, of.right_side, of.matrix, of.componentwise, of.omega1,
          of.omega2, of.rowwise, of.scaled_solution, of.scaled_right_side}) {
      all.push_back(norm.get());
    }
  }
  return all;
}

/// A move redoes rows with a number out of range one by one, which would hide a fault in the rest.
enum class Range { ordinary, past_float, extreme };

/// The doubles in one number.
template <class W>
constexpr Offset parts = is_complex<W> ? 2 : 1;

template <class W = double, class Step>
void run_plainly(const Step& step, Offset rows, Offset columns) {
  for (Offset row = 0; row < rows; ++row) {
    for (Offset column = 0; column < columns; ++column) step.template run<W>(row, column);
  }
}

/// A random unsymmetric matrix with empty rows, stored zeros, and a row that is summed in parts.
class Steps : public testing::Test {
 protected:
  Steps() {
    std::vector<std::map<Index, Offset>> rows(n);
    const auto add = [&](Index i, Index j) {
      if (rows[i].contains(j)) return;
      const Offset slot = 2 * std::ssize(entry_rows);
      rows[j][i] = slot + 1;
      rows[i][j] = slot;
      entry_rows.push_back(i);
      entry_columns.push_back(j);
      values.push_back(number());
      values.push_back(i == j ? values.back() : number());
    };
    for (Index i = 10; i < n; ++i) {
      add(n - 1, i);
      for (int k = 0; k < 3; ++k) add(i, between(10, i));
    }
    for (const auto& row : rows) {
      for (const auto& [column, slot] : row) {
        columns_of_rows.push_back(column);
        slots.push_back(slot);
      }
      row_start.push_back(std::ssize(slots));
    }
    for (Offset k = row_start[n - 1]; k < row_start[n]; k += row_part_length) {
      part_begin.push_back(k);
      part_end.push_back(std::min(k + row_part_length, row_start[n]));
    }
    pattern.size = n;
    pattern.entries = std::ssize(entry_rows);
    pattern.entry_rows = entry_rows.data();
    pattern.entry_columns = entry_columns.data();
    pattern.row_start = row_start.data();
    pattern.columns = columns_of_rows.data();
    pattern.slots = slots.data();
    pattern.parts = std::ssize(part_begin);
    pattern.part_begin = part_begin.data();
    pattern.part_end = part_end.data();
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random); }
  double number() {
    if (between(0, 4) == 0) return 0;
    return std::ldexp(std::normal_distribution()(random), between(-30, 30));
  }
  /// Row-major. Some columns hold a NaN, an infinity, a huge number, or only zeros or tiny numbers.
  template <class W>
  Numbers block(Offset columns) {
    const Offset width = columns * parts<W>;
    Numbers all = ordinary(n * width);
    for (Offset j = 0; j < width; j += parts<W>) {
      const int sort = between(0, 9);
      if (sort < 3) {
        all[between(0, n - 1) * width + j + between(0, parts<W> - 1)] =
            std::array{0.0 + NAN, HUGE_VAL, 1e305}[sort];
      }
      for (Offset k = 0; sort >= 8 && k < n * parts<W>; ++k) {
        all[k / parts<W> * width + j + k % parts<W>] *= sort == 8 ? 0 : 1e-160;
      }
    }
    return all;
  }
  Numbers ordinary(Offset count) {
    Numbers all(count);
    for (double& x : all) x = number();
    return all;
  }
  /// If extreme, two of them are past the range of a double.
  std::vector<int> exponents(Offset count, Range range = Range::extreme) {
    std::vector<int> all(count);
    for (int& exponent : all) exponent = between(-40, 40);
    if (range != Range::extreme) return all;
    all[20] = 1030;
    all[21] = -1030;
    return all;
  }
  static std::vector<InstructionSet> sets() {
    std::vector all = {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512};
    std::erase_if(all, [](InstructionSet set) { return cpu::kernels_for<double>(set) == nullptr; });
    return all;
  }

  template <class W>
  void correct_and_measure();
  template <class W>
  void move(Range range);
  template <class W, class From, class To>
  void convert(Range range);
  template <class W>
  void find_exponents();
  template <class W>
  static void keep_best();

  std::mt19937 random{8};
  std::vector<Index> entry_rows, entry_columns, columns_of_rows;
  std::vector<Offset> row_start = {0};
  std::vector<Offset> slots, part_begin, part_end;
  Numbers values;
  MatrixPattern pattern = {};
};

template <class W>
void Steps::correct_and_measure() {
  while (std::ssize(values) < 2 * pattern.entries * parts<W>) values.push_back(number());
  for (const Offset columns : {4, 7, 8, 31, 48, 77, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}) {
    const Numbers start = block<W>(columns);
    Numbers b = block<W>(columns);
    const Numbers correction = block<W>(columns);
    const std::vector<int> powers =
        exponents(n, columns % 2 == 0 ? Range::ordinary : Range::extreme);
    const bool transposed = columns == 7 || (columns == 1 && between(0, 1) == 0);
    const bool first = columns == 8 || (columns == 1 && between(0, 1) == 0);
    const bool single = columns == 31 || (columns == 1 && between(0, 2) == 0);
    const auto refine = [&](const auto& run) {
      Numbers x = start;
      Numbers r = correction;
      std::vector<ColumnProgress> all(columns);
      for (Offset j = 0; j < columns; ++j) all[j].active = j % 5 != 2;
      std::vector<RowSums> part_sums(pattern.parts * columns);
      const auto view = [&](Numbers& array) { return Columns{array.data(), false, columns, 1}; };
      const Progresses progress{all.data(), {}, columns};
      const RowPieces pieces{n, columns == 1 ? 30 : 32};
      const Product product{pattern,  values.data(), transposed,
                            x.data(), columns,       part_sums.data()};
      run(
          AddCorrection{
              view(r), view(x), first, single, {powers.data(), nullptr, -1}, progress, pieces},
          pieces.count());
      run_plainly<W>(SumRowParts{product}, pattern.parts, columns);
      run(
          FindResidual{
              product, view(b), view(r), 1e-3, {powers.data(), nullptr, 1}, progress, pieces},
          pieces.count());
      return std::tuple(bits(x), bits(r), bits(trial_norms(all)));
    };
    const auto expected =
        refine([&](const auto& step, Offset count) { run_plainly<W>(step, count, columns); });
    for (const InstructionSet set : sets()) {
      EXPECT_TRUE(expected == refine([&](const auto& step, Offset count) {
                    EXPECT_TRUE(cpu::run_across<W>(step, {0, count, columns}, set));
                  }))
          << columns << " columns";
    }
    const auto algebra = cpu::make_algebra(2);
    EXPECT_TRUE(expected == refine([&](const auto& step, Offset count) {
                  algebra->run(step, is_complex<W>, count, columns, {});
                }))
        << columns << " columns, in long pieces";
  }
}

TEST_F(Steps, CorrectAndMeasureAcrossRowsToTheBit) {
  correct_and_measure<double>();
  correct_and_measure<WideComplex>();
}

template <class W>
void Steps::move(Range range) {
  enum Target { in_place, by_columns, by_rows };
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  const std::vector<int> powers = exponents(n, range);
  const bool extreme = range == Range::extreme;
  for (const auto& [columns, target] : std::vector<std::pair<Offset, Target>>{
           {19, in_place}, {19, by_columns}, {19, by_rows}, {1, in_place}, {1, by_rows}}) {
    Numbers start = extreme ? block<W>(columns) : ordinary(n * columns * parts<W>);
    if (extreme) start[between(0, n - 1)] = NAN;
    const bool conjugated = target != by_rows || columns == 1;
    const auto moved = [&](const auto& run) {
      Numbers from = start;
      Numbers to(from.size());
      FirstPlace input = {};
      FirstPlace output = {};
      const Columns source{from.data(), false, columns, 1, order.data()};
      const std::array targets = {source, Columns{to.data(), false, 1, n},
                                  Columns{to.data(), false, columns, 1}};
      run(MoveColumns{.from = source,
                      .to = targets[target],
                      .conjugated = conjugated,
                      .powers = {powers.data(), nullptr, 1},
                      .input = {&input, n, 3},
                      .output = {&output, n, 3}});
      EXPECT_EQ(input.found(), extreme);
      return std::tuple(bits(from), bits(to), input.get(), output.get());
    };
    EXPECT_TRUE(moved([&](const auto& step) { run_plainly<W>(step, n, columns); }) ==
                moved([&](const auto& step) {
                  EXPECT_TRUE(cpu::run_across<W>(step, {0, n, columns}, InstructionSet::baseline));
                }));
  }
}

TEST_F(Steps, MoveAcrossRowsAndNoteTheSameFaults) {
  for (const Range range : {Range::ordinary, Range::extreme}) {
    move<double>(range);
    move<WideComplex>(range);
  }
}

template <class W, class From, class To>
void Steps::convert(Range range) {
  constexpr Offset row = 300;
  std::vector<int> powers = exponents(n, range);
  if (range == Range::extreme) powers[100] = 126;
  powers[200] = -140;
  powers[row] = 60;
  for (const Offset columns : {1, 19, 21, range == Range::extreme ? 259 : 257}) {
    const bool by_rows = columns != 21;
    Numbers start = ordinary(n * columns * parts<W>);
    if (range != Range::ordinary) {
      start[(row + 1) * columns * parts<W> - 1] = range == Range::extreme ? NAN : 0x1p100;
    }
    std::vector<From> from(start.begin(), start.end());
    std::vector<LargestExponent> of_columns(columns);
    for (LargestExponent& exponent : of_columns) exponent.take(between(-20, 20));
    const auto moved = [&](const auto& run) {
      std::vector<To> to(from.size());
      FirstPlace input = {};
      FirstPlace output = {};
      run(MoveColumns{
          {from.data(), std::is_same_v<From, float>, columns, 1},
          {to.data(), std::is_same_v<To, float>, by_rows ? columns : 1, by_rows ? 1 : n},
          by_rows,
          {powers.data(), nullptr, 1},
          of_columns.data(),
          by_rows ? -1 : 0,
          {&input, n, 3},
          {&output, n, 3}});
      if (range == Range::past_float && std::is_same_v<To, float>) {
        EXPECT_EQ(output.get(), (3 + columns - 1) * n + row);
      } else {
        EXPECT_EQ(output.found(), range == Range::extreme);
      }
      return std::tuple(bits({to.begin(), to.end()}), input.get(), output.get());
    };
    EXPECT_TRUE(moved([&](const auto& step) { run_plainly<W>(step, n, columns); }) ==
                moved([&](const auto& step) {
                  EXPECT_TRUE(cpu::run_across<W>(step, {0, n, columns}, InstructionSet::baseline));
                }));
  }
}

TEST_F(Steps, MoveToAndFromSinglePrecision) {
  for (const Range range : {Range::ordinary, Range::past_float, Range::extreme}) {
    convert<double, double, float>(range);
    convert<double, float, double>(range);
    convert<double, float, float>(range);
    convert<WideComplex, double, float>(range);
    convert<WideComplex, float, double>(range);
  }
}

template <class W>
void Steps::find_exponents() {
  constexpr Offset rows = 10;
  std::vector<int> powers = exponents(n);
  std::fill_n(powers.begin() + 50, 2 * rows, -600);
  for (const Offset columns : {1, 19, 259}) {
    Numbers from = block<W>(columns);
    for (Offset first = 0; first < n; first += rows) {
      const auto found = [&](const auto& run) {
        std::vector<LargestExponent> largest(columns);
        run(
            FindColumnExponents{
                {from.data(), false, columns, 1}, {powers.data(), nullptr, 1}, largest.data()},
            cpu::StepRange{first, first + rows, columns});
        std::vector<int> all(columns);
        std::ranges::transform(largest, all.begin(), &LargestExponent::biased);
        return all;
      };
      ASSERT_EQ(found(cpu::run_plainly<W, FindColumnExponents>),
                found([](const auto& step, cpu::StepRange range) {
                  EXPECT_TRUE(cpu::run_across<W>(step, range, InstructionSet::baseline));
                }));
    }
  }
}

TEST_F(Steps, FindTheSameExponentsOfColumns) {
  find_exponents<double>();
  find_exponents<WideComplex>();
}

template <class W>
void Steps::keep_best() {
  constexpr Offset columns = 5;
  for (const Offset worse : {3, -1}) {
    Numbers trial(n * columns * parts<W>, 1);
    Numbers best(n * columns * parts<W>, 2);
    std::vector<ColumnProgress> all(columns);
    for (Offset j = 0; j < columns; ++j) all[j].trial_is_best = j != worse;
    cpu::make_algebra(1)->run(KeepBest{{trial.data(), false, columns, 1},
                                       {best.data(), false, columns, 1},
                                       {all.data(), {}, columns}},
                              is_complex<W>, n, columns, {});
    for (Offset k = 0; k < std::ssize(best); ++k)
      ASSERT_EQ(best[k], k / parts<W> % columns == worse ? 2 : 1);
  }
}

TEST_F(Steps, KeepOnlyTheTrialsThatAreBest) {
  keep_best<double>();
  keep_best<WideComplex>();
}

TEST_F(Steps, FindTheSameLargestByLinesAsByEntries) {
  constexpr Offset candidates = 2;
  std::vector<int> rows = exponents(candidates * n);
  std::vector<int> columns = exponents(candidates * n);
  for (const ScalingRound kind : {ScalingRound::rows, ScalingRound::columns,
                                  ScalingRound::symmetric, ScalingRound::uniform}) {
    const auto find = [&](const auto& run) {
      std::vector<LargestExponent> largest(candidates * n);
      int* const others = (kind == ScalingRound::symmetric ? rows : columns).data();
      run(FindLargest{
          pattern, values.data(), {n, rows.data(), others, largest.data(), nullptr}, kind, 0});
      std::vector<int> all(largest.size());
      std::ranges::transform(largest, all.begin(), &LargestExponent::biased);
      return all;
    };
    EXPECT_EQ(find([&](const auto& step) { run_plainly(step, pattern.entries, candidates); }),
              find([&](const auto& step) {
                cpu::make_algebra(2)->run(step, false, pattern.entries, candidates, {});
              }));
  }
}

TEST_F(Steps, ReachTheSameScalingWithoutReadingSettledLines) {
  constexpr Offset candidates = 2;
  values[40] = DBL_TRUE_MIN;
  const std::vector<int> start = exponents(candidates * n);
  const auto equilibrate = [&](bool plainly, bool forgetting) {
    std::vector<int> rows = start;
    std::vector<LargestExponent> largest(candidates * n);
    ScalingFindings findings = {};
    const Scaling scaling{n, rows.data(), rows.data(), largest.data(), &findings};
    const auto run = [&](const auto& step, Offset count) {
      if (plainly) return run_plainly(step, count, candidates);
      cpu::make_algebra(2)->run(step, false, count, candidates, {});
    };
    for (int round = 0; round < most_scaling_rounds; ++round) {
      if (forgetting) std::ranges::fill(largest, LargestExponent{});
      run(FindLargest{pattern, values.data(), scaling, ScalingRound::symmetric, round},
          pattern.entries);
      run(Rescale{scaling, ScalingRound::symmetric, round}, n);
    }
    EXPECT_EQ(findings.changed[4], 1);
    return rows;
  };
  const std::vector<int> expected = equilibrate(true, true);
  EXPECT_EQ(equilibrate(true, false), expected);
  EXPECT_EQ(equilibrate(false, false), expected);
}

TEST_F(Steps, GatherAndScaleTheSameEntries) {
  const Offset entries = pattern.entries;
  std::vector<Source> sources(entries);
  std::vector<Source> mirrors(entries);
  for (Offset e = 0; e < entries; ++e) {
    const int above = between(0, 1);
    const bool diagonal = entry_rows[e] == entry_columns[e];
    sources[e] = between(0, 3) == 0 ? no_source : 2 * (2 * e) + above;
    mirrors[e] = between(0, 3) == 0 || diagonal ? no_source : 2 * (2 * e + 1) + 1 - above;
  }
  const std::vector<Offset> repeat_start = {0, 2};
  const std::vector<Source> repeat_list = {6, 10};
  sources[300] = -2;
  values[1500] = HUGE_VAL;
  pattern.sources = sources.data();
  pattern.mirrors = mirrors.data();
  pattern.repeat_start = repeat_start.data();
  pattern.repeat_list = repeat_list.data();
  std::vector<int> rows = exponents(n);
  std::vector<int> columns(n, 3);
  const auto prepare = [&](const auto& run) {
    Numbers slots_of_matrix(2 * entries);
    Numbers lower(entries);
    Numbers upper(entries);
    run(GatherEntries{pattern, {values.data()}, false, true, slots_of_matrix.data()});
    run(ScaleEntries{pattern,
                     slots_of_matrix.data(),
                     {n, rows.data(), columns.data(), nullptr, nullptr},
                     false,
                     {lower.data()},
                     {upper.data()}});
    return std::tuple(bits(slots_of_matrix), bits(lower), bits(upper));
  };
  EXPECT_TRUE(
      prepare([&](const auto& step) { run_plainly(step, entries, 1); }) ==
      prepare([&](const auto& step) { cpu::make_algebra(2)->run(step, false, entries, 1, {}); }));
}

TEST_F(Steps, FindTheSameCancellation) {
  std::vector<Offset> starts(n);
  for (Offset& start : starts) start = between(0, 2 * n);
  Numbers pivots(n);
  for (double& pivot : pivots) pivot = std::ldexp(1.5, between(-30, 30));
  const auto found = [&](const auto& run) {
    LargestSize largest = {};
    run(FindCancellation{starts.data(), 1, {values.data()}, {pivots.data()}, &largest});
    return largest.get();
  };
  const double expected = found([&](const auto& step) { run_plainly(step, n, 1); });
  EXPECT_GT(expected, 0);
  const auto by_ranges = [&](const auto& step) {
    for (Offset first = 0; first < n; first += 100) {
      cpu::run_range(step, false, {first, first + 100, 1});
    }
  };
  EXPECT_EQ(found(by_ranges), expected);
}

TEST_F(Steps, FindTheFirstFaultsOfAMatrixThatIsNearlySymmetric) {
  const std::vector<Offset> no_diagonal(n, none);
  pattern.diagonal_slots = no_diagonal.data();
  for (Offset e = 0; e < pattern.entries; ++e) values[2 * e + 1] = values[2 * e];
  values[1300] = 1;
  values[1301] = 2;
  values[3001] = NAN;
  MatrixFindings findings = {};
  cpu::make_algebra(2)->run(ExamineSlots{pattern, values.data(), 0, false, false, &findings}, false,
                            2 * pattern.entries, 1, {});
  EXPECT_EQ(findings.not_definite.get(), 0);
  EXPECT_EQ(findings.not_symmetric.get(), 1300);
  EXPECT_EQ(findings.not_hermitian.get(), 1300);
  EXPECT_EQ(findings.not_finite.get(), 3001);
}

}  // namespace
}  // namespace sunder::test
