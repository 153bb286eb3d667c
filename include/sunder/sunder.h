/// Sunder's C interface, for C99 and later. docs/c.md is its manual.
///
/// It only grows: no function, struct or number here changes. Options and the fields of reports go
/// by name, so new ones need no new binary interface. There are no variadic functions and no
/// structs by value, so any language that calls C can declare it.
///
/// A `stream` is a `cudaStream_t`; null is CUDA's legacy default stream, and serves the CPU too.
/// A call that makes a handle sets it to null if it fails, except with SUNDER_ERROR_MEMBER, and
/// destroying null does nothing.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "sunder/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

/// Later versions may add failures, so treat every status but 0 as one.
typedef int32_t sunder_status;
enum {
  SUNDER_SUCCESS = 0,
  SUNDER_ERROR_INPUT = 1,
  SUNDER_ERROR_RESOURCE = 2,
  SUNDER_ERROR_MEMORY = 3,
  SUNDER_ERROR_INTERRUPTED = 4,
  SUNDER_ERROR_NUMERICAL = 5,
  SUNDER_ERROR_NOT_POSITIVE_DEFINITE = 6,
  SUNDER_ERROR_SINGULAR = 7,
  SUNDER_ERROR_ACCURACY = 8,
  SUNDER_ERROR_NO_VALUE = 9,  ///< The field of a report does not apply.
  SUNDER_ERROR_INTERNAL = 10,
  SUNDER_ERROR_MEMBER = 11  ///< Some members of a batch failed, and the others are done.
};

/// The type of an array's elements. A complex number is its real part and then its imaginary part,
/// and its name counts the bits of both.
enum {
  SUNDER_FLOAT32 = 1,
  SUNDER_FLOAT64 = 2,
  SUNDER_COMPLEX64 = 3,
  SUNDER_COMPLEX128 = 4,
  SUNDER_INT32 = 5,
  SUNDER_INT64 = 6
};
enum { SUNDER_HOST = 0, SUNDER_DEVICE = 1 };
enum { SUNDER_CSR = 0, SUNDER_CSC = 1, SUNDER_COO = 2 };
enum { SUNDER_COLUMN_MAJOR = 0, SUNDER_ROW_MAJOR = 1 };
enum { SUNDER_TRANS_N = 0, SUNDER_TRANS_T = 1, SUNDER_TRANS_H = 2 };
enum { SUNDER_PART_L = 0, SUNDER_PART_D = 1, SUNDER_PART_U = 2 };

/// A view of a sparse matrix. Entries may come in any order, and repeated ones are summed.
typedef struct sunder_sparse {
  int64_t rows;
  int64_t columns;
  int64_t entries;
  const void* row_indices;     ///< CSR: `rows + 1` offsets. Otherwise the row of each entry.
  const void* column_indices;  ///< CSC: `columns + 1` offsets. Otherwise the column of each entry.
  const void* values;          ///< May be null for an analysis.
  int32_t type;                ///< Of the values.
  int32_t index_type;          ///< Of the indices and the offsets.
  int32_t format;
  int32_t base;    ///< 0 or 1: where indices and offsets start.
  int32_t memory;  ///< Of all three arrays.
} sunder_sparse;

/// A view of a dense matrix; a vector is a contiguous one with one column. An input is only read.
typedef struct sunder_dense {
  void* data;
  int64_t rows;
  int64_t columns;
  int64_t leading;  ///< Elements from one column, or row, to the next; 0 means that they touch.
  int32_t type;
  int32_t layout;
  int32_t memory;
} sunder_dense;

typedef struct sunder_options sunder_options;
typedef struct sunder_analysis sunder_analysis;
typedef struct sunder_factor sunder_factor;
typedef struct sunder_schur sunder_schur;
typedef struct sunder_batch sunder_batch;
typedef struct sunder_report sunder_report;
typedef struct sunder_progress sunder_progress;

/// The version of the library that is loaded, as "major.minor.patch".
SUNDER_API const char* sunder_version(void);
/// 0 without a GPU, without a driver, or in a build without CUDA.
SUNDER_API int32_t sunder_cuda_device_count(void);

/// Why this thread's last failed call failed, or "". It is valid until the thread's next failure.
SUNDER_API const char* sunder_last_error(void);
/// What that failure knows: the row and the pivot, or the rank and the inertia.
SUNDER_API sunder_status sunder_last_error_report(sunder_report* report);

// Options. An analysis copies them, and checks their ranges and that they go together.

SUNDER_API sunder_status sunder_options_create(sunder_options** options);
SUNDER_API void sunder_options_destroy(sunder_options* options);
SUNDER_API sunder_status sunder_options_set_string(sunder_options* options, const char* name,
                                                   const char* value);
