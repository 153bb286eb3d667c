/// The arrays that solvers are timed on.
#pragma once

#include <array>
#include <vector>

#include "check.hpp"
#include "memory.hpp"
#include "strips.hpp"

namespace bench {

/// The two sets of values that refactorizations take in turn.
enum Values { original, rescaled };

/// The host's arrays for one system, shared by all solvers.
template <class Scalar>
struct Workload {
  /// The system's A, and DAD for a diagonal D within a tenth of the identity.
  std::array<Csr<Scalar>, 2> matrices;
  /// A times a random vector.
  std::vector<Scalar> b;
  /// Random numbers for blocks of either layout, and room for as many results.
  std::vector<Scalar> in;
  std::vector<Scalar> out;

  Workload(Csr<Scalar> matrix, std::int64_t most_columns)
      : matrices{matrix, std::move(matrix)},
        b(matrices[original].n()),
        in(b.size() * most_columns),
        out(in.size()) {
    in_strips(std::ssize(in), std::ssize(in), [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t k = first; k < last; ++k) {
        if constexpr (std::is_same_v<Scalar, double>) {
          in[k] = noise(k);
        } else {
          in[k] = {noise(2 * k), noise(2 * k + 1)};
        }
      }
    });
    Csr<Scalar>& a = matrices[rescaled];
    for (int row = 0; row < a.n(); ++row) {
      for (int k = a.starts[row]; k < a.starts[row + 1]; ++k) {
        b[row] += a.values[k] * in[a.indices[k]];
        a.values[k] *= (1 + noise(row) / 10) * (1 + noise(a.indices[k]) / 10);
      }
    }
  }

  /// Whether the natural order fills in little.
  [[nodiscard]] bool banded() const {
    const Csr<Scalar>& a = matrices[original];
    std::int64_t envelope = 0;
    for (int row = 0; row < a.n(); ++row) {
      if (a.starts[row] < a.starts[row + 1])
        envelope += std::max(0, row - a.indices[a.starts[row]]);
    }
    return envelope <= 2 * std::ssize(a.indices);
  }
};

/// A workload as one contender takes it: in its storage and its memory.
template <class Scalar>
class PlacedWorkload {
 public:
  PlacedWorkload(Workload<Scalar>& workload, Kind kind, const Contender& contender,
                 bool floats = false)
      : host(workload),
        memory(contender.memory),
        b(workload.b, memory, floats),
        in(workload.in, memory, floats),
        out(workload.out, memory, floats),
        kind_(kind),
        storage_(kind == Kind::general ? Storage::whole_by_rows : contender.storage),
        starts_(stored(original).starts, memory),
        indices_(stored(original).indices, memory),
        values_{Mirror(stored(original).values, memory, floats),
                Mirror(stored(rescaled).values, memory, floats)} {}

  /// The pattern of a batch is the start of that of its block diagonal matrix.
  [[nodiscard]] Problem problem(std::int64_t members = 1, Batching batching = Batching::uniform) {
    return {kind_,
            std::is_same_v<Scalar, Complex>,
            stored(original).n() / members,
            std::ssize(stored(original).indices) / members,
            static_cast<const std::int32_t*>(starts_.data()),
            static_cast<const std::int32_t*>(indices_.data()),
            b.data(),
            out.data(),
            members,
            batching};
  }

  [[nodiscard]] const void* values(Values which) const { return values_[which].data(); }

  Workload<Scalar>& host;
  Memory memory;
  Mirror b, in, out;

 private:
  /// The columns of a Hermitian matrix's lower triangle are the conjugate rows of its upper one.
  Csr<Scalar>& stored(Values which) {
    Csr<Scalar>& whole = host.matrices[which];
    if (storage_ == Storage::whole_by_rows) return whole;
    if (triangles_[which].n() == 0) {
      const bool conjugated = storage_ == Storage::lower_by_columns && kind_ == Kind::spd;
      triangles_[which] = by_rows<Scalar>(whole.n(), [&](int row, auto add) {
        whole.for_row(row, [&](int column, Scalar value) {
          if (column >= row) add(column, conjugated ? conjugate(value) : value);
        });
      });
    }
    return triangles_[which];
  }

  Kind kind_;
  Storage storage_;
  std::array<Csr<Scalar>, 2> triangles_;
  Mirror starts_, indices_;
  std::array<Mirror, 2> values_;
};

}  // namespace bench
