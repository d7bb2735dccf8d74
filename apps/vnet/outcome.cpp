#include "outcome.hpp"

#include <fmt/format.h>

#include "vnet/report/markup.hpp"

namespace vnet::app {
namespace {

constexpr int exit_gate_failed = 1;

// The caveats are repeated, since lines of progress may have scrolled them away.
std::string gates_text(std::span<const Verdict> verdicts, const Notes& notes,
                       const Console& console) {
  std::string text;
  for (const std::string& caveat : notes.caveats())
    text += fmt::format("\n  {}  {}\n", console.paint_result("NOTE", Colour::yellow),
                        printable(caveat));
  if (!verdicts.empty()) text += '\n';
  for (const Verdict& verdict : verdicts) {
    text += fmt::format("  {}  {}: the value is {}\n",
                        verdict.passed ? console.paint_result("passed", Colour::green)
                                       : console.paint_result("FAILED", Colour::red),
                        printable(verdict.rule), figure(verdict.value));
  }
  return text;
}

}  // namespace

int print_outcome(const commands::Result& result, const Notes& notes, Console& console) {
  if (result.json.is_null()) {
    console.result(result.text +
                   (result.has_gates ? gates_text(result.verdicts, notes, console) : "") +
                   result.closing);
  } else {
    console.result(result.json.dump(-1, ' ', /*ensure_ascii=*/console.output_is_terminal(),
                                    Json::error_handler_t::replace) +
                   '\n');
  }
  int code = 0;
  for (const Verdict& verdict : result.verdicts) {
    if (verdict.passed) continue;
    console.alert("failed", Colour::red,
                  fmt::format("{}: the value is {:.6g}", verdict.rule, verdict.value));
    code = exit_gate_failed;
  }
  return code;
}

}  // namespace vnet::app
