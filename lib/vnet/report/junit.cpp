#include "vnet/report/junit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/report/markup.hpp"

namespace vnet {
namespace {

std::string test_case(std::string_view command, std::string_view name, std::string_view content) {
  return fmt::format("    <testcase classname=\"vnet.{}\" name=\"{}\">{}</testcase>\n", command,
                     escape_markup(name), content);
}

std::string suite(std::string_view command, std::size_t tests, std::ptrdiff_t failures, int errors,
                  std::string_view cases) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="vnet {}" tests="{}" failures="{}" errors="{}">
{}  </testsuite>
</testsuites>
)",
                     command, tests, failures, errors, cases);
}

}  // namespace

std::string junit_xml(std::string_view command, std::span<const Verdict> verdicts) {
  if (verdicts.empty()) return suite(command, 1, 0, 0, test_case(command, "finishes", ""));
  std::string cases;
  for (const Verdict& verdict : verdicts) {
    const std::string outcome = "the value is " + figure(verdict.value);
    cases += test_case(command, verdict.rule,
                       verdict.passed ? fmt::format("<system-out>{}</system-out>", outcome)
                                      : fmt::format(R"(<failure message="{}"/>)", outcome));
  }
  return suite(command, verdicts.size(), std::ranges::count(verdicts, false, &Verdict::passed), 0,
               cases);
}

std::string junit_xml(std::string_view command, const Error& error) {
  return suite(command, 1, 0, 1,
               test_case(command, "finishes",
                         fmt::format(R"(<error message="{}">{}</error>)",
                                     escape_markup(error.what()), escape_markup(error.hint()))));
}

}  // namespace vnet
