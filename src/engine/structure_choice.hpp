/// Chooses an ordering for a device by its predicted time.
#pragma once

#include <memory>
#include <optional>

#include "order/band.hpp"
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

/// Keeps what does not depend on the device, so that asking for a second one costs little.
class OrderingChooser {
 public:
  /// `fixed` is the order that `Ordering::natural` or `Ordering::given` stands for.
  OrderingChooser(const Graph& graph, Ordering ordering, std::span<const Index> fixed);

  Candidate choose(const CostModel& model);

 private:
  Candidate automatic(const CostModel& model);
  Candidate band(const CostModel& model);
  Candidate by_degree(const CostModel& model);
  const WithoutDenseRows& sparse_part();
  const Profile& profile();
  [[nodiscard]] std::shared_ptr<const Elimination> eliminated(std::span<const Index> order) const;

  const Graph& graph_;
  Ordering ordering_;
  std::optional<WithoutDenseRows> sparse_part_;
  std::optional<Profile> profile_;
  std::shared_ptr<const Elimination> fixed_;
  std::shared_ptr<const Elimination> by_degree_;
};

}  // namespace sunder::engine
