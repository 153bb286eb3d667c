/// What the files of `sunder._core` share. The module takes arrays as addresses, so the Python
/// package answers for their type and size, and keeps them alive during a call.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/tuple.h>

#include <cstdint>
#include <functional>
#include <sunder/sunder.hpp>
#include <tuple>

namespace sunder::python {

namespace nb = nanobind;

using Address = std::uintptr_t;

/// Address, rows, columns, whether on the device, whether row-major, leading dimension.
using View = std::tuple<Address, std::int64_t, std::int64_t, bool, bool, std::int64_t>;

inline Memory memory_of(bool on_device) { return on_device ? Memory::device : Memory::host; }

template <class T>
DenseView<T> dense(const View& view) {
  const auto [address, rows, columns, on_device, row_major, leading] = view;
  const Layout layout = row_major ? Layout::row_major : Layout::column_major;
  return {reinterpret_cast<T*>(address), rows, columns, memory_of(on_device), layout, leading};
}

/// For a view of one contiguous column.
template <class T>
ArrayView<T> array(const View& view) {
  const DenseView<T> column = dense<T>(view);
  return {column.data, column.rows, column.memory};
}

inline Stream stream_at(Address address) { return reinterpret_cast<Stream>(address); }

/// Calls `body` with a zero of the type that has this character code in NumPy.
template <class Body>
void with_scalar(char code, const Body& body) {
  switch (code) {
    case 'f':
      return body(float{});
    case 'd':
      return body(double{});
    case 'F':
      return body(std::complex<float>{});
    case 'D':
      return body(std::complex<double>{});
    default:
      throw nb::type_error("unknown scalar type");
  }
}

/// Runs `work` on this thread without the GIL, reporting to this thread's `Progress`. On the main
/// thread SIGINT stops it and Python's handler runs; if that raises nothing, `work` starts again.
void run_interruptibly(const std::function<void()>& work);

Options to_options(const nb::dict& given);

nb::dict to_dict(const Report& report);
nb::dict to_dict(const SolveReport& report);
nb::object to_tuple(const std::optional<Inertia>& inertia);

void bind_progress(nb::module_& module);
void bind_analysis(nb::module_& module);
void bind_factor(nb::module_& module);

}  // namespace sunder::python
