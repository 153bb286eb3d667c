#include "cpu/entry_steps.hpp"

#include <algorithm>
#include <array>
#include <climits>

namespace sunder::cpu {
namespace {

/// The calls that a quick form takes at a time, and leaves to the step if they hold a surprise.
constexpr Offset block_calls = 256;

template <class W, class Step, class Quick>
void try_in_blocks(const Step& step, StepRange range, const Quick& quick) {
  for (Offset first = range.begin; first < range.end; first += block_calls) {
    const Offset last = std::min(range.end, first + block_calls);
    if (!quick(first, last)) run_plainly<W>(step, {first, last, 1});
  }
}

bool is_plain(const Columns& column) {
  return !column.single && column.row_stride == 1 && column.rows == nullptr;
}

/// For a full matrix. Returns false if an entry is the sum of several. An entry that is not stored
/// reads the caller's first value and masks it, so there must be one.
template <class W>
bool gather(const GatherEntries step, Offset first, Offset last) {
  const MatrixPattern& pattern = step.pattern;
  const auto is_stored = [](Source source) { return source >= 0; };
  if (std::none_of(pattern.sources + first, pattern.sources + last, is_stored)) return false;
  W* const values = static_cast<W*>(step.values);
  const auto place_of = [&](Source source) {
    return static_cast<const W*>(step.from.data) + (std::max<Source>(source, 0) >> 1);
  };
  const auto read = [&](Source source) {
    using Parts = std::array<unsigned long long, is_complex<W> ? 2 : 1>;
    Parts parts;
    std::memcpy(&parts, place_of(source), sizeof(W));
    for (unsigned long long& part : parts) part &= ~(source >> 63);
    return __builtin_bit_cast(W, parts);
  };
  constexpr Offset ahead = 48;
  Source least = 0;
  for (Offset entry = first; entry < last; ++entry) {
    const Offset later = std::min(entry + ahead, pattern.entries - 1);
    __builtin_prefetch(place_of(pattern.sources[later]));
    __builtin_prefetch(place_of(pattern.mirrors[later]));
    const Source source = pattern.sources[entry];
    const Source mirror = pattern.mirrors[entry];
    least = std::min({least, source, mirror});
    const Source diagonal = -Source{pattern.entry_rows[entry] == pattern.entry_columns[entry]};
    const Source unmirrored = mirror >> 63;
    const Source above = -(((source & unmirrored) | ~mirror) & 1);
    const Source other = (source & diagonal) | (mirror & ~diagonal);
    const Source exchange = (source ^ other) & above;
    values[2 * entry] = read(source ^ exchange);
    values[2 * entry + 1] = read(other ^ exchange);
  }
  return least >= no_source;
}

template <class W>
void gather_range(const GatherEntries& step, StepRange range) {
  if (step.mapped || step.pattern.mirrors == nullptr || !is_plain(step.from)) {
    return run_plainly<W>(step, range);
  }
  try_in_blocks<W>(step, range,
                   [&](Offset first, Offset last) { return gather<W>(step, first, last); });
}

/// Whether an earlier slot than this has been found, which another thread may be doing.
bool is_found_before(const FirstPlace& place, Offset slot) {
  const FirstPlace seen{__atomic_load_n(&place.inverted, __ATOMIC_RELAXED)};
  return seen.found() && seen.get() < slot;
}

/// True only if these slots would add nothing to the findings.
template <class W>
bool shows_nothing_new(const ExamineSlots& step, Offset first, Offset last) {
  const W* const values = static_cast<const W*>(step.values);
  FiniteWatch watch;
  for (Offset slot = first; slot < last; ++slot) watch.see(values[slot]);
  if (!watch.all_finite()) return false;
  if (step.general) return true;

  const MatrixFindings& found = *step.all_findings;
  const bool symmetric = !is_found_before(found.not_symmetric, first);
  const bool hermitian = !is_found_before(found.not_hermitian, first);
  if (!symmetric && !hermitian) return true;
  if (step.pattern.column_of_row != nullptr) return false;
  if (hermitian && !is_found_before(found.not_definite, first)) return false;
  for (Offset slot = round_up(first, Offset{2}); slot < last; slot += 2) {
    if (symmetric && !(values[slot] == values[slot + 1])) return false;
    if (is_complex<W> && hermitian && !(values[slot] == conjugate(values[slot + 1]))) return false;
  }
  return true;
}

template <class W>
void examine_range(const ExamineSlots& step, StepRange range) {
  if (step.members.count > 1) return run_plainly<W>(step, range);
  try_in_blocks<W>(step, range, [&](Offset first, Offset last) {
    return shows_nothing_new<W>(step, first, last);
  });
}

/// Far below any sum of exponents, and far from overflow.
constexpr int exponent_of_zero = INT_MIN / 2;

int exponent_or_lowest(double x) {
  const unsigned long long size = bits_of(x) << 1;
  const bool subnormal = size - 1 < (1ULL << 53) - 1;
  if (subnormal) [[unlikely]] {
    return exponent_of(x);
  }
  return static_cast<int>(size >> 53) - 1023 + (exponent_of_zero & -int{size == 0});
}
int exponent_or_lowest(WideComplex x) {
  return exponent_or_lowest(std::fabs(x.re) > std::fabs(x.im) ? x.re : x.im);
}

/// One reading of a line serves all of the candidates.
template <class W, int Candidates>
void find_largest(const FindLargest step, Offset begin, Offset end) {
  const Scaling& scaling = step.scaling;
  const Offset n = scaling.size;
  const bool down = step.kind == ScalingRound::columns;
  const int* const own = down ? scaling.columns : scaling.rows;
  const int* const others = down ? scaling.rows : scaling.columns;
  const Offset kept = step.kind == ScalingRound::symmetric ? ~Offset{1} : ~Offset{0};
  const Offset flipped = down ? 1 : 0;
  for (Offset line = begin; line < end; ++line) {
    const LargestExponent* const settled = scaling.largest + line;
    if (std::min(settled[0].biased, settled[(Candidates - 1) * n].biased) != 0) continue;
    std::array<int, Candidates> largest;
    largest.fill(exponent_of_zero);
    for (Offset k = step.pattern.row_start[line]; k < step.pattern.row_start[line + 1]; ++k) {
      const int exponent = exponent_or_lowest(
          static_cast<const W*>(step.values)[(step.pattern.slots[k] & kept) ^ flipped]);
      for (int c = 0; c < Candidates; ++c) {
        largest[c] = std::max(largest[c], exponent + others[c * n + step.pattern.columns[k]]);
      }
    }
    if (largest[0] < exponent_of_zero / 2) continue;
    for (int c = 0; c < Candidates; ++c) {
      scaling.largest[c * n + line] = {largest[c] + own[c * n + line] + LargestExponent::bias};
    }
  }
}

template <class W>
void find_largest(const FindLargest& step, StepRange range) {
  (range.columns == 1 ? find_largest<W, 1> : find_largest<W, 2>)(step, range.begin, range.end);
}

/// Returns whether an exponent changed.
bool rescale(const Rescale& step, Offset first, Offset last) {
  const int halved = step.kind == ScalingRound::symmetric ? 1 : 0;
  const int kept = step.settles() ? -1 : 0;
  LargestExponent* __restrict const largest = step.scaling.largest;
  int* __restrict const exponents =
      step.kind == ScalingRound::columns ? step.scaling.columns : step.scaling.rows;
  int changes = 0;
  for (Offset k = first; k < last; ++k) {
    const int biased = largest[k].biased;
    const int change = ((biased - LargestExponent::bias + halved) >> halved) & -int{biased != 0};
    largest[k].biased = biased & kept & -int{change == 0};
    exponents[k] -= change;
    changes |= change;
  }
  return changes != 0;
}

/// For real numbers. Returns false if one needs more than a product.
template <bool TwoSided>
bool scale_entries(const ScaleEntries step, Offset first, Offset last) {
  const auto* const values = static_cast<const double*>(step.values);
  FiniteWatch watch;
  const auto scale = [&](Offset slot, Index i, Index j) {
    const double value =
        values[slot] * power_or_nan(step.scaling.rows[i] + step.scaling.columns[j]);
    watch.see(value);
    return value;
  };
  for (Offset entry = first; entry < last; ++entry) {
    const Index i = step.pattern.entry_rows[entry];
    const Index j = step.pattern.entry_columns[entry];
    static_cast<double*>(step.lower.data)[entry] = scale(2 * entry, i, j);
    if (TwoSided) static_cast<double*>(step.upper.data)[entry] = scale(2 * entry + 1, j, i);
  }
  return watch.all_finite();
}

template <class W>
void find_cancellation(const FindCancellation& step, StepRange range) {
  LargestSize own = {};
  for (Offset k = range.begin; k < range.end; ++k) own.keep(step.of<W>(k));
  step.cancellation->take(own.get());
}

}  // namespace

void run_range(const FindCancellation& step, bool complex, StepRange range) {
  (complex ? find_cancellation<WideComplex> : find_cancellation<double>)(step, range);
}

void run_range(const GatherEntries& step, bool complex, StepRange range) {
  (complex ? gather_range<WideComplex> : gather_range<double>)(step, range);
}

void run_range(const ExamineSlots& step, bool complex, StepRange range) {
  (complex ? examine_range<WideComplex> : examine_range<double>)(step, range);
}

void run_range(const FindLargestOfLines& lines, bool complex, StepRange range) {
  if (complex) return find_largest<WideComplex>(lines.step, range);
  find_largest<double>(lines.step, range);
}

void run_range(const Rescale& step, bool /*complex*/, StepRange range) {
  if (step.kind == ScalingRound::uniform) return run_plainly<double>(step, range);
  for (Offset candidate = 0; candidate < range.columns; ++candidate) {
    const Offset first = candidate * step.scaling.size;
    if (rescale(step, first + range.begin, first + range.end)) {
      raise_to(&step.scaling.findings->changed[step.round], 1);
    }
  }
}

void run_range(const FillProbe& step, bool complex, StepRange range) {
  if (complex) return run_plainly<WideComplex>(step, range);
  if (step.shape != FillProbe::Shape::noise || !is_plain(step.x))
    return run_plainly<double>(step, range);
  for (Offset k = range.begin; k < range.end; ++k) {
    static_cast<double*>(step.x.data)[k] = FillProbe::noise_of(k);
  }
}

void run_range(const ScaleEntries& step, bool complex, StepRange range) {
  if (complex) return run_plainly<WideComplex>(step, range);
  const bool two_sided = step.upper.data != nullptr;
  if (!is_plain(step.lower) || !is_plain(step.upper)) return run_plainly<double>(step, range);
  try_in_blocks<double>(step, range, [&](Offset first, Offset last) {
    return (two_sided ? scale_entries<true> : scale_entries<false>)(step, first, last);
  });
}

}  // namespace sunder::cpu
