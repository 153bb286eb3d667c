#ifdef SUNDER_BENCH_METIS
#include <metis.h>
#endif

#include <stdexcept>

#include "patterns.hpp"

namespace bench {

std::optional<std::vector<std::int64_t>> metis_order([[maybe_unused]] const Pattern& pattern) {
#ifdef SUNDER_BENCH_METIS
  idx_t n = pattern.n();
  std::vector<idx_t> starts(pattern.starts.begin(), pattern.starts.end());
  std::vector<idx_t> indices(pattern.indices.begin(), pattern.indices.end());
  std::vector<idx_t> order(n);
  std::vector<idx_t> inverse(n);
  if (METIS_NodeND(&n, starts.data(), indices.data(), nullptr, nullptr, order.data(),
                   inverse.data()) != METIS_OK) {
    throw std::runtime_error("METIS failed");
  }
  return std::vector<std::int64_t>(order.begin(), order.end());
#else
  return std::nullopt;
#endif
}

}  // namespace bench
