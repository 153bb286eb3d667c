/// The properties can fail: each of them objects to a result that is spoiled in its own way.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "property/properties.hpp"

namespace sunder::test::property {
namespace {

struct Spoiler {
  std::vector<std::string> breaks;
  void (*spoil)(Observed&);
};

void nudge(std::optional<Dense>& result) {
  if (result && !result->values.empty())
    result->values[0] += 1e-3 * std::abs(result->values[0]) + 1e-6;
}

void refuse(std::optional<Refusal>& refusal) { refusal = {Refusal::Type::accuracy, "spoiled"}; }

std::vector<Spoiler> spoilers() {
  return {
      {{"a tested solve meets its tolerance", "each row meets the tolerance",
        "an untested solve is as good as its factor", "the solution is LAPACK's",
        "the reported errors are true", "error_bound bounds the error",
        "a new factor gives the same bits"},
       [](Observed& seen) { nudge(seen.x); }},
      {{"a refusal has a cause", "a consistent system is solved"},
       [](Observed& seen) { refuse(seen.solve_refused); }},
      {{"no solve after a refusal"}, [](Observed& seen) { seen.solved_without_factor = true; }},
      {{"a solve writes only its output"}, [](Observed& seen) { seen.wrote_elsewhere = true; }},
      {{"an easy matrix gets no warning"},
       [](Observed& seen) { seen.solve.warnings = {"spoiled"}; }},
      {{"a singular factor says so", "no silent answer to a singular system"},
       [](Observed& seen) { seen.report.warnings = seen.solve.warnings = {}; }},
      {{"the kind fits the matrix"}, [](Observed& seen) { seen.report.kind = "symmetric"; }},
      {{"automatic takes the best kind"}, [](Observed& seen) { seen.report.kind = "general"; }},
      {{"the factors multiply to A", "the threshold bounds L"},
       [](Observed& seen) {
         for (Entry& entry : seen.l) entry.value *= entry.row == entry.column ? 1 : 8;
       }},
      {{"logdet is LAPACK's"},
       [](Observed& seen) { seen.report.logdet = seen.report.logdet.value_or(0) + 1e-9; }},
      {{"the sign is LAPACK's"},
       [](Observed& seen) { seen.report.sign = std::conj(seen.report.sign.value_or(0)); }},
      {{"the inertia is LAPACK's"},
       [](Observed& seen) {
         if (auto& found = seen.report.inertia) std::swap(found->positive, found->negative);
       }},
      {{"the rank is exact"},
       [](Observed& seen) { seen.report.rank = seen.report.rank.value_or(0) - 1; }},
      {{"A annuls the null space"}, [](Observed& seen) { nudge(seen.null_space); }},
      {{"condition is not too high"},
       [](Observed& seen) {
         if (seen.condition) *seen.condition *= 1.01;
       }},
      {{"condition is not far too low"},
       [](Observed& seen) {
         if (seen.condition) *seen.condition /= 100;
       }},
      {{"the selected inverse is LAPACK's"},
       [](Observed& seen) {
         for (Entry& entry : seen.inverse) std::swap(entry.row, entry.column);
       }},
      {{"samples have the covariance of the inverse"}, [](Observed& seen) { nudge(seen.samples); }},
  };
}

TEST(SpoiledResults, BreakEveryProperty) {
  std::vector<Spoiler> left = spoilers();
  std::set<std::string> covered;
  for (const Spoiler& spoiler : left) covered.insert(spoiler.breaks.begin(), spoiler.breaks.end());

  Verdict honest;
  for (int number = 0; number < 5000 && !left.empty(); ++number) {
    const Case c = make_case(number, Device::cpu());
    if (c.n > 12) continue;
    const std::vector<Truth> truths = {Truth(c.steps[0].core)};
    const Observed seen = observe(c)[0];
    judge(c, 0, truths, seen, honest);
    for (Spoiler& spoiler : left) {
      Observed spoiled = seen;
      spoiler.spoil(spoiled);
      Verdict verdict;
      judge(c, 0, truths, spoiled, verdict);
      for (const auto& failure : verdict.failures) std::erase(spoiler.breaks, failure.property);
    }
    std::erase_if(left, [](const Spoiler& spoiler) { return spoiler.breaks.empty(); });
  }
  EXPECT_TRUE(honest.failures.empty());
  for (const Spoiler& spoiler : left) ADD_FAILURE() << "nothing broke: " << spoiler.breaks[0];
  for (const auto& [property, use] : honest.uses) {
    EXPECT_TRUE(covered.contains(property)) << "no spoiler for: " << property;
  }
}

}  // namespace
}  // namespace sunder::test::property
