// The manual's commands run, its configs are accepted, and its links lead somewhere.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <regex>

#include "support/process.hpp"

namespace vnet::test {
namespace manual {
namespace {

namespace fs = std::filesystem;

struct Block {
  std::string language;
  std::string text;
};

struct Page {
  std::string prose;  ///< All that is outside the fences.
  std::vector<Block> blocks;
};

Page parse_page(const std::string& markdown) {
  Page page;
  bool fenced = false;
  for (const std::string& line : lines_of(markdown)) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent != std::string::npos && line.compare(indent, 3, "```") == 0) {
      fenced = !fenced;
      if (fenced) page.blocks.push_back({line.substr(indent + 3), ""});
    } else {
      (fenced ? page.blocks.back().text : page.prose) += line + '\n';
    }
  }
  REQUIRE_MESSAGE(!fenced, "a fence is not closed");
  return page;
}

/// Relative to the source tree.
Words page_names() {
  Words names{"README.md", "data/README.md"};
  for (const auto& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") names.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

/// The first group of each match.
Words captures(const std::string& text, const std::regex& pattern) {
  const std::sregex_token_iterator first(text.begin(), text.end(), pattern, 1);
  return {first, std::sregex_token_iterator()};
}

/// The only lines that are left out. The flags that they give to vnet are still checked.
bool cannot_run(const std::string& line) {
  static const std::regex rule(R"(^(\./dev|cmake|sudo|apt|sbatch) )"   // builds, installs or queues
                               R"(|^mpirun --hostfile )"               // needs several hosts
                               R"(| --(backend|device) cuda(\s|$))");  // needs a GPU
  return std::regex_search(line, rule);
}

/// Notes every run's exit code, so that an `if` or a pipe cannot hide a failure.
constexpr const char* recorded_vnet = R"(
vnet() {
  local code=0 shorter=()
  [[ $1 != train || $* == *--config* || $* == *--epochs* ]] || shorter=("${recipe_flags[@]}")
  command vnet "$@" "${shorter[@]}" || code=$?
  echo "$code vnet $*" >>"$runs"
  return $code
}
runs=$PWD/.runs
: >"$runs"
)";

constexpr const char* recipe_flags = is_sanitized ? "recipe_flags=(--epochs 5)" : "recipe_flags=()";

/// Completes a fragment of a config, and is what a `--set` in the prose is tried on.
constexpr const char* base_config = R"({
  "data": {"train": "data/penguins.csv", "target": "sex", "positive": "male", "validation": 0.2},
  "layers": [{"type": "DenseLayer", "n_neurons": 8}, "ReLU", {"type": "Linear", "out_features": 2}]
})";

/// Follows one page from top to bottom, in a folder that starts like a fresh clone.
class Reader {
 public:
  explicit Reader(const std::string& markdown) {
    provide_files();
    const Page page = parse_page(markdown);
    for (const Block& block : page.blocks) follow(block);
    static const std::regex code_span("`([^`]+)`");
    for (std::string span : captures(page.prose, code_span)) {
      std::ranges::replace(span, '\n', ' ');
      check_span(span);
    }
  }

  Words problems;
  std::size_t commands = 0;
  std::size_t configs = 0;

 private:
  static void provide_files() {
    for (const char* folder : {"configs", "data", "docs"}) fs::copy(source_path(folder), folder);
    write_file("base.json", base_config);

    // What scaling.md takes for the reader's own files.
    write_file("mlp.json", replaced(contents("configs/iris.json"), "../data/", "data/"));
    std::string day = "price,clicked\n";
    for (int row = 0; row < 20; ++row) day += fmt::format("{}.5,{}\n", row, row % 2);
    fs::create_directory("days");
    for (const char* file : {"days/1.csv.gz", "days/2.csv.gz"}) write_file(file, gzipped(day));
  }

  void follow(const Block& block) {
    // A block that starts with a file's name, in a comment, is saved for the commands after it.
    static const std::regex named(R"(^// (\w+\.\w+)\n)");
    for (const std::string& name : captures(block.text, named)) write_file(name, block.text);

    const Words only_shown{"c", "cmake", "cpp", "python", "text", "yaml"};
    if (block.language == "sh") {
      run_script(block.text);
    } else if (block.language == "json" || block.language == "jsonc") {
      check_config(block.text);
    } else if (std::ranges::count(only_shown, block.language) == 0) {
      problems.push_back("a fence has the unknown language <" + block.language + ">");
    }
  }

  void run_script(const std::string& text) {
    static const std::regex continuation(R"(\\\n)");
    static const std::regex local_ranks(R"(^mpirun -n (\d+) )");
    const bool batch_job = text.find("\n#SBATCH ") != std::string::npos;
    std::string script;
    for (const std::string& line : lines_of(std::regex_replace(text, continuation, ""))) {
      if (batch_job || cannot_run(line)) {
        check_flags(line);
      } else if (std::smatch ranks; std::regex_search(line, ranks, local_ranks)) {
        script += mpirun(std::stoi(ranks[1])) + ranks.suffix().str() + '\n';
      } else {
        script += line + '\n';
      }
    }
    expect_success(fmt::format("set -e; {}{}{}", recipe_flags, recorded_vnet, script), script);
    for (const std::string& run : lines_of(contents(".runs"))) {
      ++commands;
      if (!run.starts_with("0 ")) problems.push_back("exit code " + run);
    }
  }

