/// `_core.Factor`.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>

#include "any_scalar.hpp"

namespace sunder::python {
namespace {

class AnyFactor : public AnyScalar<Factor> {
 public:
  AnyFactor(const Analysis& analysis, const View& values, char scalar, double shift, Address stream)
      : AnyScalar(scalar, [&]<class S>(S) {
          return Factor<S>(analysis, array<const S>(values), shift, stream_at(stream));
        }) {}

  template <ScalarType Scalar>
  explicit AnyFactor(Factor<Scalar>&& factor) : AnyScalar(std::move(factor)) {}

  Warnings refactor(const View& values, double shift, Address stream) {
    return write([&]<class S>(Factor<S>& f) {
      f.refactor(array<const S>(values), shift, stream_at(stream));
    });
  }

  Warnings update(const Pattern& pattern, Address values, bool downdate, Address stream) {
    return write([&]<class S>(Factor<S>& f) {
      const SparseView<S> w = sparse<S>(pattern, values);
      return downdate ? f.downdate(w, stream_at(stream)) : f.update(w, stream_at(stream));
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
      return nb::make_tuple(to_numpy(std::move(found.values)),
                            to_numpy(std::move(found.row_indices)),
                            to_numpy(std::move(found.column_starts)));
    };
    return std::visit(convert, *object_);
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

  void inverse_diagonal(const View& out, Address stream) const {
    read(
        [&]<class S>(const Factor<S>& f) { f.inverse_diagonal(array<S>(out), stream_at(stream)); });
  }

  void selected_inverse(const View& out, Address stream) const {
    read(
        [&]<class S>(const Factor<S>& f) { f.selected_inverse(array<S>(out), stream_at(stream)); });
  }

  void save(const std::filesystem::path& path, Address stream) const {
    read([&](const auto& f) { f.save(path, stream_at(stream)); });
  }

  [[nodiscard]] nb::bytes to_bytes(Address stream) const {
    return bytes_of([&](std::ostream& output) {
      read([&](const auto& f) { f.save(output, stream_at(stream)); });
    });
  }

  [[nodiscard]] Analysis analysis() const {
    return read([](const auto& f) { return f.analysis(); });
  }

  /// NumPy's character code.
  [[nodiscard]] char scalar() const { return "fdFD"[object_->index()]; }
};

}  // namespace

nb::object to_object(Loaded loaded) {
  const auto wrap = []<class Object>(Object& object) {
    if constexpr (std::same_as<Object, Analysis>) {
      return nb::cast(std::move(object));
    } else {
      return nb::cast(new AnyFactor(std::move(object)), nb::rv_policy::take_ownership);
    }
  };
  return std::visit(wrap, loaded);
}

void bind_factor(nb::module_& module) {
  nb::class_<AnyFactor>(module, "Factor")
      .def(nb::init<const Analysis&, const View&, char, double, Address>())
      .def("refactor", &AnyFactor::refactor)
      .def("update", &AnyFactor::update)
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
      .def("inverse_diagonal", &AnyFactor::inverse_diagonal)
      .def("selected_inverse", &AnyFactor::selected_inverse)
      .def("save", &AnyFactor::save)
      .def("to_bytes", &AnyFactor::to_bytes)
      .def("analysis", &AnyFactor::analysis)
      .def("scalar", &AnyFactor::scalar)
      .def("report", &AnyFactor::report)
      .def("warnings", &AnyFactor::warnings);
}

}  // namespace sunder::python
