/// Updates and downdates: along the paths that W touches, or else by a new factorization. Either
/// way, a failure leaves the factor as it was; only a lack of memory along the paths leaves none.
#include <algorithm>

#include "base/message.hpp"
#include "engine/chosen.hpp"
#include "engine/faults.hpp"
#include "engine/low_rank.hpp"
#include "sunder/errors.hpp"
#include "symbolic/entry_places.hpp"

namespace sunder::engine {
namespace {

/// A copy of the panels and the pivots of some fronts.
class Backup {
 public:
  template <class Scalar>
  Backup(const Backend<Scalar>& backend, std::span<const Index> fronts, const Work& work)
      : work_(work) {
    const CholeskyArrays<Scalar> arrays = backend.arrays();
    const Offset pivot_bytes = arrays.single_pivots ? sizeof(float) : sizeof(double);
    for (const Index f : fronts) {
      const FinishedFront front = backend.finished(f);
      pieces_.push_back(
          {front.sides[0], front.panel.elements(front.pivots) * Offset{sizeof(Scalar)}});
      pieces_.push_back({static_cast<std::byte*>(arrays.pivots) + front.first_pivot * pivot_bytes,
                         front.pivots * pivot_bytes});
    }
    block_ = work.workspace([&](Carver& carver) {
      for (Piece& piece : pieces_) piece.copy = carver.take<std::byte>(piece.bytes);
    });
    for (const Piece& p : pieces_) work.algebra->copy(p.copy, p.original, p.bytes, work.stream);
  }

  void put_back() const {
    for (const Piece& p : pieces_) work_.algebra->copy(p.original, p.copy, p.bytes, work_.stream);
  }

 private:
  struct Piece {
    void* original;
    Offset bytes;
    void* copy = nullptr;
  };

