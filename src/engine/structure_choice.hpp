/// Chooses an ordering for a device by its predicted time.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "order/band.hpp"
#include "order/compress.hpp"
#include "order/dense_rows.hpp"
#include "sunder/options.hpp"
#include "symbolic/cost_model.hpp"
#include "symbolic/elimination.hpp"
#include "symbolic/merge.hpp"

namespace sunder::engine {

struct Candidate {
  Ordering ordering = Ordering::natural;
  std::shared_ptr<const Elimination> elimination;
  MergedFronts fronts;
};

/// Computes an ordering only when it is first needed, and keeps what does not depend on the device,
/// so that asking for a second device costs little.
class OrderingChooser {
 public:
  /// `fixed` is the order that `Ordering::natural` or `Ordering::given` stands for.
  OrderingChooser(const Graph& graph, Ordering ordering, std::span<const Index> fixed, Reuse reuse);
  OrderingChooser(const OrderingChooser&) = delete;
  OrderingChooser& operator=(const OrderingChooser&) = delete;

  /// `model` is that of `device`, which is `cpu` or `cuda`.
  Candidate choose(const CostModel& model, Device::Type device);
  /// The predicted time of one ordering like those computed so far, with its counts and fronts.
  [[nodiscard]] double ordering_seconds() const;

 private:
  Candidate automatic(const CostModel& model, Device::Type device);
  /// `ordering` is `nd`, `amd` or `band`.
  Candidate computed(Ordering ordering, const CostModel& model);
  [[nodiscard]] bool repays_another_ordering(const Candidate& first) const;
  bool repays_dissection_on_cpu(const Candidate& by_degree, const CostModel& model);
  bool is_mesh(const Elimination& dissected);
  bool fills_its_envelope(const Profile& profile);

  const WithoutDenseRows& sparse_part();
  const Compressed& compressed();
  /// Of the caller's numbering, unless that is no band and a search finds one.
  const Profile& profile();
  [[nodiscard]] std::shared_ptr<const Elimination> eliminated(std::span<const Index> order) const;

  const Graph& graph_;
  Ordering ordering_;
  Reuse reuse_;
  std::optional<WithoutDenseRows> sparse_part_;
  std::optional<Compressed> compressed_;
  std::optional<Profile> profile_;
  std::shared_ptr<const Elimination> fixed_;
  std::shared_ptr<const Elimination> by_degree_;
  std::shared_ptr<const Elimination> by_dissection_;
};

}  // namespace sunder::engine
