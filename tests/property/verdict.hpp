/// The record of which properties were tested, and of those that failed.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sunder::test::property {

class Verdict {
 public:
  struct Use {
    std::int64_t count = 0;
    /// The largest value over its bound: above 1 is a failure.
    double closest = 0;
  };
  struct Failure {
    std::string property;
    std::string detail;
  };

  bool require(const std::string& property, bool holds, const std::string& detail = {});
  /// NaN fails.
  bool at_most(const std::string& property, double value, double bound);

  std::map<std::string, Use> uses;
  std::vector<Failure> failures;
};

}  // namespace sunder::test::property
