/// `MoveColumns`, and the exponents by which it scales columns for single precision. A block of
/// rows is done first and checked afterwards, and the step itself does it again if a number was out
/// of range.
#include "cpu/row_steps.hpp"

namespace sunder::cpu {
namespace {

constexpr Offset block_rows = 32;
constexpr Offset most_columns = 256;

template <class W>
constexpr Offset parts = is_complex<W> ? 2 : 1;

/// 2^exponent, or NaN unless any product of two such is a normal number.
double small_power_or_nan(int exponent) {
  return std::abs(exponent) <= 511 ? scaled(1.0, exponent) : NAN;
}

/// An array whose numbers are each one `Part`, or two.
template <class W, class Part>
SUNDER_INLINE Part* parts_of(const Columns& array, Offset k, Offset column = 0) {
  return static_cast<Part*>(array.data) +
         (array.row(k) * array.row_stride + column * array.column_stride) * parts<W>;
}

/// Moves up to `most_columns` columns, from `first_column` on.
template <class W, class From, class To>
class Mover {
 public:
  Mover(const MoveColumns& step, Offset first_column, Offset columns)
      : step_(step), first_column_(first_column), columns_(columns) {
    for (Offset j = 0; converts && j < columns; ++j) {
      const int sign = step.column_sign;
      column_powers_[j] =
          small_power_or_nan(sign == 0 ? 0 : sign * step.column_exponents[first_column + j].get());
    }
  }

  void run(Offset begin, Offset end) const {
    const bool whole_rows = step_.from.column_stride == 1 && step_.to.column_stride == 1;
    const Offset rows = columns_ == 1 ? 32 * block_rows : block_rows;
    for (Offset first = begin; first < end; first += rows) {
      const Offset last = std::min(end, first + rows);
      const bool finite = columns_ == 1 ? move_column(first, last)
                          : whole_rows  ? move_rows(first, last, end)
                                        : move_across(first, last, end);
      for (Offset k = first; !finite && k < last; ++k) {
        for (Offset j = 0; j < columns_; ++j) step_.run<W>(k, first_column_ + j);
      }
    }
  }

 private:
  static constexpr bool converts = sizeof(From) + sizeof(To) < 2 * sizeof(double);
  static constexpr Offset line = 64 / (parts<W> * std::max(sizeof(From), sizeof(To)));

  /// What each part of a number is multiplied by.
  using Multipliers = std::array<double, parts<W>>;

  [[nodiscard]] SUNDER_INLINE Multipliers of_row(Offset k) const {
    const int exponent = step_.powers.of(k);
    Multipliers by;
    by.fill(converts ? small_power_or_nan(exponent) : power_or_nan(exponent));
    if (is_complex<W> && step_.conjugated) by.back() = -by.back();
    return by;
  }
  [[nodiscard]] SUNDER_INLINE const From* source(Offset k) const {
    return parts_of<W, From>(step_.from, k, first_column_);
  }
  [[nodiscard]] SUNDER_INLINE To* target(Offset k) const {
    return parts_of<W, To>(step_.to, k, first_column_);
  }

  SUNDER_INLINE void move(const From* from, To* to, const Multipliers& by, Offset column,
                          FiniteWatch& watch) const {
    for (Offset p = 0; p < parts<W>; ++p) {
      const double moved = from[p] * (converts ? by[p] * column_powers_[column] : by[p]);
      // Times 2⁸⁹⁷, all that could overflow a float overflows a double.
      watch.see(std::is_same_v<To, float> ? moved * 0x1p897 : moved);
      to[p] = static_cast<To>(moved);
    }
  }

  [[nodiscard]] bool move_column(Offset first, Offset last) const {
    FiniteWatch watch;
    for (Offset k = first; k < last; ++k) move(source(k), target(k), of_row(k), 0, watch);
    return watch.all_finite();
  }

  /// Rows that a permutation scatters are prefetched, up to `end`.
  [[nodiscard]] bool move_rows(Offset first, Offset last, Offset end) const {
    constexpr Offset ahead = 8;
    FiniteWatch watch;
    for (Offset k = first; k < last; ++k) {
      for (Offset j = 0; j < columns_ && k + ahead < end; j += line) {
        __builtin_prefetch(source(k + ahead) + j * parts<W>);
        __builtin_prefetch(target(k + ahead) + j * parts<W>, 1);
      }
      const From* __restrict const from = source(k);
      To* __restrict const to = target(k);
      const Multipliers by = of_row(k);
      for (Offset j = 0; j < columns_; ++j) {
        move(from + j * parts<W>, to + j * parts<W>, by, j, watch);
      }
    }
    return watch.all_finite();
  }