  void check_config(const std::string& text) {
    ++configs;
    const bool members_only = text.starts_with('"');
    const auto given =
        nlohmann::json::parse(members_only ? '{' + text + '}' : text, nullptr, false, true);
    if (!given.is_object()) return problems.push_back("not a JSON object:\n" + text);

    auto completed = nlohmann::json::parse(base_config);
    completed.merge_patch(given);
    const bool whole = !members_only && given.contains("/data/train"_json_pointer);
    write_file("shown.json", whole ? text : completed.dump());
    expect_success("vnet check --config shown.json", text);
    // Only a search follows the paths of its space.
    if (given.contains("search")) expect_success("vnet tune --config shown.json --trials 2", text);
  }

  void check_span(const std::string& span) {
    static const std::regex real_setting("^--set [a-z]");
    if (std::regex_search(span, real_setting)) {
      expect_success("vnet check --config base.json " + span, span);
    }
    check_flags(span);
  }

  /// For a command that is not run: vnet has it, and its help has each flag.
  void check_flags(const std::string& line) {
    static const std::regex call(R"((?:^| )vnet ([a-z]+)([^|#]*))");
    static const std::regex flag(" (--[a-z-]+)");
    std::smatch parts;
    if (!std::regex_search(line, parts, call)) return;
    const std::string command = parts[1];
    if (!helps_.contains(command)) helps_[command] = shell("vnet " + command + " --help").out;
    const std::string& help = helps_[command];
    if (help.find("Usage: vnet " + command) == std::string::npos) {
      return problems.push_back("no such command: " + line);
    }
    for (const std::string& name : captures(parts[2], flag)) {
      if (!std::regex_search(help, std::regex("[ ,]" + name + R"([\s,])"))) {
        problems.push_back("no flag " + name + " in: " + line);
      }
    }
  }

  void expect_success(const std::string& script, const std::string& shown) {
    const Finished run = shell(script);
    if (run.code != 0) problems.push_back(shown + '\n' + run.err);
  }

  Scratch folder_;
  std::map<std::string, std::string> helps_;
};

/// As GitHub makes them from the headings.
Words anchors_of(const Page& page) {
  Words anchors;
  for (const std::string& line : lines_of(page.prose)) {
    if (!line.starts_with('#')) continue;
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ' || letter == '-') anchor += '-';
      if (letter == '_' || std::isalnum(letter)) anchor += static_cast<char>(std::tolower(letter));
    }
  }
  return anchors;
}

Words links_of(const std::string& name) {
  static const std::regex relative_link(R"(\]\((?!https?:)([^)]+)\))");
  return captures(parse_page(contents(source_path(name))).prose, relative_link);
}

bool leads_somewhere(const Path& page, const std::string& link) {
  const std::size_t hash = link.find('#');
  const Path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
  if (!fs::exists(target)) return false;
  return hash == std::string::npos ||
         std::ranges::count(anchors_of(parse_page(contents(target))), link.substr(hash + 1)) > 0;
}

TEST_CASE("the manual's commands run, and its configs are accepted") {
  std::size_t commands = 0;
  std::size_t configs = 0;
  const Words short_form{"README.md", "docs/config.md", "docs/constraints.md",
                         "docs/predicting.md"};
  for (const std::string& name : is_sanitized ? short_form : page_names()) {
    const Reader reader(contents(source_path(name)));
    for (const std::string& problem : reader.problems) FAIL_CHECK(name, ": ", problem);
    if (name == "README.md") CHECK(reader.commands > 0);
    commands += reader.commands;
    configs += reader.configs;
  }
  CHECK(commands >= 20);
  CHECK(configs >= (is_sanitized ? 1 : 5));
}

TEST_CASE("a mistake in a page is found") {
  const std::map<std::string, std::string> mistakes{
      {"```sh\nvnet check --config mlp.json --epoch 1\n```", "--epoch"},
      {"```sh\nif vnet check --config absent.json; then :; fi\n```", "absent.json"},
      {"```sh\nmpirun --hostfile hosts vnet train --restart\n```", "--restart"},
      {"```json\n{\"data\": {\"train\": \"data/iris.csv\", \"label\": 5}}\n```", "label"},
      {"```json\n\"optimizer\": {\"speed\": 1}\n```", "speed"},
      {"```json\n\"search\": {\"layers.9.rate\": [0.1]}\n```", "layers.9"},
      {"```json\n{\"seed\": }\n```", "not a JSON object"},
      {"```bash\nvnet schema\n```", "<bash>"},
      {"Pass `--set train.rounds=3`.", "rounds"},
      {"Run `vnet predict --proba`.", "--proba"},
      {"Run `vnet fit`.", "no such command"}};
  for (const auto& [markdown, part] : mistakes) {
    const Reader reader(markdown);
    REQUIRE_MESSAGE(!reader.problems.empty(), markdown);
    check_mentions(reader.problems.front(), {part});
  }
  CHECK_FALSE(leads_somewhere(source_path("README.md"), "docs/absent.md"));
  CHECK_FALSE(leads_somewhere(source_path("README.md"), "docs/ci.md#absent"));
}

TEST_CASE("the manual's links lead somewhere, and the README's to every page") {
  const Words listed = links_of("README.md");
  for (const std::string& name : page_names()) {
    for (const std::string& link : links_of(name)) {
      CHECK_MESSAGE(leads_somewhere(source_path(name), link), name, ": ", link);
    }
    if (name != "README.md") CHECK_MESSAGE(std::ranges::count(listed, name) > 0, name);
  }
}

}  // namespace
}  // namespace manual
}  // namespace vnet::test
