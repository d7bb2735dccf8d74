#pragma once

#include <nlohmann/json.hpp>
#include <sys/types.h>

#include <string>

#include "support/scratch.hpp"

namespace vnet::test {

/// The sanitizers make training some twenty times slower, so long tests have a short form for them.
#ifdef VNET_SANITIZED
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

struct Finished {
  int code;  ///< 128 plus the signal, if one killed it.
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// A line of bash, started in the working directory with the real program on its PATH as `vnet`
/// and the source tree as `$SOURCE`.
class Process {
 public:
  explicit Process(const std::string& line);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Reaches vnet if the line starts it with `exec`.
  void signal(int number) const;
  Finished wait();

 private:
  pid_t pid_ = 0;
  int out_;
  int err_;
};

/// The line with what sets bash up for it.
[[nodiscard]] std::string script_for(const std::string& line);

/// What goes before a command to start it as so many ranks on this machine.
[[nodiscard]] std::string mpirun(int ranks);

Finished shell(const std::string& line);
/// Requires the exit code 0.
Finished succeed(const std::string& line);
/// Checks the exit code, and that standard error has an error with a hint and these parts.
void check_fails(int code, const std::string& line, const Words& parts);

/// Waits until the condition holds, and fails the test if it does not in time.
void wait_until(const std::function<bool()>& condition, double seconds = 60);

}  // namespace vnet::test
