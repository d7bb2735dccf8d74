// The folders of lib include each other in one direction only.

#include <regex>

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

Words folders_from_the_bottom() {
  return {"core",  "cluster", "spec",   "data", "compute", "nn",
          "train", "model",   "export", "run",  "report"};
}

// The folders that `code` includes although they stand above its own.
Words upward_includes(const std::string& folder, const std::string& code) {
  const Words order = folders_from_the_bottom();
  static const std::regex include(R"(^#\s*include\s*["<](?:vnet/|\.\./)+(\w+)[/.])");
  Words found;
  for (const std::string& line : lines_of(code)) {
    std::smatch match;
    if (line.starts_with('#') && std::regex_search(line, match, include) &&
        std::ranges::find(order, match.str(1)) > std::ranges::find(order, folder))
      found.push_back(match.str(1));
  }
  return found;
}

TEST_CASE("no folder of lib includes one above it") {
  std::size_t folders = 0;
  for (const auto& folder : std::filesystem::directory_iterator(source_path("lib/vnet"))) {
    if (!folder.is_directory()) continue;
    const std::string name = folder.path().filename();
    CAPTURE(name);
    REQUIRE(std::ranges::count(folders_from_the_bottom(), name) == 1);
    ++folders;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      CAPTURE(file.path());
      if (file.is_regular_file()) CHECK(upward_includes(name, contents(file)).empty());
    }
  }
  CHECK(folders == folders_from_the_bottom().size());
}

TEST_CASE("an upward include is found however it is written") {
  CHECK(upward_includes("data",
                        "#include \"vnet/core/text.hpp\"\n#include \"vnet/nn/layer.hpp\"\n"
                        "#include <vnet/vnet.hpp>\n#include \"../run/plan.hpp\"\n") ==
        Words{"nn", "vnet", "run"});
}

}  // namespace
}  // namespace vnet::test
