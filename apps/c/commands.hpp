#pragma once

#include "vnet/commands/caller.hpp"
#include "vnet/commands/requests.hpp"

#include "arguments.hpp"

// The commands of `vnet_run`. Each takes its arguments, refuses any others, and does its work.
namespace vnet::c {

using commands::Caller;
using Command = Outcome (*)(Arguments& arguments, Caller& caller);

/// Throws if there is no such command.
[[nodiscard]] Command command_called(std::string_view name);

/// Takes the rows to work on, which are a table or a file.
void take_data(Arguments& arguments, commands::BaseRequest& request);
void take_history(Arguments& arguments, commands::ModelRequest& request);

// These answer from a model's handle. Unlike the command line's, they give arrays.
[[nodiscard]] Outcome predict_arrays(Arguments& arguments, Caller& caller);
[[nodiscard]] Outcome explain_arrays(Arguments& arguments, Caller& caller);
[[nodiscard]] Outcome measure_importances(Arguments& arguments, Caller& caller);
[[nodiscard]] Outcome describe_model(Arguments& arguments, Caller& caller);
[[nodiscard]] Outcome find_classes(Arguments& arguments, Caller& caller);

}  // namespace vnet::c
