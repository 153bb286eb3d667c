/// A dense matrix with a stride for each axis: both layouts of a `DenseView` in one form.
#pragma once

#include "base/index.hpp"

namespace sunder {

/// One of the two strides is 1.
template <class T>
struct Strided {
  T* data = nullptr;
  Offset row_stride = 1;
  Offset column_stride = 0;

  SUNDER_HOST_DEVICE T& operator()(Offset row, Offset column) const {
    return data[row * row_stride + column * column_stride];
  }
  [[nodiscard]] SUNDER_HOST_DEVICE Strided from_column(Offset column) const {
    return {data + column * column_stride, row_stride, column_stride};
  }
};

}  // namespace sunder
