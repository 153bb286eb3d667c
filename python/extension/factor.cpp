/// `_core.Factor`: a factor of any scalar type, behind a lock, since its calls give up the GIL.
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>
#include <shared_mutex>
#include <variant>

#include "bindings.hpp"

namespace sunder::python {
namespace {

using Warnings = std::vector<std::string>;

Trans trans_of(char letter) {
  return letter == 'N' ? Trans::N : letter == 'T' ? Trans::T : Trans::H;
}

/// A NumPy array that takes over the vector's memory.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  return nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner).cast();
}

class AnyFactor {
  using Variant = std::variant<Factor<float>, Factor<double>, Factor<std::complex<float>>,
                               Factor<std::complex<double>>>;

  /// Calls `body(factor)` without the GIL, beside other readers.
  template <class Body>
  auto read(const Body& body) const {
    const nb::gil_scoped_release unlocked;
    const std::shared_lock lock(mutex_);
    return std::visit(body, *factor_);
  }

  /// Calls `body(factor)` alone, and returns the warnings that the factor then has.
  template <class Body>
  Warnings write(const Body& body) {
    Warnings found;
    run_interruptibly([&] {
      const std::scoped_lock lock(mutex_);
      std::visit(body, *factor_);
      found = std::visit([](const auto& f) { return f.report().warnings; }, *factor_);
    });
    return found;
  }

 public:
  AnyFactor(const Analysis& analysis, const View& values, char scalar, double shift,
            Address stream) {
    with_scalar(scalar, [&]<class S>(S) {
      run_interruptibly([&] {
        factor_ = std::make_unique<Variant>(
            Factor<S>(analysis, array<const S>(values), shift, stream_at(stream)));
      });
    });
  }

  Warnings refactor(const View& values, double shift, Address stream) {
    return write([&]<class S>(Factor<S>& f) {
      f.refactor(array<const S>(values), shift, stream_at(stream));
    });
  }

  Warnings check(Address stream) {
    return write([&](auto& f) { f.check(stream_at(stream)); });
  }

  nb::dict solve(const View& b, const View& x, Address stream, char trans, bool measure) const {
    const SolveOptions options{trans_of(trans), measure, stream_at(stream)};
    return to_dict(read([&]<class S>(const Factor<S>& f) {
      return f.solve(dense<const S>(b), dense<S>(x), options);
    }));
  }

  void solve_part(const View& b, const View& x, Address stream, char part, char trans) const {
    read([&]<class S>(const Factor<S>& f) {
      const DenseView<const S> input = dense<const S>(b);
      if (part == 'L') f.solve_L(input, dense<S>(x), trans_of(trans), stream_at(stream));
      if (part == 'D') f.solve_D(input, dense<S>(x), stream_at(stream));
      if (part == 'U') f.solve_U(input, dense<S>(x), trans_of(trans), stream_at(stream));
    });
  }

  void sample(const View& z, const View& x, Address stream) const {
    read([&]<class S>(const Factor<S>& f) {
      f.sample(dense<const S>(z), dense<S>(x), stream_at(stream));
    });
  }

  void logdet(const View& out, Address stream) const {
    read([&](const auto& f) { f.logdet(array<double>(out), stream_at(stream)); });
  }

  [[nodiscard]] std::tuple<std::complex<double>, double> slogdet(Address stream) const {
    const SignedLogdet found = read([&](const auto& f) { return f.slogdet(stream_at(stream)); });
    return {found.sign, found.logdet};
  }

  void diagonal(const View& out, Address stream) const {
    read([&]<class S>(const Factor<S>& f) { f.diagonal(array<S>(out), stream_at(stream)); });
  }

  void row_order(const View& out, Address stream) const {
    read([&](const auto& f) { f.row_order(array<std::int64_t>(out), stream_at(stream)); });
  }

  void column_order(const View& out, Address stream) const {
    read([&](const auto& f) { f.column_order(array<std::int64_t>(out), stream_at(stream)); });
  }

  void null_space(const View& out, Address stream) const {
    read([&]<class S>(const Factor<S>& f) { f.null_space(dense<S>(out), stream_at(stream)); });
  }

  /// The values, rows and column starts, as SciPy's `csc_array` takes them.
  [[nodiscard]] nb::tuple matrix(char letter, Address stream) const {
    const Part part = letter == 'L' ? Part::L : letter == 'D' ? Part::D : Part::U;
    const auto convert = [&]<class S>(const Factor<S>& f) {
      CscMatrix<S> found;
      read([&](const auto&) { found = f.matrix(part, stream_at(stream)); });
      return nb::make_tuple(to_numpy(std::move(found.values)), to_numpy(std::move(found.rows)),
                            to_numpy(std::move(found.column_start)));
    };
    return std::visit(convert, *factor_);
  }

  [[nodiscard]] double condition(Address stream) const {
    return read([&](const auto& f) { return f.condition(stream_at(stream)); });
  }

  [[nodiscard]] nb::object error_bound(const View& b, const View& x, Address stream,
                                       char trans) const {
    return to_numpy(read([&]<class S>(const Factor<S>& f) {
      return f.error_bound(dense<const S>(b), dense<const S>(x), trans_of(trans),
                           stream_at(stream));
    }));
  }

  [[nodiscard]] nb::dict report() const {
    return to_dict(read([](const auto& f) { return f.report(); }));
  }

  [[nodiscard]] Warnings warnings() const {
    return read([](const auto& f) { return f.report().warnings; });
  }

 private:
  std::unique_ptr<Variant> factor_;
  mutable std::shared_mutex mutex_;
};

}  // namespace

void bind_factor(nb::module_& module) {
  nb::class_<AnyFactor>(module, "Factor")
      .def(nb::init<const Analysis&, const View&, char, double, Address>())
      .def("refactor", &AnyFactor::refactor)
      .def("check", &AnyFactor::check)
      .def("solve", &AnyFactor::solve)
      .def("solve_part", &AnyFactor::solve_part)
      .def("sample", &AnyFactor::sample)
      .def("logdet", &AnyFactor::logdet)
      .def("slogdet", &AnyFactor::slogdet)
      .def("diagonal", &AnyFactor::diagonal)
      .def("row_order", &AnyFactor::row_order)
      .def("column_order", &AnyFactor::column_order)
      .def("null_space", &AnyFactor::null_space)
      .def("matrix", &AnyFactor::matrix)
      .def("condition", &AnyFactor::condition)
      .def("error_bound", &AnyFactor::error_bound)
      .def("report", &AnyFactor::report)
      .def("warnings", &AnyFactor::warnings);
}

}  // namespace sunder::python