  Work work_;
  std::vector<Piece> pieces_;
  DeviceBlock block_;
};

template <class Scalar>
std::vector<HostEntry> entries_of(const SparseView<Scalar>& w, const Analyzed& analyzed,
                                  Stream stream) {
  check_view(w.pattern);
  if (w.pattern.rows != analyzed.size()) {
    throw InputError(
        message("W has ", w.pattern.rows, " rows, but the matrix has ", analyzed.size()));
  }
  const auto host = analyzed.with_threads([&] { return HostMatrix<Scalar>(w, stream); });
  std::vector<HostEntry> entries;
  for_each_stored(host.pattern(), [&](Offset k, Index row, Index column) {
    if (!is_finite(host.values()[k])) {
      throw InputError(message("the entry of W at row ", row + w.pattern.base, ", column ",
                               column + w.pattern.base, " is not finite"));
    }
    entries.push_back({row, column, host.values()[k]});
  });
  return entries;
}

std::vector<Index> touched_fronts(const FrontTree& tree, const LowRank& change) {
  std::vector<bool> seen(tree.fronts());
  std::vector<Index> fronts;
  for (const LowRank::Column column : change.columns()) {
    for (Index f = front_of(tree, column[0].row); f != none && !seen[f]; f = tree.parent[f]) {
      seen[f] = true;
      fronts.push_back(f);
    }
  }
  return fronts;
}

/// Returns false, with nothing changed, if a downdate leaves definiteness in doubt.
template <class Scalar>
bool change_by(LowRank::Column column, bool downdate, const FrontTree& tree,
               Backend<Scalar>& backend, Stream stream) {
  const Path path(tree, front_of(tree, column[0].row));
  std::vector<Scalar> w(path.rows());
  for (const HostEntry& entry : column) {
    w[path.row_of(tree, entry.row)] = narrowed<Scalar>(entry.value);
  }
  std::vector<Scalar> solved = w;
  backend.solve_along(path, solved, stream);
  const auto change = plan_change<Scalar>(std::move(w), solved, downdate,
                                          suspect_pivot(tree.size(), epsilon<Scalar>));
  if (change) backend.rotate_along(path, *change, stream);
  return change.has_value();
}

}  // namespace

template <class Scalar>
bool Factored<Scalar>::change_along_paths(const LowRank& change,
                                          const std::function<bool()>& is_regular, Stream stream) {
  const Work work = work_on(stream);
  const FrontTree& tree = analyzed_->structure().tree;
  const std::vector<Index> fronts = touched_fronts(tree, change);
  std::optional<Backup> backup;
  if (change.downdate() || change.columns().size() > 1) backup.emplace(*backend_, fronts, work);
  const AddedTerms terms(change, own_values(), work);
  try {
    if (std::ranges::all_of(change.columns(), [&](LowRank::Column column) {
          return change_by(column, change.downdate(), tree, *backend_, stream);
        })) {
      record(backend_->settle(fronts, stream));
      if (!change.downdate() || is_regular()) return true;
    }
    terms.take_back();
    if (backup) backup->put_back();
    record(backend_->settle(fronts, stream));
    return false;
  } catch (...) {
    // Only a lack of memory can throw here, and then the factor is half changed.
    known_to_have_failed_ = true;
    forget_outcome(report_);
    throw;
  }
}

template <class Scalar>
void Chosen<Scalar>::update(const SparseView<Scalar>& w, bool downdate, Stream stream) {
  const Analyzed& analyzed = in_use();
  const LowRank change(analyzed, entries_of(w, analyzed, stream), downdate, scalar);
  if (analyzed.size() == 0) return;
  if (current_ == nullptr) {
    static_cast<void>(fused().good_backend(stream));
  } else if (!current_->good_factor(stream).recipe().cholesky()) {
    throw InputError(message(downdate ? "downdate" : "update",
                             " needs a Cholesky factor, but this one's kind is ", report_.kind));
  }
  if (change.columns().empty()) return;
  const bool fits = change.fits();
  const auto regular = [&] { return fused_is_regular(stream); };
  if (fused_ && fits && change.is_short() && fused_->change_along_paths(change, regular, stream))
    return;

  const Work work{&analyzed_->algebra(), scalar.complex, stream};
  const std::shared_ptr<const Analyzed> enlarged = fits ? nullptr : change.enlarged(stream);
  const std::vector<double> lower = fused_
                                        ? fused_->fetch_values(stream)
                                        : current_->good_factor(stream).matrix().fetch(true, work);
  factor_anew(enlarged, change.sum(lower, fits ? analyzed : *enlarged), stream);
}

template <class Scalar>
void Chosen<Scalar>::factor_anew(const std::shared_ptr<const Analyzed>& enlarged,
                                 const std::vector<double>& lower, Stream stream) {
  const bool unmatched = !enlarged && &in_use() != analyzed_.get();
  Report report = report_;  // The copy may fail, so it comes before anything is moved.
  auto before = std::tuple(analyzed_, std::move(report), std::move(fused_), std::move(refined_),
                           std::exchange(current_, nullptr));
  try {
    if (enlarged) analyzed_ = enlarged;
    forget_outcome(report_);
    bool regular = false;
    if (fuses()) {
      use_fused(unmatched, stream).factor_lower(lower, stream);
      regular = fused_is_regular(stream);
    } else {
      regular = use_refined(unmatched, stream).factor_lower(lower, stream);
    }
    if (!regular) {
      throw NotPositiveDefiniteError(
          "not positive definite: the changed matrix would be singular to working precision",
          analyzed_->base() - 1, 0);
    }
  } catch (...) {
    std::tie(analyzed_, report_, fused_, refined_, current_) = std::move(before);
    throw;
  }
}

#define SUNDER_INSTANTIATE(Scalar)                                                                 \
  template bool Factored<Scalar>::change_along_paths(const LowRank&, const std::function<bool()>&, \
                                                     Stream);                                      \
  template void Chosen<Scalar>::update(const SparseView<Scalar>&, bool, Stream);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine
