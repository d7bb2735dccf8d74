// The folders of lib include each other in one direction only.

#include <algorithm>
#include <regex>

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

Words folders_from_the_bottom() {
  return {"core",    "cluster", "spec", "table",   "io",    "objective", "features",
          "dataset", "compute", "nn",   "metrics", "train", "model",     "predict",
          "export",  "plan",    "run",  "tune",    "report"};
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

// The files of lib and apps that use any of the words, apart from those under the given paths.
Words files_with(const Words& words, const Words& homes) {
  Words found;
  for (const char* root : {"lib/vnet", "apps/vnet"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(source_path(root))) {
      const std::string path = file.path().lexically_relative(source_path(root));
      if (!file.is_regular_file() ||
          std::ranges::any_of(homes, [&](const auto& home) { return path.starts_with(home); }))
        continue;
      const std::string code = contents(file);
      if (std::ranges::any_of(
              words, [&](const auto& word) { return code.find(word) != std::string::npos; }))
        found.push_back(path);
    }
  }
  return found;
}

TEST_CASE("only the objectives and the writers of formats know the form of the targets") {
  const Words words{"TargetForm::", "picks_one_class", "is_binary", "== Task::", "!= Task::"};
  CHECK(files_with(words, {"objective/", "export/", "model/preprocessing_json",
                           "predict/prediction_format", "report/prediction_cards"}) == Words{});
  CHECK_FALSE(files_with(words, {}).empty());
}

TEST_CASE("only io knows the formats of tables, and only the plan's rows know the spool") {
  CHECK(files_with({"vnet/io/idx/", "vnet/io/csv/"}, {"io/", "predict/row_format"}) == Words{});
  CHECK(files_with({"SpoolPart", "Spool::"}, {"dataset/", "plan/plan_rows"}) == Words{});
}

TEST_CASE("an upward include is found however it is written") {
  CHECK(upward_includes("table",
                        "#include \"vnet/core/text.hpp\"\n#include \"vnet/engine/nn/layer.hpp\"\n"
                        "#include <vnet/vnet.hpp>\n#include \"../run/plan.hpp\"\n") ==
        Words{"nn", "vnet", "run"});
}

}  // namespace
}  // namespace vnet::test
