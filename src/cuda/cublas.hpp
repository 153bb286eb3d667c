/// cuBLAS, loaded when a large front first needs it. Linking it would cost every program the time
/// to map it, and would keep Sunder from starting where it is missing.
#pragma once

#include <memory>

#include "cuda/complex.hpp"
#include "sunder/device.hpp"

struct cublasContext;

namespace sunder::cuda {

/// What cuBLAS recommends for Hopper, and more than earlier cards need.
inline constexpr Offset cublas_workspace_bytes = Offset{32} << 20;

/// A handle that stays on one stream with its own workspace, which cuBLAS needs to repeat its bits.
class Cublas {
 public:
  Cublas(Stream stream, void* workspace);

  /// C loses A·Bᴴ, where C is `rows` by `columns` and B is the first `columns` rows of A.
  template <class T>
  void subtract_product(T* c, Index c_leading, Index rows, Index columns, const T* a,
                        Index a_leading, Index depth) const;

 private:
  struct Destroy {
    void operator()(cublasContext* handle) const;
  };
  std::unique_ptr<cublasContext, Destroy> handle_;
};

}  // namespace sunder::cuda
