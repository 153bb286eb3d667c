/// Every allocation of a job through the C interface fails in turn.
#include <cstring>

#include "faults/allocations.hpp"
#include "sunder/sunder.h"

namespace sunder::test {
namespace {

/// What a careful C program does: it stops at the first failure, and destroys every handle.
sunder_status run_job(const sunder_sparse& matrix, const sunder_dense& b, const sunder_dense& x,
                      Allocator* allocator) {
  const auto allocate = [](void* from, size_t bytes, void* stream) {
    return static_cast<Allocator*>(from)->allocate(bytes, static_cast<Stream>(stream));
  };
  const auto deallocate = [](void* from, void* block, size_t bytes, void* stream) {
    static_cast<Allocator*>(from)->deallocate(block, bytes, static_cast<Stream>(stream));
  };
  sunder_dense values = b;
  values.data = const_cast<void*>(matrix.values);
  values.rows = matrix.entries;

  sunder_options* options = nullptr;
  sunder_report* report = nullptr;
  sunder_progress* progress = nullptr;
  sunder_analysis* analysis = nullptr;
  sunder_factor* factor = nullptr;
  sunder_sparse pattern;
  sunder_status status = SUNDER_SUCCESS;
  const auto good = [&](sunder_status last) { return (status = last) == SUNDER_SUCCESS; };
  static_cast<void>(
      good(sunder_options_create(&options)) && good(sunder_report_create(&report)) &&
      good(sunder_progress_create(&progress)) &&
      good(sunder_options_set_string(options, "device", allocator == nullptr ? "cpu" : "cuda")) &&
      (allocator == nullptr ||
       good(sunder_options_set_allocator(options, allocate, deallocate, allocator))) &&
      good(sunder_analysis_create(&matrix, options, nullptr, &analysis)) &&
      good(sunder_analysis_pattern(analysis, &pattern)) &&
      good(sunder_factor_create(analysis, &values, 0, nullptr, &factor)) &&
      good(sunder_factor_report(factor, report)) &&
      good(sunder_factor_solve(factor, SUNDER_TRANS_N, &b, &x, nullptr, report)));
  sunder_factor_destroy(factor);
  sunder_analysis_destroy(analysis);
  sunder_progress_destroy(progress);
  sunder_report_destroy(report);
  sunder_options_destroy(options);
  return status;
}

TEST_P(Allocations, OfTheCInterface) {
  const Sparse<double> small(6, entries_on(grid(3, 2)));
  const PatternView pattern = small.pattern();
  sunder_sparse matrix = {};
  matrix.rows = matrix.columns = pattern.rows;
  matrix.entries = pattern.entries;
  matrix.row_indices = pattern.row_indices.data;
  matrix.column_indices = pattern.column_indices.data;
  matrix.values = small.values.data();
  matrix.type = SUNDER_FLOAT64;
  matrix.index_type = SUNDER_INT32;
  const auto column = [](Bits& array) {
    return sunder_dense{array.data(), 6, 1, 0, SUNDER_FLOAT64, SUNDER_COLUMN_MAJOR, SUNDER_HOST};
  };
  const MemoryError told("the status and the message say that memory ran out");
  const Error other("another status or message");
  in_turn([&] {
    Bits right(6, 1.0);
    Bits x(6);
    insist([&] {
      const sunder_status status =
          run_job(matrix, column(right), column(x), options.allocator.get());
      if (status == SUNDER_SUCCESS) return;
      const bool named = std::strstr(sunder_last_error(), "memory") != nullptr;
      if (status == SUNDER_ERROR_MEMORY && named) throw MemoryError(told);
      throw Error(other);
    });
    // The thread keeps its last failure, so every run ends with the same one.
    EXPECT_EQ(sunder_report_create(nullptr), SUNDER_ERROR_INPUT);
    return x;
  });
}

}  // namespace
}  // namespace sunder::test
