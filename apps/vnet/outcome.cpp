#include "outcome.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <optional>

#include "vnet/core/files.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/use/evaluate/importance.hpp"

namespace vnet::app {

std::vector<Requirement> held_out_gates(const Arguments& arguments, std::vector<Requirement> gates,
                                        std::string_view own, std::string_view command) {
  const auto is_about_other_rows = [own](const Requirement& gate) {
    const std::string prefix = ScoreName(gate.metric).prefix;
    return !prefix.empty() && prefix != own;
  };
  std::erase_if(gates, is_about_other_rows);
  for (const std::string& rule : arguments.require) {
    if (!is_about_other_rows(gates.emplace_back(Requirement::parse(rule)))) continue;
    throw Error(Failure::usage,
                fmt::format("the requirement {} is about rows that {} does not score", quote(rule),
                            command),
                "write the metric without " + ScoreName(gates.back().metric).prefix);
  }

  return gates;
}

void judge_warnings(const Arguments& arguments, const Notes& notes,
                    std::vector<Verdict>& verdicts) {
  if (!arguments.strict) return;
  verdicts.push_back({"warnings<=0 (--strict)", static_cast<double>(notes.warnings().size()),
                      notes.warnings().empty()});
}

bool all_passed(std::span<const Verdict> verdicts) {
  return std::ranges::all_of(verdicts, &Verdict::passed);
}

std::string first_scores(const Scores& scores) {
  std::string text;
  for (const auto& [name, value] : std::span(scores).first(std::min<std::size_t>(scores.size(), 2)))
    text += fmt::format("  {} {}", printable(name), figure(value));
  return text;
}

Json scores_json(const Scores& scores) {
  Json json = Json::object();
  for (const auto& [name, value] : scores) json[name] = value;
  return json;
}

void add_estimates(Json& json, const Estimates& estimates) {
  json["intervals"] = json["naive"] = Json::object();
  for (const Estimate& one : estimates) {
    json["intervals"][one.name] = {one.interval.low, one.interval.high};
    if (one.naive) json["naive"][one.name] = *one.naive;
  }
}

void add_importances(Json& json, const std::optional<Importances>& importances) {
  if (!importances) return;
  Json& list = json["importances"] = Json::array();
  for (const auto& [name, harm] : importances->by_column)
    list.push_back({{"name", name}, {"importance", harm}});
}

Json verdicts_json(std::span<const Verdict> verdicts) {
  Json json = Json::array();
  for (const Verdict& verdict : verdicts)
    json.push_back({{"rule", verdict.rule}, {"value", verdict.value}, {"passed", verdict.passed}});
  return json;
}

std::string verdicts_text(std::span<const Verdict> verdicts, const Console& console) {
  std::string text = verdicts.empty() ? "" : "\n";
  for (const Verdict& verdict : verdicts) {
    text += fmt::format("  {}  {}: the value is {}\n",
                        verdict.passed ? console.paint_result("passed", Colour::green)
                                       : console.paint_result("FAILED", Colour::red),
                        printable(verdict.rule), figure(verdict.value));
  }
  return text;
}

std::string caveats_text(Console& console) {
  std::string text;
  for (const std::string& caveat : console.notes().caveats())
    text += fmt::format("\n  {}  {}\n", console.paint_result("NOTE", Colour::yellow),
                        printable(caveat));
  return text;
}

Importances importances_with_progress(Runner& runner, const Rows& rows, Console& console) {
  return permutation_importances(runner, rows, [&](double share) {
    if (console.shows_live_line())
      console.live_line(fmt::format("measuring the columns for the report: {:.0f}%", 100 * share));
  });
}

int conclude(std::span<const Verdict> verdicts, Console& console) {
  for (const Verdict& verdict : verdicts) {
    if (!verdict.passed)
      console.alert("failed", Colour::red,
                    fmt::format("{}: the value is {:.6g}", verdict.rule, verdict.value));
  }
  return all_passed(verdicts) ? 0 : exit_gate_failed;
}

int with_junit_errors(const Arguments& arguments, const char* name,
                      const std::function<int()>& command) {
  try {
    return command();
  } catch (const Error& error) {
    try {
      if (arguments.junit && arguments.ranks->leads())
        write_file(*arguments.junit, junit_xml(name, error));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The first failure is the one to report.
    }
    throw;
  }
}

}  // namespace vnet::app