SUNDER_API sunder_status sunder_options_set_int(sunder_options* options, const char* name,
                                                int64_t value);
SUNDER_API sunder_status sunder_options_set_double(sunder_options* options, const char* name,
                                                   double value);
/// Copies a vector from the host.
SUNDER_API sunder_status sunder_options_set_array(sunder_options* options, const char* name,
                                                  const sunder_dense* value);

/// Device memory in stream order, aligned to 256 bytes, or null when there is no room.
typedef void* (*sunder_allocate)(void* context, size_t bytes, void* stream);
typedef void (*sunder_deallocate)(void* context, void* block, size_t bytes, void* stream);
/// `context` must outlive every handle that is made with it. Two nulls restore Sunder's pool.
SUNDER_API sunder_status sunder_options_set_allocator(sunder_options* options,
                                                      sunder_allocate allocate,
                                                      sunder_deallocate deallocate, void* context);

/// Replaces `*value` with the least that any rank gives. This and the next return 0 for success.
typedef int32_t (*sunder_least)(void* context, int32_t* value);
/// Copies at most 2³⁰ bytes of host memory from `root` to all the other ranks.
typedef int32_t (*sunder_broadcast)(void* context, void* data, int64_t bytes, int32_t root);
typedef void (*sunder_release)(void* context);
/// Shares factors among `size` ranks, which then make every call together; sunder_mpi.h does this
/// for MPI. If the call succeeds, `release`, which may be null, is called once no handle has the
/// communicator. A null `least` and `broadcast` remove it.
SUNDER_API sunder_status sunder_options_set_communicator(sunder_options* options, int32_t rank,
                                                         int32_t size, sunder_least least,
                                                         sunder_broadcast broadcast,
                                                         sunder_release release, void* context);

// Reports. A call that takes one replaces all that it held, and with it the strings that it gave.

SUNDER_API sunder_status sunder_report_create(sunder_report** report);
SUNDER_API void sunder_report_destroy(sunder_report* report);
SUNDER_API sunder_status sunder_report_get_string(const sunder_report* report, const char* name,
                                                  const char** value);
SUNDER_API sunder_status sunder_report_get_int(const sunder_report* report, const char* name,
                                               int64_t* value);
SUNDER_API sunder_status sunder_report_get_double(const sunder_report* report, const char* name,
                                                  double* value);
/// The status of one member, counted from 0, in a report of a batch or of its solve. `details` may
/// be null; it gets the member's "message" and "warnings", and what its failure knows.
SUNDER_API sunder_status sunder_report_get_member(const sunder_report* report, int64_t member,
                                                  sunder_status* status, sunder_report* details);

// Several phases in one call. Here and below, null options are the defaults.

/// Analyzes for this one system, factors, and solves AX = B. `report` may be null.
SUNDER_API sunder_status sunder_solve(const sunder_sparse* matrix, const sunder_dense* b,
                                      const sunder_dense* x, const sunder_options* options,
                                      void* stream, sunder_report* report);
/// Analyzes and factors.
SUNDER_API sunder_status sunder_factorize(const sunder_sparse* matrix,
                                          const sunder_options* options, void* stream,
                                          sunder_factor** factor);

// An analysis never changes: any threads, and factors of any scalar type, may share one.

SUNDER_API sunder_status sunder_analysis_create(const sunder_sparse* matrix,
                                                const sunder_options* options, void* stream,
                                                sunder_analysis** analysis);
SUNDER_API void sunder_analysis_destroy(sunder_analysis* analysis);
SUNDER_API sunder_status sunder_analysis_report(const sunder_analysis* analysis,
                                                sunder_report* report);
/// The tree in postorder, in host arrays of `count` = "tree.fronts" elements. A root's parent is
/// -1.
SUNDER_API sunder_status sunder_analysis_fronts(const sunder_analysis* analysis, int64_t count,
                                                int64_t* parents, int64_t* pivots,
                                                int64_t* borders);
/// The pattern that was analyzed, without values, in host arrays that live as long as the handle.
SUNDER_API sunder_status sunder_analysis_pattern(const sunder_analysis* analysis,
                                                 sunder_sparse* pattern);

// A factor has the scalar type of its first values, and keeps its analysis alive. The calls that
// take it as const may run at once. An output is the very same view as its input, or apart from it.

/// Factors A + shift·I. `values` is a vector, laid out as the entries that were analyzed.
SUNDER_API sunder_status sunder_factor_create(const sunder_analysis* analysis,
                                              const sunder_dense* values, double shift,
                                              void* stream, sunder_factor** factor);
