/// The public calls on patterns alone.
#include <algorithm>
#include <numeric>

#include "engine/call.hpp"
#include "engine/inside.hpp"
#include "sparse/validate.hpp"

namespace sunder {
namespace {

std::vector<std::int64_t> with_base(const std::vector<Index>& indices, Offset stored, int base) {
  std::vector<std::int64_t> result(indices.begin(), indices.begin() + stored);
  for (std::int64_t& index : result) index += base;
  return result;
}

std::vector<std::int64_t> offsets_of(const std::vector<Index>& lines, Offset stored, Index n,
                                     int base) {
  std::vector<std::int64_t> offsets(n + Offset{1});
  offsets[0] = base;
  for (Offset k = 0; k < stored; ++k) ++offsets[lines[k] + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

struct WordPair {
  const std::int32_t* first;
  const std::int32_t* second;
  Offset count;

  WordPair(Indices a, Indices b, Offset length)
      : first(static_cast<const std::int32_t*>(a.data)),
        second(static_cast<const std::int32_t*>(b.data)),
        count(first == second || first == nullptr || second == nullptr ? 0 : length * a.bits / 32) {
  }
};

bool agree_on_device(const std::array<WordPair, 2>& pairs, Stream stream) {
  int device = -1;
  for (const WordPair& pair : pairs) {
    if (pair.count == 0) continue;
    for (const void* array : {pair.first, pair.second}) {
      const int holder = engine::gpu::device_holding(array, "an array of indices");
      if (device >= 0 && holder != device) return false;
      device = holder;
    }
  }
  if (device < 0) return true;
  const auto algebra = engine::gpu::make_algebra(device, nullptr);
  const engine::Work work{algebra.get(), false, stream};
  int* differ = nullptr;
  const DeviceBlock block = work.workspace([&](engine::Carver& c) { differ = c.take<int>(1); });
  work.clear(differ);
  for (const WordPair& pair : pairs)
    work.run(CompareWords{pair.first, pair.second, differ}, pair.count);
  return work.fetch(differ) == 0;
}

}  // namespace

StoredPattern Analysis::pattern() const {
  const engine::Analyzed& analyzed = engine::Inside::analyzed(*this);
  engine::require_one_process(analyzed.options(), "pattern");
  return reporting_memory("the copy of a pattern", [&] {
    const engine::Coordinates found = analyzed.coordinates();
    const Format format = analyzed.origin().format;
    const auto array = [&](const std::vector<Index>& indices, Format compressed) {
      return format == compressed ? offsets_of(indices, found.stored, found.size, analyzed.base())
                                  : with_base(indices, found.stored, analyzed.base());
    };
    return StoredPattern{format, found.size, array(found.rows, Format::csr),
                         array(found.columns, Format::csc), analyzed.base()};
  });
}

bool same_pattern(const PatternView& a, const PatternView& b, Stream stream) {
  check_view(a);
  check_view(b);
  if (!is_described_alike(a, b)) return false;
  const std::array pairs = {WordPair(a.row_indices, b.row_indices, row_index_count(a)),
                            WordPair(a.column_indices, b.column_indices, column_index_count(a))};
  if (a.memory == Memory::device) return agree_on_device(pairs, stream);
  return std::ranges::all_of(pairs, [](const WordPair& pair) {
    return std::equal(pair.first, pair.first + pair.count, pair.second);
  });
}

}  // namespace sunder
