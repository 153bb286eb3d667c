#include "engine/kind.hpp"

#include <tbb/task_arena.h>

#include "sparse/sorted_pattern.hpp"
#include "sparse/validate.hpp"

namespace sunder::engine {
namespace {

/// The caller's values as steps read them. Without data, there are none.
struct Values {
  Columns array;
  bool complex = false;

  explicit Values(HostValues values) {
    std::visit(
        [&]<class Pointer>(Pointer data) {
          if constexpr (std::is_pointer_v<Pointer>) {
            using Scalar = std::remove_cvref_t<decltype(*data)>;
            array = {const_cast<Scalar*>(data), sizeof(RealPart<Scalar>) == sizeof(float)};
            complex = is_complex<Scalar>;
          }
        },
        values);
  }
};

/// What `ExamineSlots` would find, but for the places. It stops at the first proof of asymmetry.
template <class W>
MatrixFindings examine(const SortedPattern& pattern, const Columns& values, Triangle triangle) {
  const auto value_at = [&](Offset place) -> W {
    if (place == none) return 0;
    if (values.data == nullptr) return 1;
    const Offset origin = pattern.origin(place);
    if (origin >= 0) return values.get<W>(origin);
    W sum = 0;
    for (Offset k = pattern.repeat_start[-2 - origin]; k < pattern.repeat_start[-1 - origin]; ++k) {
      sum = sum + values.get<W>(pattern.repeat_list[k]);
    }
    return sum;
  };
  EntryFinder finder(pattern);
  MatrixFindings findings{};
  std::vector<W> diagonal(pattern.size());
  for (Index i = 0; i < pattern.size(); ++i) {
    diagonal[i] = value_at(finder.find(i, i));
    if (!(real_part(diagonal[i]) > 0)) findings.not_definite.take(0);
  }
  for (Index i = 0; i < pattern.size(); ++i) {
    for (Offset place = pattern.start[i]; place < pattern.start[i + 1]; ++place) {
      const Index j = pattern.indices[place];
      const bool below = (i > j) == pattern.lines_are_rows;
      if (triangle != Triangle::full && below != (triangle == Triangle::lower)) continue;
      const W value = value_at(place);
      if (i != j &&
          !may_be_definite(size_of(value), real_part(diagonal[i]), real_part(diagonal[j]))) {
        findings.not_definite.take(0);
      }
      if (triangle != Triangle::full) continue;
      const W mirror = value_at(finder.find(j, i));
      if (!is_complex<W> && value == mirror) continue;
      const double scale = std::sqrt(size_of(diagonal[i])) * std::sqrt(size_of(diagonal[j]));
      if (!agree(value, mirror, scale, values.single)) findings.not_symmetric.take(0);
      if (!agree(value, conjugate(mirror), scale, values.single)) findings.not_hermitian.take(0);
      if (findings.not_symmetric.found() && findings.not_hermitian.found()) return findings;
    }
  }
  return findings;
}

}  // namespace

const char* name_of(Kind kind) {
  switch (kind) {
    case Kind::automatic:
      return "auto";
    case Kind::spd:
      return "spd";
    case Kind::symmetric:
      return "symmetric";
    case Kind::hermitian:
      return "hermitian";
    case Kind::general:
      break;
  }
  return "general";
}

Kind kind_of(const MatrixFindings& findings, bool complex, const Options& options) {
  if (options.kind != Kind::automatic) return options.kind;
  if (findings.not_hermitian.found()) {
    return findings.not_symmetric.found() ? Kind::general : Kind::symmetric;
  }
  const bool definite = !findings.not_definite.found() && options.static_pivot == 0;
  return definite ? Kind::spd : indefinite_kind(complex);
}

Kind expected_kind(const PatternView& pattern, HostValues values, const Options& options) {
  if (options.kind != Kind::automatic) return options.kind;
  const SortedPattern sorted = tbb::task_arena(1).execute([&] {
    check_indices(pattern);
    return sort_pattern(pattern);
  });
  const Values given(values);
  return kind_of(given.complex ? examine<WideComplex>(sorted, given.array, options.triangle)
                               : examine<double>(sorted, given.array, options.triangle),
                 given.complex, options);
}

Coordinates coordinates_of(const Structure& structure, const std::vector<Index>& column_order,
                           int base) {
  const EntryMap& map = structure.entries;
  const EntryView view = host_view(map, structure.tree);
  Coordinates found{std::vector<std::int32_t>(structure.stored_entries),
                    std::vector<std::int32_t>(structure.stored_entries)};
  for (Offset entry = 0; entry < std::ssize(map.sources); ++entry) {
    const EntryPlace place = locate(view, entry);
    const auto note = [&](Source one) {
      const bool above = (one & 1) != 0;
      found.rows[one >> 1] = structure.tree.order[above ? place.column : place.row] + base;
      found.columns[one >> 1] = column_order[above ? place.row : place.column] + base;
    };
    for (const Source source : {map.sources[entry], map.mirrors[entry]}) {
      if (source >= 0) note(source);
      if (source >= no_source) continue;
      for (Offset k = map.repeat_start[-2 - source]; k < map.repeat_start[-1 - source]; ++k) {
        note(map.repeat_list[k]);
      }
    }
  }
  return found;
}

}  // namespace sunder::engine