SUNDER_API void sunder_factor_destroy(sunder_factor* factor);
/// After a failure, the calls that need the factor are refused until a later one succeeds.
SUNDER_API sunder_status sunder_factor_refactor(sunder_factor* factor, const sunder_dense* values,
                                                double shift, void* stream);
/// Waits for the stream, and returns the first failure that check = "deferred" held back.
SUNDER_API sunder_status sunder_factor_check(sunder_factor* factor, void* stream);
SUNDER_API sunder_status sunder_factor_report(const sunder_factor* factor, sunder_report* report);
SUNDER_API sunder_status sunder_factor_type(const sunder_factor* factor, int32_t* type);
/// A new handle to the factor's analysis, which the caller destroys.
SUNDER_API sunder_status sunder_factor_analysis(const sunder_factor* factor,
                                                sunder_analysis** analysis);

/// `report` may be null. If it is not, the errors are measured and the call waits for the stream.
SUNDER_API sunder_status sunder_factor_solve(const sunder_factor* factor, int32_t trans,
                                             const sunder_dense* b, const sunder_dense* x,
                                             void* stream, sunder_report* report);
/// Solves with L, D or U alone, in pivot order. D takes only SUNDER_TRANS_N.
SUNDER_API sunder_status sunder_factor_solve_part(const sunder_factor* factor, int32_t part,
                                                  int32_t trans, const sunder_dense* b,
                                                  const sunder_dense* x, void* stream);
/// x = PᵀL⁻ᴴz, whose covariance is A⁻¹ when z is white noise. Cholesky only.
SUNDER_API sunder_status sunder_factor_sample(const sunder_factor* factor, const sunder_dense* z,
                                              const sunder_dense* x, void* stream);

/// log det A, into either memory. It is refused unless the determinant is positive or zero.
SUNDER_API sunder_status sunder_factor_logdet(const sunder_factor* factor, double* logdet,
                                              int32_t memory, void* stream);
/// The real and imaginary parts of det A / |det A|, and log |det A|.
SUNDER_API sunder_status sunder_factor_slogdet(const sunder_factor* factor, double sign[2],
                                               double* logdet, void* stream);
/// The n pivots in their order: Lᵢᵢ², Dᵢᵢ or Uᵢᵢ. Refused if D has a 2×2 block.
SUNDER_API sunder_status sunder_factor_diagonal(const sunder_factor* factor,
                                                const sunder_dense* out, void* stream);
/// The row or the column of A that each pivot stands in, as SUNDER_INT64 counted from 0.
SUNDER_API sunder_status sunder_factor_row_order(const sunder_factor* factor,
                                                 const sunder_dense* out, void* stream);
SUNDER_API sunder_status sunder_factor_column_order(const sunder_factor* factor,
                                                    const sunder_dense* out, void* stream);
/// The length of the `row_indices` and `values` that `sunder_factor_matrix` writes.
SUNDER_API sunder_status sunder_factor_entries(const sunder_factor* factor, int32_t part,
                                               int64_t* entries, void* stream);
/// L, D or U in compressed columns counted from 0: n + 1 SUNDER_INT64 starts, SUNDER_INT32 rows.
SUNDER_API sunder_status sunder_factor_matrix(const sunder_factor* factor, int32_t part,
                                              const sunder_dense* column_starts,
                                              const sunder_dense* row_indices,
                                              const sunder_dense* values, void* stream);
/// An estimate of ‖A‖₁‖A⁻¹‖₁ from below.
SUNDER_API sunder_status sunder_factor_condition(const sunder_factor* factor, double* condition,
                                                 void* stream);
/// For each column, an estimated bound on ‖x − A⁻¹b‖∞ / ‖x‖∞, in a host array.
SUNDER_API sunder_status sunder_factor_error_bound(const sunder_factor* factor, int32_t trans,
                                                   const sunder_dense* b, const sunder_dense* x,
                                                   double* bounds, void* stream);
/// Writes n − rank independent columns z with Az = 0.
SUNDER_API sunder_status sunder_factor_null_space(const sunder_factor* factor,
                                                  const sunder_dense* out, void* stream);

/// The diagonal of A⁻¹.
SUNDER_API sunder_status sunder_factor_inverse_diagonal(const sunder_factor* factor,
                                                        const sunder_dense* out, void* stream);
/// A⁻¹ on the pattern of Aᵀ: for the stored entry k at row i and column j, element k is (A⁻¹)ⱼᵢ.
SUNDER_API sunder_status sunder_factor_selected_inverse(const sunder_factor* factor,
                                                        const sunder_dense* out, void* stream);

