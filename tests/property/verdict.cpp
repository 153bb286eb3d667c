#include "property/verdict.hpp"

#include <algorithm>
#include <sstream>

namespace sunder::test::property {

bool Verdict::require(const std::string& property, bool holds, const std::string& detail) {
  ++uses[property].count;
  if (!holds) failures.push_back({property, detail});
  return holds;
}

bool Verdict::at_most(const std::string& property, double value, double bound) {
  double& closest = uses[property].closest;
  if (value > 0) closest = std::max(closest, value / bound);
  if (value <= bound) return require(property, true);
  std::ostringstream detail;
  detail << value << " is above " << bound;
  return require(property, false, detail.str());
}

}  // namespace sunder::test::property
