/// Checks of the caller's options and arrays. Each throws `InputError`, and reads no array's data.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/index.hpp"
#include "base/strided.hpp"
#include "sunder/factor.hpp"
#include "sunder/options.hpp"
#include "sunder/views.hpp"

namespace sunder::engine {

/// All but the permutation, the threads and the hint of columns, which the analysis checks.
void check_options(const Options& options);

/// Refuses a call by its name if the options have a communicator.
void require_one_process(const Options& options, std::string_view name);

void check_pivot_signs(const Options& options, Offset n, int base);
void check_trans(Trans trans);
void check_part(Part part);

/// What the options must say when the matrix is complex.
void check_complex_options(const Options& options);

/// A `DenseView` of any scalar type: `runs` runs of `run` elements, which start `leading` apart.
struct DenseShape {
  const void* data = nullptr;
  Offset rows = 0;
  Offset columns = 0;
  Memory memory = Memory::host;
  Layout layout = Layout::column_major;
  Offset leading = 0;
  Offset element_bytes = 0;
  Offset alignment = 0;

  template <class T>
  explicit DenseShape(const DenseView<T>& view)
      : data(view.data),
        rows(view.rows),
        columns(view.columns),
        memory(view.memory),
        layout(view.layout),
        leading(view.leading == 0 ? run() : view.leading),
        element_bytes(sizeof(T)),
        alignment(alignof(T)) {}

  /// A contiguous array that has been checked.
  DenseShape(const void* first, Offset size, Memory where, Offset bytes)
      : data(first), rows(size), columns(1), memory(where), leading(size), element_bytes(bytes) {}

  [[nodiscard]] Offset run() const { return layout == Layout::column_major ? rows : columns; }
  [[nodiscard]] Offset runs() const { return layout == Layout::column_major ? columns : rows; }
};

/// Both have `n` rows and the same columns, and they are the same array or share no element.
void check_input_and_output(const DenseShape& input, const DenseShape& output, Index n);

void check_block(const DenseShape& block, Offset rows, Offset columns, std::string_view name);
void check_array(const DenseShape& array, Offset size, std::string_view name);

template <class T>
void check_array(ArrayView<T> array, Offset size, std::string_view name) {
  check_array(DenseShape(DenseView<T>{array.data, array.size, 1, array.memory}), size, name);
}

template <class T>
Strided<T> strided(const DenseView<T>& view) {
  const Offset leading = DenseShape(view).leading;
  if (view.layout == Layout::column_major) return {view.data, 1, leading};
  return {view.data, leading, 1};
}

}  // namespace sunder::engine
