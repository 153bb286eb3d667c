#include "cuda/cublas.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include "base/message.hpp"
#include "sunder/errors.hpp"

namespace sunder::cuda {
namespace {

void* library() {
  static void* const loaded = [] {
    const std::string name = message("libcublas.so.", CUBLAS_VER_MAJOR);
    void* const handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
      // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
      throw ResourceError(message("this matrix has large fronts, which need cuBLAS: ", dlerror()));
    }
    return handle;
  }();
  return loaded;
}

template <class Function, class... Arguments>
void call(const char* name, Arguments... arguments) {
  auto* const function = reinterpret_cast<Function*>(dlsym(library(), name));
  if (function == nullptr) throw ResourceError(message("cuBLAS lacks ", name));
  const cublasStatus_t status = function(arguments...);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw MemoryError("out of memory in cuBLAS");
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw ResourceError(message(name, " failed with status ", static_cast<int>(status)));
  }
}

#define SUNDER_CUBLAS(name, ...) call<decltype(name)>(#name, __VA_ARGS__)

}  // namespace

Cublas::Cublas(Stream stream, void* workspace) {
  cublasHandle_t handle = nullptr;
  SUNDER_CUBLAS(cublasCreate_v2, &handle);
  handle_.reset(handle);
  // In this order: setting the stream resets the workspace.
  SUNDER_CUBLAS(cublasSetStream_v2, handle, stream);
  SUNDER_CUBLAS(cublasSetWorkspace_v2, handle, workspace, cublas_workspace_bytes);
}

void Cublas::Destroy::operator()(cublasContext* handle) const {
  reinterpret_cast<decltype(&cublasDestroy_v2)>(dlsym(library(), "cublasDestroy_v2"))(handle);
}

template <class T>
void Cublas::subtract_product(T* c, Index c_leading, Index rows, Index columns, const T* a,
                              Index a_leading, Index depth) const {
  constexpr bool single = std::is_same_v<RealPart<T>, float>;
  using Theirs =
      std::conditional_t<is_complex<T>, std::conditional_t<single, cuComplex, cuDoubleComplex>, T>;
  const T minus_one = -1;
  const T one = 1;
  const auto theirs = [](const T* values) { return reinterpret_cast<const Theirs*>(values); };
  using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const Theirs*, const Theirs*, int, const Theirs*, int, const Theirs*,
                              Theirs*, int);
  const char* const real_name = single ? "cublasSgemm_v2" : "cublasDgemm_v2";
  const char* const complex_name = single ? "cublasCgemm_v2" : "cublasZgemm_v2";
  call<Gemm>(is_complex<T> ? complex_name : real_name, handle_.get(), CUBLAS_OP_N, CUBLAS_OP_C,
             rows, columns, depth, theirs(&minus_one), theirs(a), a_leading, theirs(a), a_leading,
             theirs(&one), reinterpret_cast<Theirs*>(c), c_leading);
}

#define SUNDER_INSTANTIATE(T) \
  template void Cublas::subtract_product(T*, Index, Index, Index, const T*, Index, Index) const;
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
