/// The module `sunder._core`, and the library's exceptions as those of `sunder._errors`.
#include "bindings.hpp"

namespace sunder::python {
namespace {

nb::object make_error(const char* type, const Error& error) {
  return nb::module_::import_("sunder._errors").attr(type)(error.what());
}

void set_error(const nb::object& error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const MemoryError& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const ResourceError& error) {
    set_error(make_error("ResourceError", error));
  } catch (const NotPositiveDefiniteError& error) {
    const nb::object made = make_error("NotPositiveDefiniteError", error);
    made.attr("row") = error.row();
    made.attr("pivot") = error.pivot();
    set_error(made);
  } catch (const SingularMatrixError& error) {
    const nb::object made = make_error("SingularMatrixError", error);
    made.attr("rank") = error.rank();
    made.attr("inertia") = to_tuple(error.inertia());
    set_error(made);
  } catch (const AccuracyError& error) {
    set_error(make_error("AccuracyError", error));
  } catch (const NumericalError& error) {
    set_error(make_error("NumericalError", error));
  }
}

/// Much faster than NumPy's `ctypes.data`.
Address address_of(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  const auto address = reinterpret_cast<Address>(buffer.buf);
  PyBuffer_Release(&buffer);
  return address;
}

}  // namespace
}  // namespace sunder::python

NB_MODULE(_core, module) {
  using namespace sunder::python;
  // Objects that a notebook or a daemon thread still holds at exit are no fault of the user's.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("__version__") = SUNDER_VERSION;
  module.def("cuda_device_count", sunder::cuda_device_count);
  module.def("address_of", address_of);
  bind_progress(module);
  bind_analysis(module);
  bind_factor(module);
}
