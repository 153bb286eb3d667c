#include "report.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "sunder/errors.hpp"

namespace cli {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json sign(const Outcome& outcome) {
  const auto& sign = outcome.report.sign;
  if (!sign) return {};
  return outcome.complex ? Json::array({sign->real(), sign->imag()}) : Json(sign->real());
}

/// A mixed solve may have had to move to a double factor.
const std::string& precision(const Outcome& outcome) {
  const bool solved = outcome.solve && !outcome.solve->precision.empty();
  return solved ? outcome.solve->precision : outcome.report.precision;
}

Json inertia(const std::optional<sunder::Inertia>& counts) {
  return counts ? Json::array({counts->positive, counts->negative, counts->zero}) : Json();
}

Json sharing(const sunder::SharingReport& report) {
  if (report.owners.empty()) return {};
  Json owners = Json::array();
  for (const sunder::OwnerReport& owner : report.owners) {
    owners.push_back({{"subtree_flops", owner.subtree_flops},
                      {"shared_flops", owner.shared_flops},
                      {"peak_bytes", or_null(owner.peak_bytes)}});
  }
  return {{"owners", owners},
          {"block_columns", report.block_columns},
          {"broadcast_bytes", report.broadcast_bytes}};
}

/// "12.3 MB"
std::string with_prefix(double value, const char* unit) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) value /= 1000;
  std::ostringstream text;
  text << std::setprecision(3) << value << ' ' << prefixes[prefix] << unit;
  return text.str();
}

std::string duration(double seconds) {
  if (seconds >= 999.5) return std::to_string(std::llround(seconds)) + " s";
  return seconds < 0.9995 ? with_prefix(1e3 * seconds, "ms") : with_prefix(seconds, "s");
}

/// "4 owners, 1.2 Gflop to 1.3 Gflop each, 12 MB broadcast"
std::string summary(const sunder::SharingReport& report) {
  std::vector<double> flops;
  for (const auto& owner : report.owners) flops.push_back(owner.subtree_flops + owner.shared_flops);
  const auto [least, most] = std::ranges::minmax(flops);
  return counted(std::ssize(flops), "owner", "owners") + ", " + with_prefix(least, "flop") +
         " to " + with_prefix(most, "flop") + " each, " +
         with_prefix(static_cast<double>(report.broadcast_bytes), "B") + " broadcast";
}

std::vector<std::string> warnings(const Outcome& outcome) {
  std::vector<std::string> all = outcome.report.warnings;
  if (outcome.solve) {
    all.insert(all.end(), outcome.solve->warnings.begin(), outcome.solve->warnings.end());
  }
  return all;
}

