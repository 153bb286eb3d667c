#include "commands.hpp"

#include <algorithm>
#include <complex>
#include <memory>
#include <string>
#include <vector>

#include "interrupts.hpp"
#include "plot.hpp"
#include "ranks.hpp"
#include "report.hpp"
#include "status_line.hpp"
#include "sunder/io.hpp"
#include "sunder/sunder.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
using std::to_string;
using sunder::InputError;
using sunder::MatrixFile;
using sunder::Triangle;

/// What every step of a run needs.
struct Job {
  const Arguments& arguments;
  /// The command line's, with what its files add.
  sunder::Options options;
  StatusLine status = {};
};

std::string shape(const MatrixFile& file) {
  return to_string(file.rows()) + " x " + to_string(file.columns());
}

bool is_complex(const MatrixFile& file) { return file.field() == MatrixFile::Field::complex; }

/// Calls `work` with a value of the scalar type to use.
template <class Work>
void with_scalar(bool complex, const Work& work) {
  complex ? work(std::complex<double>{}) : work(double{});
}

/// Says now, and not after a long solve, that the output has nowhere to go.
void check_output(const Arguments& arguments) {
  if (arguments.output.empty()) return;
  const std::string failure = "cannot write " + arguments.output.string();
  std::error_code ignored;
  if (!fs::is_directory(fs::absolute(arguments.output).parent_path(), ignored)) {
    throw InputError(failure + ": there is no such folder");
  }
  if (fs::is_directory(arguments.output, ignored)) throw InputError(failure + ": it is a folder");
  for (const fs::path& input : {arguments.matrix, arguments.right_hand_side, arguments.permutation,
                                arguments.pivot_signs}) {
    if (fs::equivalent(input, arguments.output, ignored)) {
      throw InputError(failure + ": it is also an input");
    }
  }
}

/// Prints the report, and calls `write` if there is an output. That replaces an old file last of
/// all, so no run that fails has replaced it.
template <class Write>
void finish(Job& job, const Outcome& outcome, const Write& write) {
  const auto print = [&] {
    job.status.erase();
    if (job.status.progress().stopped()) throw sunder::InterruptedError("interrupted");
    print_report(job.arguments, outcome);
  };
  if (job.arguments.output.empty()) return print();
  job.status.begin(outcome.solve ? "writing X" : "drawing");
  const DeferredInterrupts deferred(job.status.progress());
  write(job.arguments.output, sunder::WriteOptions{.before_replacing = print});
}

/// Stops a file of a few bytes from claiming a size that would take gigabytes to analyze.
void refuse_mostly_empty(const sunder::SparsePattern& pattern) {
  if (pattern.rows <= 2 * pattern.entries()) return;
  std::vector<bool> used(2 * pattern.entries() + 1);
  for (const auto* indices : {&pattern.row_indices, &pattern.column_indices}) {
    for (const std::size_t index : *indices) {
      if (index <= used.size()) used[index - 1] = true;
    }
  }
  const auto row = std::find(used.begin(), used.end(), false) - used.begin() + 1;
  throw sunder::NumericalError("singular: row " + to_string(row) + " of " +
                               to_string(pattern.rows) + " has no entries");
}

/// The wrong `--triangle` would leave only the diagonal.
void refuse_wrong_triangle(const sunder::SparsePattern& pattern, Triangle triangle) {
  if (triangle == Triangle::full) return;
  const bool lower = triangle == Triangle::lower;
  const auto& larger = lower ? pattern.row_indices : pattern.column_indices;
  const auto& smaller = lower ? pattern.column_indices : pattern.row_indices;
  if (larger == smaller || !std::ranges::equal(larger, smaller, std::less_equal{})) return;
  throw InputError(
      std::string("all entries off the diagonal are in the other triangle; give --triangle ") +
      (lower ? "upper" : "lower"));
}

/// A·1, where a triangle stands for the symmetric or Hermitian matrix that it is half of.
template <class Scalar>
sunder::DenseMatrix<Scalar> times_ones(const sunder::SparseMatrix<Scalar>& a,
                                       const sunder::Options& options) {
  const Triangle triangle = options.triangle;
  sunder::DenseMatrix<Scalar> b{a.pattern.rows, 1, std::vector<Scalar>(a.pattern.rows)};
  for (std::int64_t k = 0; k < a.pattern.entries(); ++k) {
    const int row = a.pattern.row_indices[k] - 1;
    const int column = a.pattern.column_indices[k] - 1;
    if (triangle == Triangle::full || row == column) {
      b.values[row] += a.values[k];
    } else if ((row > column) == (triangle == Triangle::lower)) {
      b.values[row] += a.values[k];
      if constexpr (std::is_floating_point_v<Scalar>) {
        b.values[column] += a.values[k];
      } else {
        b.values[column] +=
            options.kind == sunder::Kind::symmetric ? a.values[k] : std::conj(a.values[k]);
      }
    }
  }
  return b;
}

std::vector<std::int8_t> read_signs(const fs::path& path) {
  std::vector<std::int8_t> signs;
  for (const std::int64_t sign : sunder::read_indices(path)) {
    if (sign < -1 || sign > 1) {
      throw InputError(path.string() + ": the sign for row " + to_string(signs.size() + 1) +
                       " is " + to_string(sign) + "; it must be 1, -1 or 0");
    }
    signs.push_back(static_cast<std::int8_t>(sign));
  }
  if (signs.empty()) throw InputError(path.string() + " holds no pivot signs");
  return signs;
}

