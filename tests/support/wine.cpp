// A test that was built for Windows runs its lines in the bash of the machine under Wine.

#include <fmt/format.h>
#include <process.h>

#include "support/process.hpp"

namespace vnet::test {

// Wine can start a program of that machine, but neither wait for it nor give it a pipe.
Finished shell(const std::string& line) {
  const std::string folder = fmt::format("/tmp/vnet-shell-{}", _getpid());
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  write_file(folder + "/script",
             fmt::format("({0}\n) >{1}/out 2>{1}/err; echo $? >{1}/draft; mv {1}/draft {1}/code",
                         script_for(line), folder));
  _spawnl(_P_NOWAIT, "/bin/bash", "bash", (folder + "/script").c_str(), nullptr);
  wait_until([&] { return std::filesystem::exists(folder + "/code"); }, 600);
  Finished run{std::stoi(contents(folder + "/code")), contents(folder + "/out"),
               contents(folder + "/err")};
  std::filesystem::remove_all(folder);
  return run;
}

}  // namespace vnet::test
