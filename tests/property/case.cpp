#include "property/case.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "support/square.hpp"

namespace sunder::test::property {
namespace {

/// Mostly small. The largest have fronts of several 64-wide tiles.
int random_size(Random& random) {
  const int draw = random.below(1000);
  if (draw < 20) return random.below(3);
  if (draw < 450) return random.between(2, 12);
  if (draw < 890) return random.between(13, 40);
  if (draw < 975) return random.between(41, 80);
  return draw < 995 ? random.between(81, 160) : random.between(161, 300);
}

Symmetry random_symmetry(Field field, Random& random) {
  if (random.percent(40)) return Symmetry::none;
  return field.complex && random.percent(35) ? Symmetry::symmetric : Symmetry::hermitian;
}

Values random_values(const Options& options, Random& random) {
  using enum Values;
  if (options.allow_singular && random.percent(50)) return random.one_of({laplacian, dependent});
  if (options.kind == Kind::spd) {
    return random.one_of({definite, definite, definite, definite, one_flaw, laplacian, dependent});
  }
  return random.one_of({definite, definite, dominant, one_flaw, laplacian, uniform, uniform, weak,
                        weak, graded, integers, dependent});
}

Kind random_kind(Symmetry symmetry, Random& random) {
  if (random.percent(50)) return Kind::automatic;
  if (symmetry == Symmetry::none || random.percent(10)) return Kind::general;
  if (symmetry == Symmetry::symmetric) return Kind::symmetric;
  return random.percent(50) ? Kind::spd : Kind::hermitian;
}

Switch random_switch(Random& random) {
  return random.one_of({Switch::automatic, Switch::automatic, Switch::on, Switch::off});
}

/// The options that should change nothing but rounding errors.
void choose_plan(Case& c, Random& random) {
  Options& options = c.options;
  options.ordering = static_cast<Ordering>(random.below(6));
  if (options.ordering == Ordering::given && c.n == 0) options.ordering = Ordering::natural;
  if (options.ordering == Ordering::given) {
    options.permutation = random_order(c.n, random.below(1 << 30));
    for (std::int64_t& row : options.permutation) row += c.storage.base;
  }
  options.threads = random.one_of({1, 1, 1, 0, 2, 3});
  options.reuse = random.one_of({Reuse::many, Reuse::once});
  options.right_hand_sides = random.one_of({0, 0, 1, 200});
  c.analysis_has_values = random.percent(75);
  if (random.percent(8)) {
    options.device.others.assign(random.between(1, 3), options.device.index);
  } else {
    c.reloaded = random.percent(40);
    if (random.percent(c.n > 40 ? 25 : 3)) c.room = random.one_of({0.01, 0.3, 0.9, 2.0});
  }
}

/// Only combinations that are offered.
void choose_numerics(Case& c, Random& random) {
  Options& options = c.options;
  options.precision = random.one_of({Precision::input, Precision::input, Precision::input,
                                     Precision::double_, Precision::single, Precision::mixed});
  options.pivot_threshold = random.one_of({0.01, 0.01, 0.01, 0.1, 0.5, 1.0, 1e-6, 0.0});
  options.equilibrate = random.percent(15) ? Switch::off : Switch::automatic;
  options.matching = random_switch(random);
  if (!c.analysis_has_values && options.matching == Switch::on) options.matching = Switch::off;
  options.refine = random_switch(random);
  if (options.precision == Precision::mixed) options.refine = Switch::automatic;
  if (random.percent(10)) options.max_refinement_steps = random.below(3);
  if (random.percent(10)) {
    options.tolerance = random.one_of({2.0, 30.0, 1e4}) * c.field.epsilon();
  } else if (options.device.others.empty() && options.precision == Precision::input &&
             options.refine != Switch::on && random.percent(15)) {
    options.check = Check::deferred;
  }
  if (options.kind == Kind::spd) return;
  options.allow_singular = random.percent(20);
  if (random.percent(8)) options.static_pivot = random.one_of({1e-12, 1e-8, 1e-4});
}

template <class Enum>
const char* word(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<int>(value)];
}

std::string describe(const Case& c, const Shape& shape) {
  const Options& o = c.options;
  const auto position = [](Switch value) { return word(value, {"auto", "on", "off"}); };
  std::ostringstream text;
  text << "n=" << c.n << ' ' << shape.name << (c.field.complex ? " complex" : "")
       << (c.field.single ? " float " : " double ") << word(c.storage.format, {"csr", "csc", "coo"})
       << c.storage.bits << " base=" << c.storage.base << (c.storage.untidy ? " untidy" : "")
       << " triangle=" << word(o.triangle, {"full", "lower", "upper"})
       << " kind=" << word(o.kind, {"auto", "spd", "symmetric", "hermitian", "general"})
       << " ordering=" << word(o.ordering, {"auto", "nd", "amd", "band", "natural", "given"})
       << " precision=" << word(o.precision, {"input", "double", "single", "mixed"})
       << " threshold=" << o.pivot_threshold << " equilibrate=" << position(o.equilibrate)
       << " matching=" << position(o.matching) << " refine=" << position(o.refine)
       << " steps=" << o.max_refinement_steps << " threads=" << o.threads;
  if (o.tolerance) text << " tolerance=" << *o.tolerance;
  if (o.static_pivot > 0) text << " static_pivot=" << o.static_pivot;
  if (o.allow_singular) text << " allow_singular";
  if (o.check == Check::deferred) text << " deferred";
  if (!o.device.others.empty()) text << " owners=" << o.device.others.size() + 1;
  if (c.room > 0) text << " room=" << c.room;
  if (c.reloaded) text << " reloaded";
  if (!c.analysis_has_values) text << " analyzed without values";
  return text.str();
}

/// Entries span up to 24 decades in single precision, and 144 in double.
void choose_scales(Step& step, Field field, Random& random) {
  const int n = step.core.rows;
  const int widest = field.single ? 20 : 120;
  const int reach = step.reach = random.one_of({0, 0, 0, 3, widest / 4, widest});
  const int common = reach == 0 && random.percent(30) ? random.between(-widest, widest) : 0;
  for (std::vector<double>* scales : {&step.rows, &step.columns}) {
    scales->resize(n);
    for (double& scale : *scales) scale = std::ldexp(1, common + random.between(-reach, reach));
  }
  const std::vector<Complex>& core = step.core.values;
  if (core == transposed(step.core).values || core == adjoint(step.core).values) {
    step.columns = step.rows;
  }
}

/// Returns what is stored. The shift either makes the matrix that was drawn, or moves it.
Dense choose_shift(Step& step, Field field, Random& random) {
  const int n = step.core.rows;
  const double shift =
      step.reach > 0 || n == 0 || random.percent(70) ? 0 : random.between(-4, 8) / 4.0;
  const double taken = random.percent(50) ? shift : 0;
  Dense stored(n, n);
  for (int j = 0; j < n; ++j) {
    step.core(j, j) = field.nearest(step.core(j, j) - taken);
    for (int i = 0; i < n; ++i) stored(i, j) = step.a(i, j);
    step.core(j, j) = field.nearest(step.core(j, j) + shift);
  }
  if (shift != 0) step.shift = shift * step.rows[0] * step.columns[0];
  return stored;
}

void choose_solve(Step& step, Field field, Random& random) {
  const int n = step.core.rows;
  step.solve = {.trans = random.one_of({Trans::N, Trans::N, Trans::T, Trans::H}),
                .measure_errors = random.percent(50)};
  step.input_layout = random.one_of({Layout::column_major, Layout::row_major});
  step.output_layout = random.one_of({Layout::column_major, Layout::row_major});
  step.padding = random.one_of({0, 0, 1, 5});
  step.in_place = random.percent(30);
  step.thorough = random.percent(30);
  step.load =
      random.one_of({Load::random, Load::random, Load::unscaled, Load::point, Load::consistent});

  const int count =
      random.percent(90) ? random.between(1, 3) : random.below(random.one_of({18, 70}));
  Dense b = random_dense(n, count, field, random.below(1 << 30));
  const Trans trans = step.solve.trans;
  if (step.load == Load::consistent) {
    b = product(trans == Trans::N   ? step.core
                : trans == Trans::T ? transposed(step.core)
                                    : adjoint(step.core),
                b);
  }
  const std::vector<double>& scales = trans == Trans::N ? step.rows : step.columns;
  for (int j = 0; j < count && n > 0; ++j) {
    const int point = j > 0 && j == count - 1 ? -1 : random.below(n);
    for (int i = 0; i < n; ++i) {
      const double scale = step.load == Load::unscaled ? 1 : scales[i];
      b(i, j) = step.load == Load::point && i != point ? 0 : field.nearest(scale * b(i, j));
    }
  }
  step.b = b;
}

/// Stores each place that some step needs. An untidy matrix also has stored zeros, nonsense in the
/// triangle that is not read, and duplicates whose sum is exact, all in no order.
void store(Case& c, const std::vector<Dense>& stored, Random& random) {
  struct Share {
    int row;
    int column;
    double weight;
  };
  const Triangle triangle = c.options.triangle;
  const bool untidy = c.storage.untidy;
  std::vector<Share> shares;
  for (int i = 0; i < c.n; ++i) {
    for (int j = 0; j < c.n; ++j) {
      const bool read = i == j || triangle != (i < j ? Triangle::lower : Triangle::upper);
      const bool needed = std::ranges::any_of(stored, [&](auto& a) { return a(i, j) != 0.0; });
      if (!untidy) {
        if (read && needed) shares.push_back({i, j, 1});
      } else if (needed || random.below(2 * c.n) == 0) {
        const double weight = read ? random.one_of({1.0, 1.0, 1.0, 0.5, 2.0}) : -4;
        shares.push_back({i, j, weight});
        if (read && weight != 1) shares.push_back({i, j, 1 - weight});
      }
    }
  }
  std::vector<std::int64_t> order = random_order(static_cast<int>(shares.size()));
  if (!untidy) std::ranges::sort(order);
  for (std::size_t k = 0; k < stored.size(); ++k) {
    for (const std::int64_t place : order) {
      const auto [i, j, weight] = shares[place];
      c.steps[k].entries.push_back({i, j, weight * stored[k](i, j)});
    }
  }
}

}  // namespace

