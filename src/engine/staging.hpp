/// Carries the caller's device arrays to and from code that reads host memory only.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/arguments.hpp"
#include "engine/gpu.hpp"
#include "plan/backend.hpp"

namespace sunder::engine {

template <class T>
void download(std::vector<T>& host, const T* device, Offset size, Stream stream) {
  host.resize(size);
  const std::size_t bytes = host.size() * sizeof(T);
  if (bytes > 0) gpu::download(host.data(), device, bytes, {bytes}, stream);
}

/// Copies `host` to an array of the same size in either memory.
template <class T>
void deliver(std::span<const T> host, ArrayView<T> out, Stream stream) {
  if (out.memory == Memory::host) {
    std::copy(host.begin(), host.end(), out.data);
  } else if (!host.empty()) {
    gpu::upload(out.data, host.size_bytes(), host.data(), {host.size_bytes()}, stream);
  }
}

/// A host copy of some columns of a device matrix, in the same layout but without padding.
template <class Scalar>
class StagedColumns {
 public:
  StagedColumns(Strided<const Scalar> device, Offset n, Offset columns)
      : by_columns_(device.row_stride == 1 && (columns == 1 || device.column_stride >= n)),
        run_(by_columns_ ? n : columns),
        pitch_(std::max(run_, by_columns_ ? device.column_stride : device.row_stride)),
        elements_(n * columns) {}

  Strided<Scalar> view() {
    return {elements_.data(), by_columns_ ? 1 : run_, by_columns_ ? run_ : 1};
  }
  void download(const Scalar* device, Stream stream) {
    gpu::download(elements_.data(), device, pitch_ * sizeof(Scalar), runs(), stream);
  }
  void upload(Scalar* device, Stream stream) const {
    gpu::upload(device, pitch_ * sizeof(Scalar), elements_.data(), runs(), stream);
  }

 private:
  [[nodiscard]] gpu::Runs runs() const { return {run_ * sizeof(Scalar), elements_.size() / run_}; }

  bool by_columns_;
  Offset run_;
  Offset pitch_;
  std::vector<Scalar> elements_;
};

template <class Scalar>
Strided<const Scalar> read_only(Strided<Scalar> matrix) {
  return {matrix.data, matrix.row_stride, matrix.column_stride};
}

/// Runs a sweep whose input or output is on the device on a back end that is not.
template <class Scalar>
Fault sweep_through_host(const Backend<Scalar>& backend, const Sweep<Scalar>& whole, Offset n,
                         SolutionErrors* errors, Stream stream) {
  constexpr Offset staged_elements = Offset{1} << 24;
  const Offset step = std::max<Offset>(1, staged_elements / n);
  Fault least;
  for (Offset first = 0; first < whole.columns; first += step) {
    Sweep<Scalar> part = whole;
    part.columns = std::min(step, whole.columns - first);
    part.input = whole.input.from_column(first);
    part.output = whole.output.from_column(first);
    part.input_memory = part.output_memory = Memory::host;
    const bool stage_input = whole.input_memory == Memory::device;
    const bool stage_output = whole.output_memory == Memory::device;
    StagedColumns<Scalar> input(part.input, n, stage_input ? part.columns : 0);
    StagedColumns<Scalar> output(read_only(part.output), n, stage_output ? part.columns : 0);
    if (stage_input) {
      input.download(part.input.data, stream);
      part.input = read_only(input.view());
    }
    if (stage_output) part.output = output.view();

    SolutionErrors part_errors;
    Fault fault = backend.sweep(part, errors != nullptr ? &part_errors : nullptr, {});
    fault.place += first * n;
    if (fault.type < least.type) least = fault;
    if (stage_output) output.upload(whole.output.from_column(first).data, stream);
    if (errors != nullptr) {
      errors->backward = std::max(errors->backward, part_errors.backward);
      errors->componentwise = std::max(errors->componentwise, part_errors.componentwise);
      errors->relative_residual =
          std::max(errors->relative_residual, part_errors.relative_residual);
    }
  }
  return least;
}

}  // namespace sunder::engine
