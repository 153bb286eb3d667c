/// Device arrays, the caller's stream and allocator, deferred checks and all that a factor gives.
#include <cuda_runtime_api.h>

#include "check.h"

typedef struct {
  size_t taken, returned;
} Bytes;

static void* allocate(void* context, size_t bytes, void* stream) {
  void* block;
  if (cudaMallocAsync(&block, bytes, stream) != cudaSuccess) return NULL;
  ((Bytes*)context)->taken += bytes;
  return block;
}

static void deallocate(void* context, void* block, size_t bytes, void* stream) {
  CHECK(cudaFreeAsync(block, stream) == cudaSuccess);
  ((Bytes*)context)->returned += bytes;
}

typedef struct {
  int32_t offsets[3], columns[4];
  double good[4], indefinite[4], x[2], logdet, out[4];
} Arrays;

#define ON_DEVICE(array, length) \
  (&(sunder_dense){array, length, 1, 0, SUNDER_FLOAT64, SUNDER_COLUMN_MAJOR, SUNDER_DEVICE})

static const double* fetched(const Arrays* device, cudaStream_t stream) {
  static double out[4];
  CHECK(cudaMemcpyAsync(out, device->out, sizeof out, cudaMemcpyDeviceToHost, stream) ==
        cudaSuccess);
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  return out;
}

/// `a` is [4, 2; 2, 10], and it serves as W too: A + AAᵀ is [24, 30; 30, 114].
static void updates_saves_and_inverts(const sunder_sparse* a, Arrays* device, cudaStream_t stream) {
  const char* path = "device_test.sunder";
  sunder_factor* f;
  OK(sunder_factorize(a, NULL, stream, &f));
  OK(sunder_factor_update(f, a, stream));
  OK(sunder_factor_inverse_diagonal(f, ON_DEVICE(device->out, 2), stream));
  ALL_NEAR(fetched(device, stream), 114.0 / 1836, 24.0 / 1836);
  OK(sunder_factor_downdate(f, a, stream));
  OK(sunder_factor_save(f, path, stream));
  sunder_factor_destroy(f);

  Bytes bytes = {0, 0};
  sunder_options* options = options_with("device", "cuda");
  OK(sunder_options_set_allocator(options, allocate, deallocate, &bytes));
  OK(sunder_load(path, options, stream, NULL, &f));
  sunder_options_destroy(options);
  OK(sunder_factor_selected_inverse(f, ON_DEVICE(device->out, 4), stream));
  ALL_NEAR(fetched(device, stream), 10.0 / 36, -2.0 / 36, -2.0 / 36, 4.0 / 36);
  sunder_factor_destroy(f);
  CHECK(bytes.taken > 0 && bytes.returned == bytes.taken && remove(path) == 0);
}

static void gives_a_schur_complement(const sunder_sparse* a, Arrays* device, cudaStream_t stream) {
  sunder_schur* schur;
  OK(sunder_schur_create(a, VECTOR((int32_t[]){1}, 1, SUNDER_INT32), NULL, stream, &schur));
  OK(sunder_schur_matrix(schur, ON_DEVICE(device->out, 1), stream));
  NEAR(fetched(device, stream)[0], 9);
  sunder_schur_destroy(schur);
}

static void solves_a_batch(const sunder_sparse* a, Arrays* device, cudaStream_t stream) {
  double b[] = {8, 22, 1, 1};
  sunder_options* options = options_with("kind", "spd");
  sunder_batch* batch;
  // The indefinite values follow the good ones.
  FAILS(sunder_batch_create_uniform(a, 2, ON_DEVICE(device->good, 8), options, stream, &batch),
        SUNDER_ERROR_MEMBER, "member 1: not positive definite");
  sunder_options_destroy(options);
  FAILS(sunder_batch_solve(batch, SUNDER_TRANS_N, DOUBLES(b, 4), ON_DEVICE(device->out, 4), stream,
                           NULL),
        SUNDER_ERROR_MEMBER, "1 of the 2");
  const double* x = fetched(device, stream);
  ALL_NEAR(x, 1, 2);
  CHECK(isnan(x[2]) && isnan(x[3]));
  sunder_batch_destroy(batch);
}

static void shares_a_card_among_two_owners(const sunder_sparse* a, cudaStream_t stream) {
  double b[] = {8, 22};
  sunder_options* options = options_with("device", "cuda:0,0");
  sunder_factor* f;
  sunder_report* report;
  OK(sunder_report_create(&report));
  OK(sunder_factorize(a, options, stream, &f));
  OK(sunder_factor_solve(f, SUNDER_TRANS_N, DOUBLES(b, 2), DOUBLES(b, 2), stream, NULL));
  ALL_NEAR(b, 1, 2);
  OK(sunder_factor_report(f, report));
  CHECK(integer(report, "sharing.owners") == 2);
  sunder_report_destroy(report);
  sunder_factor_destroy(f);
  sunder_options_destroy(options);
}

int main(void) {
  if (sunder_cuda_device_count() == 0) return 77;
  Arrays host = {{0, 2, 4}, {0, 1, 0, 1}, {4, 2, 2, 10}, {1, 2, 2, 1}, {8, 22}, 0, {0}}, *device;
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  CHECK(cudaMalloc((void**)&device, sizeof host) == cudaSuccess);
  CHECK(cudaMemcpyAsync(device, &host, sizeof host, cudaMemcpyHostToDevice, stream) == cudaSuccess);

  Bytes bytes = {0, 0};
  sunder_options* options = options_with("check", "deferred");
  OK(sunder_options_set_string(options, "kind", "spd"));
  OK(sunder_options_set_allocator(options, allocate, deallocate, &bytes));
  const sunder_sparse a = {2,
                           2,
                           4,
                           device->offsets,
                           device->columns,
                           device->good,
                           SUNDER_FLOAT64,
                           SUNDER_INT32,
                           SUNDER_CSR,
                           0,
                           SUNDER_DEVICE};
  sunder_factor* f;
  OK(sunder_factorize(&a, options, stream, &f));
  sunder_options_destroy(options);
  const sunder_dense* x = ON_DEVICE(device->x, 2);
  OK(sunder_factor_solve(f, SUNDER_TRANS_N, x, x, stream, NULL));
  OK(sunder_factor_logdet(f, &device->logdet, SUNDER_DEVICE, stream));
  CHECK(cudaMemcpyAsync(&host, device, sizeof host, cudaMemcpyDeviceToHost, stream) == cudaSuccess);
  OK(sunder_factor_check(f, stream));
  NEAR(host.x[0] + I * host.x[1], 1 + 2 * I);
  NEAR(host.logdet, log(36));

  OK(sunder_factor_refactor(f, ON_DEVICE(device->indefinite, 4), 0, stream));
  FAILS(sunder_factor_check(f, stream), SUNDER_ERROR_NOT_POSITIVE_DEFINITE, "pivot");
  sunder_factor_destroy(f);
  CHECK(bytes.taken > 0 && bytes.returned == bytes.taken);

  updates_saves_and_inverts(&a, device, stream);
  gives_a_schur_complement(&a, device, stream);
  solves_a_batch(&a, device, stream);
  shares_a_card_among_two_owners(&a, stream);
  CHECK(cudaFree(device) == cudaSuccess && cudaStreamDestroy(stream) == cudaSuccess);
}