std::string text_report(const Arguments& arguments, const Outcome& outcome) {
  const sunder::Report& report = outcome.report;
  std::ostringstream text;
  const auto line = [&](const char* label) -> std::ostream& {
    return text << (text.view().empty() ? "" : "\n") << std::left << std::setw(16) << label;
  };
  line("matrix") << counted(report.n, "row", "rows") << ", "
                 << counted(report.nnz, "entry", "entries") << ", "
                 << (outcome.complex ? "complex " : "") << report.kind;
  line("method") << report.ordering << " ordering, " << precision(outcome) << " precision, on "
                 << report.device;
  line("factor") << counted(report.factor_entries, "entry", "entries") << ", "
                 << with_prefix(report.flops, "flop") << ", "
                 << with_prefix(static_cast<double>(report.peak_bytes), "B");
  if (report.spilled_bytes > 0) {
    line("memory") << with_prefix(static_cast<double>(report.spilled_bytes), "B")
                   << " more on the host";
  } else if (!report.seconds.factor && report.least_bytes < report.peak_bytes) {
    line("memory") << "at least " << report.least_bytes << " bytes, with the rest on the host";
  }
  line("tree") << counted(report.tree.fronts, "front", "fronts") << ", height "
               << report.tree.height << ", largest front "
               << counted(report.tree.largest_front, "row", "rows");
  if (!report.sharing.owners.empty()) line("sharing") << summary(report.sharing);
  if (report.kind != "spd" && report.delayed_pivots) {
    line("pivots") << *report.delayed_pivots << " delayed, " << report.perturbed_pivots.value_or(0)
                   << " perturbed";
  }
  if (report.kind != "spd" && report.inertia) {
    line("inertia") << report.inertia->positive << " positive, " << report.inertia->negative
                    << " negative, " << report.inertia->zero << " zero";
  }
  if (report.rank && *report.rank < report.n) line("rank") << *report.rank;
  if (report.logdet) {
    line("logdet") << std::setprecision(12) << *report.logdet;
    if (report.sign && *report.sign != 1.0) text << ", sign " << sign(outcome).dump();
  }
  line("time") << "analyze " << duration(report.seconds.analyze.value_or(0));
  if (report.seconds.factor) text << ", factor " << duration(*report.seconds.factor);
  if (const auto& solve = outcome.solve) {
    if (solve->seconds) text << ", solve " << duration(*solve->seconds);
    if (solve->backward_error) {
      line("backward error") << std::scientific << std::setprecision(1) << *solve->backward_error;
      if (solve->refinement_steps > 0) {
        text << " after " << counted(solve->refinement_steps, "step", "steps") << " of refinement";
      }
    }
    line("solution") << counted(outcome.right_hand_sides, "column", "columns")
                     << (outcome.source == Source::times_ones ? " for b = A*1" : "")
                     << (outcome.source == Source::matrix_file ? " for the B in A's file" : "")
                     << ", "
                     << (arguments.output.empty() ? "not saved (-o FILE saves it)"
                                                  : "saved in " + arguments.output.string());
  } else if (!arguments.output.empty()) {
    line("plot") << "saved in " << arguments.output.string();
  }
  return text.str();
}

std::string json_report(const Outcome& outcome) {
  const sunder::Report& report = outcome.report;
  const sunder::SolveReport solve = outcome.solve.value_or(sunder::SolveReport{});
  const Json json{
      {"n", report.n},
      {"nnz", report.nnz},
      {"kind", report.kind},
      {"device", report.device},
      {"precision", precision(outcome)},
      {"ordering", report.ordering},
      {"factor_entries", report.factor_entries},
      {"flops", report.flops},
      {"peak_bytes", report.peak_bytes},
      {"least_bytes", report.least_bytes},
      {"spilled_bytes", report.spilled_bytes},
      {"tree",
       {{"fronts", report.tree.fronts},
        {"height", report.tree.height},
        {"largest_front", report.tree.largest_front}}},
      {"sharing", sharing(report.sharing)},
      {"delayed_pivots", or_null(report.delayed_pivots)},
      {"perturbed_pivots", or_null(report.perturbed_pivots)},
      {"inertia", inertia(report.inertia)},
      {"rank", or_null(report.rank)},
      {"logdet", or_null(report.logdet)},
      {"sign", sign(outcome)},
      {"backward_error", or_null(solve.backward_error)},
      {"componentwise_error", or_null(solve.componentwise_error)},
      {"relative_residual", or_null(solve.relative_residual)},
      {"refinement_steps", outcome.solve ? Json(solve.refinement_steps) : Json()},
      {"warnings", warnings(outcome)},
      {"seconds",
       {{"analyze", or_null(report.seconds.analyze)},
        {"factor", or_null(report.seconds.factor)},
        {"solve", or_null(solve.seconds)}}},
  };
  return json.dump(2);
}

}  // namespace

std::string counted(std::int64_t count, const char* one, const char* many) {
  std::string digits = std::to_string(count);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, 1, ',');
  return digits + " " + (count == 1 ? one : many);
}

std::string as_utf8(const std::string& bytes) {
  return Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
}

void print_report(const Arguments& arguments, const Outcome& outcome) {
  std::cout << (arguments.json ? json_report(outcome) : text_report(arguments, outcome)) + '\n'
            << std::flush;
  if (!std::cout) throw sunder::InputError("cannot write the report to standard output");
  for (const std::string& warning : warnings(outcome)) {
    std::cerr << "sunder: warning: " << in_command_words(warning) << '\n';
  }
}

std::string in_command_words(const std::string& message) {
  const std::regex option(R"re(\b(kind|triangle|device|precision|check)="(\w+)")re");
  return std::regex_replace(message, option, "--$1 $2");
}

}  // namespace cli