/// Makes a Cholesky factor that of A + WWᴴ or of A − WWᴴ. W has n rows and any pattern. If the
/// result would not be positive definite, the factor stays as it is.
SUNDER_API sunder_status sunder_factor_update(sunder_factor* factor, const sunder_sparse* w,
                                              void* stream);
SUNDER_API sunder_status sunder_factor_downdate(sunder_factor* factor, const sunder_sparse* w,
                                                void* stream);

// Files. One that is there already is replaced whole or not at all.

SUNDER_API sunder_status sunder_analysis_save(const sunder_analysis* analysis, const char* path);
SUNDER_API sunder_status sunder_factor_save(const sunder_factor* factor, const char* path,
                                            void* stream);
/// Makes the one handle that the file holds, and sets the other to null. Pass null for one to
/// refuse a file that holds it. Of the options, only device, threads, memory_limit and the
/// allocator count.
SUNDER_API sunder_status sunder_load(const char* path, const sunder_options* options, void* stream,
                                     sunder_analysis** analysis, sunder_factor** factor);

// The Schur complement S = A(K, K) − A(K, I)·A(I, I)⁻¹·A(I, K) on the kept indices K.

/// `indices` is a host vector of either integer type, counted from the matrix's base.
SUNDER_API sunder_status sunder_schur_create(const sunder_sparse* matrix,
                                             const sunder_dense* indices,
                                             const sunder_options* options, void* stream,
                                             sunder_schur** schur);
SUNDER_API void sunder_schur_destroy(sunder_schur* schur);
/// Computes S, with its rows and columns in the order of `indices`.
SUNDER_API sunder_status sunder_schur_matrix(const sunder_schur* schur, const sunder_dense* out,
                                             void* stream);
/// The right-hand side of Sy = g, from that of Ax = b.
SUNDER_API sunder_status sunder_schur_condense(const sunder_schur* schur, const sunder_dense* b,
                                               const sunder_dense* g, void* stream);
/// The solution of Ax = b, from that of Sy = g. `x` may be `b`.
SUNDER_API sunder_status sunder_schur_expand(const sunder_schur* schur, const sunder_dense* b,
                                             const sunder_dense* y, const sunder_dense* x,
                                             void* stream);
/// Of the interior block A(I, I).
SUNDER_API sunder_status sunder_schur_report(const sunder_schur* schur, sunder_report* report);

// A batch's members have their values one after another in one vector, and so the rows of their
// right-hand sides. A call in which only members fail returns SUNDER_ERROR_MEMBER, and still makes
// its handle, fills its report and does the others' work.

/// One pattern for each member. Their `values` and `type` are not read.
SUNDER_API sunder_status sunder_batch_create(const sunder_sparse* patterns, int64_t members,
                                             const sunder_dense* values,
                                             const sunder_options* options, void* stream,
                                             sunder_batch** batch);
/// One pattern for all.
SUNDER_API sunder_status sunder_batch_create_uniform(const sunder_sparse* pattern, int64_t members,
                                                     const sunder_dense* values,
                                                     const sunder_options* options, void* stream,
                                                     sunder_batch** batch);
SUNDER_API void sunder_batch_destroy(sunder_batch* batch);
SUNDER_API sunder_status sunder_batch_refactor(sunder_batch* batch, const sunder_dense* values,
                                               void* stream);
/// Where a member fails, now or in its factorization, `x` gets NaN. `report` may be null.
SUNDER_API sunder_status sunder_batch_solve(const sunder_batch* batch, int32_t trans,
                                            const sunder_dense* b, const sunder_dense* x,
                                            void* stream, sunder_report* report);
/// Of all members together, with each one's status in the last factorization.
SUNDER_API sunder_status sunder_batch_report(const sunder_batch* batch, sunder_report* report);

// Progress lets any thread follow the calls of another, and stop them.

SUNDER_API sunder_status sunder_progress_create(sunder_progress** progress);
SUNDER_API void sunder_progress_destroy(sunder_progress* progress);
/// From now on this thread's calls report to `progress`; null ends that.
SUNDER_API void sunder_progress_watch(sunder_progress* progress);
/// The share, from 0 to 1, of the ordering or factorization that is under way.
SUNDER_API sunder_status sunder_progress_done(const sunder_progress* progress, double* done);
/// From now on, watched work on the host fails at its next step with SUNDER_ERROR_INTERRUPTED.
SUNDER_API sunder_status sunder_progress_stop(sunder_progress* progress);

#ifdef __cplusplus
}
#endif
