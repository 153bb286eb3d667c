/// `_core.Analysis`.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"

namespace sunder::python {
namespace {

/// An address, and the bytes of each index.
using IndexArray = std::tuple<Address, int>;

/// Format, n, entries, row indices, column indices, whether on the device.
using Pattern = std::tuple<std::string, std::int64_t, std::int64_t, IndexArray, IndexArray, bool>;

Indices indices(const IndexArray& given) {
  const auto [address, bytes] = given;
  if (bytes == 4) return reinterpret_cast<const std::int32_t*>(address);
  return reinterpret_cast<const std::int64_t*>(address);
}

PatternView view_of(const Pattern& pattern) {
  const auto& [name, n, entries, rows, columns, on_device] = pattern;
  const Format format = name == "csr" ? Format::csr : name == "csc" ? Format::csc : Format::coo;
  return {format, n, n, entries, indices(rows), indices(columns), 0, memory_of(on_device)};
}

/// `values` is null for a pattern alone.
void analyze(Analysis* self, const Pattern& pattern, Address values, char scalar,
             const nb::dict& given, Address stream) {
  const Options options = to_options(given);
  with_scalar(scalar, [&]<class Scalar>(Scalar) {
    const SparseView<Scalar> matrix{view_of(pattern), reinterpret_cast<const Scalar*>(values)};
    run_interruptibly([&] { new (self) Analysis(matrix, options, stream_at(stream)); });
  });
}

/// Writes three rows: the parents, the pivots and the border rows.
void list_fronts(const Analysis& analysis, Address address) {
  const std::vector<FrontSizes> fronts = analysis.fronts();
  auto* out = reinterpret_cast<std::int64_t*>(address);
  for (const auto field : {&FrontSizes::parent, &FrontSizes::pivots, &FrontSizes::border}) {
    for (const FrontSizes& front : fronts) *out++ = front.*field;
  }
}

}  // namespace

void bind_analysis(nb::module_& module) {
  nb::class_<Analysis>(module, "Analysis")
      .def("__init__", analyze)
      .def("report", [](const Analysis& analysis) { return to_dict(analysis.report()); })
      .def("warnings", [](const Analysis& analysis) { return analysis.report().warnings; })
      .def("fronts", list_fronts);
}

}  // namespace sunder::python