/// `input` is the pattern or the matrix.
template <class Input>
void analyze(Job& job, Task task, const Input& input, const sunder::SparsePattern& pattern) {
  const Arguments& arguments = job.arguments;
  refuse_mostly_empty(pattern);
  refuse_wrong_triangle(pattern, job.options.triangle);
  job.status.begin("analyzing");
  const sunder::Analysis analysis(input.view(), start(arguments.world, task, job.options));
  finish(job, {analysis.report(), {}, 0, task.complex}, [&](const auto& path, const auto& how) {
    sunder::write_text(path, plot(as_utf8(arguments.matrix.filename()), pattern, analysis), how);
  });
}

void analyze(Job& job, MatrixFile a_file) {
  if (a_file.field() == MatrixFile::Field::pattern) {
    const sunder::SparsePattern pattern = a_file.pattern();
    return analyze(job, {Task::Type::analyze_pattern}, pattern, pattern);
  }
  const Task task{Task::Type::analyze, is_complex(a_file)};
  with_scalar(task.complex, [&]<class Scalar>(Scalar) {
    const auto a = MatrixFile(std::move(a_file)).sparse<Scalar>();
    analyze(job, task, a, a.pattern);
  });
}

/// Replaces the right-hand sides with the solutions.
template <class Scalar>
Outcome solve_in_place(Job& job, const sunder::SparseMatrix<Scalar>& a,
                       sunder::DenseMatrix<Scalar>& x) {
  sunder::Options options = job.options;
  options.right_hand_sides = x.columns;
  const Task task{Task::Type::solve, !std::is_floating_point_v<Scalar>, x.columns};
  options = start(job.arguments.world, task, std::move(options));
  const bool deferred = options.check == sunder::Check::deferred;
  job.status.begin("analyzing");
  const sunder::Analysis analysis(a.view(), options);
  job.status.begin("factoring");
  sunder::Factor<Scalar> factor(analysis, a.values);
  if (deferred) factor.check();
  job.status.begin("solving");
  const auto solved = factor.solve(x.view(), x.view(), {.measure_errors = true});
  if (deferred) factor.check();
  sunder::Report report = factor.report();
  const std::vector<std::string>& earlier = factor.analysis().report().warnings;
  report.warnings.insert(report.warnings.begin(), earlier.begin(), earlier.end());
  return {report, solved, x.columns, task.complex};
}

/// A real matrix keeps its real factor, and each complex column becomes two real ones.
Outcome solve_in_place(Job& job, const sunder::SparseMatrix<double>& a,
                       sunder::DenseMatrix<std::complex<double>>& x) {
  const std::size_t count = x.values.size();
  sunder::DenseMatrix<double> parts{x.rows, 2 * x.columns, std::vector<double>(2 * count)};
  for (std::size_t k = 0; k < count; ++k) {
    parts.values[k] = x.values[k].real();
    parts.values[count + k] = x.values[k].imag();
  }
  Outcome outcome = solve_in_place(job, a, parts);
  for (std::size_t k = 0; k < count; ++k) x.values[k] = {parts.values[k], parts.values[count + k]};
  outcome.right_hand_sides = x.columns;
  return outcome;
}

/// B's file, or else what A's holds, which may be null.
std::shared_ptr<const MatrixFile> right_hand_sides(Job& job, const MatrixFile& a_file) {
  const fs::path& path = job.arguments.right_hand_side;
  if (path.empty()) return a_file.right_hand_sides();
  job.status.begin("reading B");
  auto b_file = std::make_shared<const MatrixFile>(
      path, sunder::ReadOptions{sunder::Bare::rows, job.options.threads});
  if (b_file->rows() != a_file.rows()) {
    throw InputError(path.string() + " is " + shape(*b_file) +
                     ", but the right-hand sides need the matrix's " + to_string(a_file.rows()) +
                     " rows");
  }
  return b_file;
}

void solve(Job& job, MatrixFile a_file) {
  const Arguments& arguments = job.arguments;
  std::shared_ptr<const MatrixFile> b_file = right_hand_sides(job, a_file);
  Source source = b_file ? Source::matrix_file : Source::times_ones;
  if (!arguments.right_hand_side.empty()) source = Source::own_file;
  with_scalar(is_complex(a_file), [&]<class Scalar>(Scalar) {
    // The temporary frees the file's own copy of the entries.
    const auto a = MatrixFile(std::move(a_file)).sparse<Scalar>();
    refuse_mostly_empty(a.pattern);
    refuse_wrong_triangle(a.pattern, job.options.triangle);
    const auto solve_and_write = [&](auto x) {
      b_file.reset();
      Outcome outcome = solve_in_place(job, a, x);
      outcome.source = source;
      finish(job, outcome,
             [&](const auto& path, const auto& how) { sunder::write_matrix(path, x, how); });
    };
    if (!b_file) return solve_and_write(times_ones(a, job.options));
    if (is_complex(*b_file)) return solve_and_write(b_file->dense<std::complex<double>>());
    solve_and_write(b_file->dense<Scalar>());
  });
}

}  // namespace

void run(const Arguments& arguments) {
  check_output(arguments);
  Job job{arguments, arguments.options};
  job.status.begin("reading A");
  MatrixFile a_file(arguments.matrix, {.threads = job.options.threads});
  if (a_file.rows() != a_file.columns()) {
    throw InputError(arguments.matrix.string() + " is rectangular, " + shape(a_file) +
                     "; the matrix must be square");
  }
  sunder::Options& options = job.options;
  if (!arguments.permutation.empty()) {
    options.ordering = sunder::Ordering::given;
    options.permutation = sunder::read_indices(arguments.permutation);
  }
  if (!arguments.pivot_signs.empty()) options.pivot_signs = read_signs(arguments.pivot_signs);
  if (arguments.command == Command::analyze) return analyze(job, std::move(a_file));
  solve(job, std::move(a_file));
}

}  // namespace cli