  /// Between layouts: a few columns at a time, so that each cache line of both sides is used whole.
  [[nodiscard]] bool move_across(Offset first, Offset last, Offset end) const {
    std::array<const From*, 2 * block_rows> from;
    std::array<To*, 2 * block_rows> to;
    std::array<Multipliers, block_rows> by;
    const Offset rows = last - first;
    for (Offset i = 0; i < 2 * block_rows; ++i) {
      from[i] = source(std::min(first + i, end - 1));
      to[i] = target(std::min(first + i, end - 1));
      if (i < rows) by[i] = of_row(first + i);
    }
    const Offset from_stride = step_.from.column_stride * parts<W>;
    const Offset to_stride = step_.to.column_stride * parts<W>;
    FiniteWatch watch;
    const auto move_one = [&](Offset i, Offset j) {
      move(from[i] + j * from_stride, to[i] + j * to_stride, by[i], j, watch);
    };
    Offset j = 0;
    for (; j + line <= columns_; j += line) {
      for (Offset i = 0; i < rows; ++i) {
        __builtin_prefetch(from[i + block_rows] + (j + i % line) * from_stride);
        __builtin_prefetch(to[i + block_rows] + (j + i % line) * to_stride, 1);
        for (Offset k = 0; k < line; ++k) move_one(i, j + k);
      }
    }
    for (; j < columns_; ++j) {
      for (Offset i = 0; i < rows; ++i) move_one(i, j);
    }
    return watch.all_finite();
  }

  MoveColumns step_;
  Offset first_column_;
  Offset columns_;
  std::array<double, converts ? most_columns : 1> column_powers_;
};

template <class W, class From>
void move_from(const MoveColumns& step, StepRange range) {
  for (Offset first = 0; first < range.columns; first += most_columns) {
    const Offset columns = std::min(most_columns, range.columns - first);
    if (step.to.single) {
      Mover<W, From, float>(step, first, columns).run(range.begin, range.end);
    } else {
      Mover<W, From, double>(step, first, columns).run(range.begin, range.end);
    }
  }
}

/// In place nothing can be moved again.
template <class W>
void move_in_place(const MoveColumns& step, StepRange range) {
  for (Offset k = range.begin; k < range.end; ++k) {
    const W* const from = row_of<W>(step.from, k);
    W* const to = row_of<W>(step.to, k);
    const int exponent = step.powers.of(k);
    for (Offset j = 0; j < range.columns; ++j) {
      const W moved =
          scaled(conjugate_if(step.conjugated, from[j * step.from.column_stride]), exponent);
      if (is_finite(moved)) [[likely]] {
        to[j * step.to.column_stride] = moved;
      } else {
        step.run<W>(k, j);
      }
    }
  }
}

/// The largest scaled part of a column has the exponent that is sought, if it is a normal number.
template <class W>
void find_exponents(const FindColumnExponents& step, StepRange range, Offset first_column) {
  const Offset columns = std::min(most_columns, range.columns - first_column);
  std::array<double, most_columns * parts<W>> largest, largest_scaled;
  std::fill_n(largest.begin(), columns * parts<W>, 0);
  std::fill_n(largest_scaled.begin(), columns * parts<W>, 0);
  FiniteWatch watch;
  for (Offset k = range.begin; k < range.end; ++k) {
    const double* const row = parts_of<W, double>(step.from, k, first_column);
    const double power = power_or_nan(step.powers.of(k));
    for (Offset j = 0; j < columns * parts<W>; ++j) {
      const double size = std::fabs(row[j]);
      watch.see(size * power);
      largest[j] = std::max(largest[j], size);
      largest_scaled[j] = std::max(largest_scaled[j], size * power);
    }
  }
  for (Offset j = 0; j < columns; ++j) {
    const auto of = [&](const auto& sizes) {
      return std::max(sizes[j * parts<W>], sizes[(j + 1) * parts<W> - 1]);
    };
    if (watch.all_finite() && of(largest_scaled) >= 2 * DBL_MIN) {
      step.take(exponent_of(of(largest_scaled)), first_column + j);
    } else if (!watch.all_finite() || of(largest) != 0) {
      for (Offset k = range.begin; k < range.end; ++k) step.run<W>(k, first_column + j);
    }
  }
}

}  // namespace

template <class W>
bool run_across(const MoveColumns& step, StepRange range, InstructionSet /*set*/) {
  const bool converts = step.from.single || step.to.single;
  const bool in_place = step.from.data == step.to.data;
  if (step.spoiled != nullptr || (converts ? in_place : step.column_sign != 0)) return false;
  (in_place           ? move_in_place<W>
   : step.from.single ? move_from<W, float>
                      : move_from<W, double>)(step, range);
  return true;
}

template <class W>
bool run_across(const FindColumnExponents& step, StepRange range, InstructionSet /*set*/) {
  if (step.from.single || (range.columns > 1 && step.from.column_stride != 1)) return false;
  for (Offset first = 0; first < range.columns; first += most_columns) {
    find_exponents<W>(step, range, first);
  }
  return true;
}

SUNDER_INSTANTIATE_ACROSS(MoveColumns)
SUNDER_INSTANTIATE_ACROSS(FindColumnExponents)

}  // namespace sunder::cpu
