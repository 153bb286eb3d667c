#include "faults/each_kind.hpp"

namespace sunder::test {

std::string EachKind::name_of(const testing::TestParamInfo<ParamType>& info) {
  const auto& [on, of] = info.param;
  return to_string(on) + (of == Kind::spd ? "_cholesky" : of == Kind::general ? "_lu" : "_ldl");
}

void EachKind::SetUp() {
  if (is_missing(device)) GTEST_SKIP() << "no GPU";
  options.allocator = allocator_with(card, device);
}

std::vector<Entry> EachKind::entries_on(const Graph& graph, Field field, unsigned seed) const {
  std::vector<Entry> entries = entries_of(dominant(graph, field, seed));
  if (kind == Kind::spd) return entries;
  for (auto& [row, column, value] : entries) {
    if (row == column) value *= row % 3 == 0 ? 0x1p-12 : row % 3 == 1 ? -1 : 0x1p-6;
    if (row < column) value = kind == Kind::general ? value * -0.5 : std::conj(value);
  }
  return entries;
}

Dense EachKind::stalling() {
  if (kind == Kind::spd) {
    options.precision = Precision::mixed;
    options.max_refinement_steps = 0;
    return dense_of(dominant(clique(40), {}));
  }
  options.pivot_threshold = 0;
  options.ordering = Ordering::natural;
  Dense a = unsymmetric(clique(40), 1, {});
  a(0, 0) = Field{}.epsilon() / 2;
  return kind == Kind::general ? a : mirrored(a, false);
}

}  // namespace sunder::test
