#pragma once

#include <span>
#include <string>
#include <string_view>

#include "vnet/core/error.hpp"
#include "vnet/model/metrics/gates.hpp"

namespace vnet {

/// One test case for each verdict; with none, one case that says the command finished.
[[nodiscard]] std::string junit_xml(std::string_view command, std::span<const Verdict> verdicts);

/// For a command that did not get as far as its gates, so that no earlier result stays in view.
[[nodiscard]] std::string junit_xml(std::string_view command, const Error& error);

}  // namespace vnet
