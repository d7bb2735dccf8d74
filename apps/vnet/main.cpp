#include "vnet/core/system/process.hpp"

#include "process.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception is a bug, best left to abort
int main(int argc, char** argv) {
  std::vector<std::string> texts = vnet::os::arguments({argv, static_cast<std::size_t>(argc)});
  std::vector<char*> words;
  for (std::string& text : texts) words.push_back(text.data());
  return vnet::app::run_process(words);
}
