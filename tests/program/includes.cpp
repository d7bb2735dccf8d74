// The rooms of lib include each other in one direction only, and each keeps its knowledge to
// itself.

#include <algorithm>
#include <regex>
#include <set>

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

// A file's folder is the first of these that its path starts with.
Words folders_from_the_bottom() {
  return {"core/",
          "spec/",
          "engine/cluster/",
          "engine/compute/",
          "engine/nn/",
          "engine/train/",
          "data/table/",
          "data/io/",
          "data/targets/",
          "data/series/",
          "data/features/",
          "data/dataset/",
          "data/schema/",
          "model/objective/",
          "model/metrics/",
          "model/",
          "use/",
          "fit/",
          "report/",
          "commands/",
          "vnet.h"};
}

std::size_t level_of(const std::string& path) {
  const Words order = folders_from_the_bottom();
  return std::ranges::find_if(order,
                              [&](const std::string& folder) { return path.starts_with(folder); }) -
         order.begin();
}

// Paths under lib/vnet, however the include spells them.
Words includes_of(const Path& file, const std::string& code) {
  static const std::regex include(R"(^#\s*include\s*["<](vnet/|\.\./)([^">]+))");
  Words found;
  for (const std::string& line : lines_of(code)) {
    std::smatch match;
    if (!line.starts_with('#') || !std::regex_search(line, match, include)) continue;
    found.push_back(match[1] == "vnet/"
                        ? match.str(2)
                        : (file.parent_path() / ".." / match.str(2)).lexically_normal().string());
  }
  return found;
}

Words forbidden_includes(const std::string& file, const std::string& code) {
  Words found = includes_of(file, code);
  std::erase_if(found, [&](const std::string& header) {
    // Data may be shared out among ranks, but knows no network.
    const bool is_network = header.starts_with("engine/") && !header.starts_with("engine/cluster/");
    return level_of(header) <= level_of(file) && !(file.starts_with("data/") && is_network);
  });
  return found;
}

// The files under a root that satisfy the test, which gets their path from there and their text.
Words files_where(const std::string& root,
                  const std::function<bool(const std::string&, const std::string&)>& test) {
  Words found;
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path(root))) {
    const std::string path = file.path().lexically_relative(source_path(root));
    if (file.is_regular_file() && test(path, contents(file))) found.push_back(path);
  }
  std::ranges::sort(found);
  return found;
}

// The files of lib and apps that use any of the words, apart from those under the given paths.
Words files_with(const Words& words, const Words& homes) {
  const auto test = [&](const std::string& path, const std::string& code) {
    return std::ranges::none_of(homes, [&](const auto& home) { return path.starts_with(home); }) &&
           std::ranges::any_of(
               words, [&](const auto& word) { return code.find(word) != std::string::npos; });
  };
  Words found = files_where("lib/vnet", test);
  std::ranges::copy(files_where("apps/vnet", test), std::back_inserter(found));
  return found;
}

TEST_CASE("no folder of lib includes one above it, so the engine knows no table") {
  CHECK(files_where("lib/vnet", [](const std::string& path, const std::string& code) {
          return level_of(path) == folders_from_the_bottom().size() ||
                 !forbidden_includes(path, code).empty();
        }) == Words{});
}

TEST_CASE("a forbidden include is found however it is written") {
  CHECK(
      forbidden_includes("engine/nn/layer.hpp",
                         "#include \"vnet/core/text.hpp\"\n#include \"vnet/data/table/table.hpp\"\n"
                         "#include <vnet/vnet.hpp>\n#include \"../train/loop.hpp\"\n") ==
      Words{"data/table/table.hpp", "vnet.hpp", "engine/train/loop.hpp"});
  CHECK(forbidden_includes("data/io/open.cpp", "#include \"vnet/engine/nn/layer.hpp\"\n").size() ==
        1);
}

TEST_CASE("the program includes few headers of the library, and the library prints nothing") {
  std::set<std::string> headers;
  for (const std::string& file : files_where("apps/vnet", [](auto&&...) { return true; })) {
    for (const std::string& header : includes_of(file, contents(source_path("apps/vnet/" + file))))
      headers.insert(header);
  }
  CHECK(headers.contains("commands/commands.hpp"));
  CHECK(headers.size() <= 30);
  // A command's rules need these rooms, so the program can hold none.
  CHECK(std::ranges::none_of(headers, [](const std::string& header) {
    return header.starts_with("fit/") || header.starts_with("use/") || header.starts_with("model/");
  }));
  CHECK(files_where("lib/vnet", [](const std::string&, const std::string& code) {
          static const std::regex prints(
              R"(std::(cout|cerr|clog)|fmt::print|[(, ]std(out|err)[,)])");
          return std::regex_search(code, prints);
        }) == Words{});
}

// The back ends for OpenBLAS and CUDA promise no equal bytes, and reports only draw.
TEST_CASE("the C library's exp, log and their kin, which differ between systems, reach no model") {
  Words calls;
  for (const std::string name :
       {"exp",   "exp2", "expm1", "log",   "log2",  "log10", "log1p", "pow",    "cbrt",
        "hypot", "sin",  "cos",   "tan",   "asin",  "acos",  "atan",  "atan2",  "sinh",
        "cosh",  "tanh", "asinh", "acosh", "atanh", "erf",   "erfc",  "lgamma", "tgamma"})
    calls.insert(calls.end(), {"std::" + name + "(", "xt::" + name + "("});
  calls.insert(calls.end(), {"_distribution<", "std::shuffle", "ranges::shuffle"});
  CHECK(files_with(calls, {"engine/compute/blas/", "engine/compute/cuda/", "report/"}) ==
        Words{"engine/compute/scalar_formulas.hpp"});
}

TEST_CASE("only one folder asks the operating system") {
  CHECK(files_with({"<unistd.h>", "<fcntl.h>", "<dlfcn.h>", "<sys/", "<windows.h>", "_WIN32",
                    "__APPLE__", "__linux__"},
                   {"core/system/"}) == Words{"vnet.h"});
}

TEST_CASE("only the migration knows the formats of earlier releases") {
  CHECK(files_with({"ormat 1", "ormat_1", "ormat 2"}, {}) == Words{"model/file/migration.cpp"});
}

TEST_CASE("only the jobs of an objective and the writers of formats ask for its form") {
  const Words words{"TargetForm::", "Objective::", "picks_one_class", "is_binary"};
  CHECK(files_with(words, {"data/targets/", "model/objective/", "model/metrics/tally",
                           "use/export/", "model/file/preprocessing_json",
                           "use/predict/prediction_format", "report/prediction_cards"}) == Words{});
  CHECK_FALSE(files_with(words, {}).empty());
}

TEST_CASE("only io knows the formats of tables, and only the prepared rows know the spool") {
  CHECK(files_with({"vnet/data/io/idx/", "vnet/data/io/csv/"},
                   {"data/io/", "use/predict/row_format", "commands/epochs"}) == Words{});
  CHECK(files_with({"SpoolPart", "Spool::"}, {"data/dataset/", "fit/prepare/prepared_rows"}) ==
        Words{});
}

}  // namespace
}  // namespace vnet::test
