#pragma once

#include "arguments.hpp"
#include "console.hpp"

// Each returns the exit code, or throws an Error.
namespace vnet::app {

int run_train(const Arguments& arguments, Console& console);
int run_eval(const Arguments& arguments, Console& console);
int run_predict(const Arguments& arguments, Console& console);
int run_explain(const Arguments& arguments, Console& console);
int run_drift(const Arguments& arguments, Console& console);
int run_inspect(const Arguments& arguments, Console& console);
int run_init(const Arguments& arguments, Console& console);
int run_check(const Arguments& arguments, Console& console);
int run_cv(const Arguments& arguments, Console& console);
int run_tune(const Arguments& arguments, Console& console);
int run_shrink(const Arguments& arguments, Console& console);
int run_export(const Arguments& arguments, Console& console);
int run_schema(const Arguments& arguments, Console& console);

}  // namespace vnet::app
