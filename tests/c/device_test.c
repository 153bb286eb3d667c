/// Device arrays, the caller's stream and allocator, and deferred checks, all from C.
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
  double good[4], indefinite[4], x[2], logdet;
} Arrays;

#define ON_DEVICE(array, length) \
  (&(sunder_dense){array, length, 1, 0, SUNDER_FLOAT64, SUNDER_COLUMN_MAJOR, SUNDER_DEVICE})

int main(void) {
  if (sunder_cuda_device_count() == 0) return 77;
  Arrays host = {{0, 2, 4}, {0, 1, 0, 1}, {4, 2, 2, 10}, {1, 2, 2, 1}, {8, 22}, 0}, *device;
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
  CHECK(cudaFree(device) == cudaSuccess && cudaStreamDestroy(stream) == cudaSuccess);
}