Case make_case(std::int64_t number, const Device& device) {
  Random random(number);
  Case c;
  c.n = random_size(random);
  c.field = {random.percent(40), random.percent(35)};
  const Shape shape = random_shape(c.n, random);
  Symmetry symmetry = random_symmetry(c.field, random);
  Kind& kind = c.options.kind = random_kind(symmetry, random);
  if (kind == Kind::hermitian && !c.field.complex && random.percent(70)) kind = Kind::symmetric;
  if (symmetry != Symmetry::none && kind != Kind::general &&
      !(kind == Kind::automatic && c.field.complex)) {
    c.options.triangle = random.one_of({Triangle::full, Triangle::lower, Triangle::upper});
  }
  c.storage = {random.one_of({Format::csr, Format::csc, Format::coo}), c.options.triangle,
               random.one_of({32, 64}), random.below(2), random.percent(40)};
  c.options.device = device;
  choose_plan(c, random);
  if (random.percent(60)) choose_numerics(c, random);
  c.description = describe(c, shape);

  std::vector<Dense> stored;
  const std::vector<std::int64_t> row_order = random_order(c.n, random.below(1 << 30));
  const bool shuffles_rows = random.percent(25);
  c.steps.resize(random.one_of({1, 1, 1, 2, 2, c.n > 40 ? 1 : 3}));
  for (Step& step : c.steps) {
    // A whole matrix may change its symmetry, and now and then to one that its kind refuses.
    if (!stored.empty() && c.options.triangle == Triangle::full &&
        random.percent(kind == Kind::automatic ? 40 : 10)) {
      symmetry = random_symmetry(c.field, random);
    }
    const Values values = random_values(c.options, random);
    step.core = random_matrix(shape, values, symmetry, c.field, random);
    const bool shuffled = shuffles_rows && symmetry == Symmetry::none;
    if (shuffled) step.core = permuted(step.core, row_order);
    choose_scales(step, c.field, random);
    stored.push_back(choose_shift(step, c.field, random));
    choose_solve(step, c.field, random);

    std::ostringstream text;
    text << name_of(values) << ' ' << word(symmetry, {"unsymmetric", "symmetric", "hermitian"})
         << (shuffled ? " with shuffled rows" : "") << " scales=2^±" << step.reach
         << " shift=" << step.shift << " trans=" << word(step.solve.trans, {"N", "T", "H"})
         << " load=" << word(step.load, {"random", "unscaled", "point", "consistent"})
         << " columns=" << step.b.columns;
    step.description = text.str();
  }
  store(c, stored, random);
  return c;
}

}  // namespace sunder::test::property
