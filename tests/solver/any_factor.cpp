#include "solver/any_factor.hpp"

#include <algorithm>
#include <sstream>

namespace sunder::test {
namespace {

constexpr Storage coordinates{.format = Format::coo};

template <class Scalar>
class TypedFactor final : public AnyFactor {
 public:
  TypedFactor(int n, const std::vector<Entry>& entries, const Options& options, bool with_values)
      : n_(n),
        entries_(entries),
        stored_(n, entries, coordinates),
        f_(with_values ? analyze(stored_.view(), options) : analyze(stored_.pattern(), options),
           stored_.values) {}

  TypedFactor(const TypedFactor& other, Factor<Scalar> f)
      : n_(other.n_), entries_(other.entries_), stored_(other.stored_), f_(std::move(f)) {}

  void refactor(const Dense& a, double shift) override {
    for (Entry& entry : entries_) entry.value = a(entry.row, entry.column);
    f_.refactor(Sparse<Scalar>(n_, entries_, coordinates).values,
                static_cast<RealOf<Scalar>>(shift));
  }

  Dense solve(const Dense& b, Trans trans, Layout layout) override {
    Array<Scalar> x(b, layout, 3);
    last = f_.solve(x.view(), x.view(), {.trans = trans});
    EXPECT_TRUE(x.padding_is_untouched());
    return x.dense();
  }

  [[nodiscard]] Dense solve(Part part, const Dense& b, Trans trans) const override {
    Array<Scalar> in(b);
    Array<Scalar> out(b.rows, b.columns, Layout::row_major);
    if (part == Part::L) f_.solve_L(in.view(), out.view(), trans);
    if (part == Part::D) f_.solve_D(in.view(), out.view());
    if (part == Part::U) f_.solve_U(in.view(), out.view(), trans);
    return out.dense();
  }

  [[nodiscard]] Dense sample(const Dense& z) const override { return sampled(f_, z); }

  [[nodiscard]] Dense matrix(Part part) const override {
    const CscMatrix<Scalar> own = f_.matrix(part);
    CscMatrix<Scalar> copy{std::vector<std::int64_t>(n_ + 1),
                           std::vector<std::int32_t>(f_.entries(part)),
                           std::vector<Scalar>(f_.entries(part))};
    f_.matrix(part, {copy.column_starts, copy.row_indices, copy.values});
    EXPECT_TRUE(own.column_starts == copy.column_starts && own.row_indices == copy.row_indices &&
                own.values == copy.values);
    Dense dense(n_, n_);
    for (int j = 0; j < n_; ++j) {
      const auto rows = own.row_indices.begin();
      EXPECT_TRUE(std::is_sorted(rows + own.column_starts[j], rows + own.column_starts[j + 1]));
      for (auto k = own.column_starts[j]; k < own.column_starts[j + 1]; ++k) {
        dense(rows[k], j) += Complex(own.values[k]);
      }
    }
    return dense;
  }

  [[nodiscard]] Dense diagonal() const override { return diagonal_of(f_); }

  [[nodiscard]] Dense null_space(int columns) const override {
    Array<Scalar> z(n_, columns);
    f_.null_space(z.view());
    return z.dense();
  }

  [[nodiscard]] std::vector<std::int64_t> order(bool of_columns) const override {
    std::vector<std::int64_t> order = order_of(f_);
    if (of_columns) f_.column_order(order);
    return order;
  }

  [[nodiscard]] double logdet() const override { return f_.logdet(); }
  [[nodiscard]] SignedLogdet slogdet() const override { return f_.slogdet(); }
  [[nodiscard]] double condition() const override { return f_.condition(); }
  [[nodiscard]] std::vector<double> error_bound(const Dense& b, const Dense& x,
                                                Trans trans) const override {
    return f_.error_bound(Array<Scalar>(b).view(), Array<Scalar>(x).view(), trans);
  }
  [[nodiscard]] const Report& report() const override { return f_.report(); }

  [[nodiscard]] Dense inverse_diagonal() const override {
    Array<Scalar> out(n_, 1);
    f_.inverse_diagonal(out.elements);
    return out.dense();
  }

  [[nodiscard]] std::vector<Entry> selected_inverse() const override {
    Array<Scalar> out(static_cast<int>(entries_.size()), 1);
    f_.selected_inverse(out.elements);
    std::vector<Entry> selected = entries_;
    for (std::size_t k = 0; k < selected.size(); ++k) selected[k].value = out.elements[k];
    return selected;
  }

  void update(const Dense& w) override { change(&Factor<Scalar>::update, w); }
  void downdate(const Dense& w) override { change(&Factor<Scalar>::downdate, w); }

  [[nodiscard]] std::string saved() const override {
    std::ostringstream bytes;
    f_.save(bytes);
    return bytes.str();
  }

  [[nodiscard]] Held reloaded(Device device, std::int64_t memory_limit) const override {
    std::istringstream bytes(saved());
    return std::make_unique<TypedFactor>(
        *this, std::get<Factor<Scalar>>(load(bytes, {device, 0, memory_limit})));
  }

 private:
  void change(void (Factor<Scalar>::*call)(const SparseView<Scalar>&, Stream), const Dense& w) {
    const Sparse<Scalar> stored(w.rows, nonzeros(w), coordinates);
    SparseView<Scalar> view = stored.view();
    view.pattern.columns = w.columns;
    (f_.*call)(view, {});
  }

  int n_;
  std::vector<Entry> entries_;
  Sparse<Scalar> stored_;
  Factor<Scalar> f_;
};

}  // namespace

Held factor_entries(int n, const std::vector<Entry>& entries, const Options& options, Field field,
                    bool with_values) {
  return with_scalar(field, [&]<class Scalar>(Scalar) -> Held {
    return std::make_unique<TypedFactor<Scalar>>(n, entries, options, with_values);
  });
}

Held factor_dense(const Dense& a, const Options& options, Field field) {
  return factor_entries(a.rows, nonzeros(a, options.triangle), options, field);
}

std::vector<Dense> with_weak_diagonals(Field field) {
  const Dense mesh = unsymmetric(grid(13, 12), 0.01, field);
  return {mesh, mirrored(mesh, true), mirrored(mesh, false), saddle_point(grid(11, 10), 45, field)};
}

Options delaying(Options options) {
  options.pivot_threshold = 1;
  options.matching = Switch::off;
  options.ordering = Ordering::amd;
  return options;
}

Held factor_on_small_fronts(const Dense& a, const Options& options, Field field) {
  Options on_cpu = options;
  on_cpu.device = Device::cpu();
  Held f = factor_dense(a, on_cpu, field)->reloaded(options.device);
  f->refactor(a);
  return f;
}

Dense under(Trans trans, const Dense& a) {
  return trans == Trans::N ? a : trans == Trans::T ? transposed(a) : adjoint(a);
}

testing::AssertionResult solves(AnyFactor& f, const Dense& a, Field field, int columns) {
  for (const Trans trans : {Trans::N, Trans::T, Trans::H}) {
    const Dense op = under(trans, a);
    const Dense b = times(product(op, random_dense(a.rows, columns, field, 7)), 1, field);
    const Errors errors = errors_of(op, b, f.solve(b, trans));
    if (!(errors.backward <= stable(field) && errors.componentwise <= 10 * stable(field))) {
      return testing::AssertionFailure()
             << "trans " << static_cast<int>(trans) << ": backward error " << errors.backward
             << ", componentwise " << errors.componentwise;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace sunder::test
