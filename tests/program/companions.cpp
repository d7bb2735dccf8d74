// What is installed beside the program must keep up with it.

#include <regex>

#include "support/process.hpp"

namespace vnet::test {
namespace {

Words bash_completions(const std::string& words) {
  return lines_of(
      succeed(
          R"(source "$SOURCE/apps/share/vnet.bash"; COMP_WORDS=()" + words +
          R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _vnet vnet; printf '%s\n' "${COMPREPLY[@]}")")
          .out);
}

TEST_CASE_FIXTURE(Scratch, "bash and zsh complete commands, flags and values") {
  CHECK(bash_completions("vnet t") == Words{"train", "tune"});
  CHECK(bash_completions("vnet cv --fo") == Words{"--folds"});
  CHECK(bash_completions("vnet predict --format j") == Words{"jsonl"});
  const std::string zsh =
      R"(zsh -fc 'compadd() { print -l -- $choices }; _describe() { print -l -- $choices }
      words=(vnet $@); CURRENT=$#words; PREFIX=$words[-1]; f() { source $SOURCE/apps/share/vnet.zsh }; f' zsh )";
  check_mentions(succeed(zsh + "t").out, {"tune:Search"});
  check_mentions(succeed(zsh + "tune --").out, {"--trials\n"});
}

TEST_CASE_FIXTURE(Scratch, "the man page has every command and flag") {
  const std::string page =
      std::regex_replace(contents(source_path("apps/share/vnet.1")), std::regex(R"(\\-)"), "-");
  const Words commands = bash_completions("vnet ''");
  CHECK(commands.size() >= 10);
  for (const std::string& command : commands) {
    check_mentions(page, {" " + command});
    check_mentions(page, bash_completions("vnet " + command + " --"));
  }
}

TEST_CASE_FIXTURE(Scratch, "the schema is current, and judges configs as vnet does") {
  CHECK((succeed("vnet schema").out == contents(source_path("configs/vnet.schema.json"))));
  write_file("good", succeed(R"(vnet init --data "$SOURCE/data/penguins.csv" --target sex)").out);
  write_file("check.py", R"(
import json, jsonschema, os
schema = json.load(open(os.environ["SOURCE"] + "/configs/vnet.schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
for config in [json.load(open("good")), {"layers": ["leaky_relu"], "seed": None, "$schema": "x", "loss": "mse"}, {"optimizer": {"momentum": 0.5}},
               {"epochs": 1}, {"layers": ["Linear"]}, {"layers": [{"type": "Dropout", "rate": 1}]}, {"optimizer": {"type": "Adam", "momentum": 0}}]:
    print(int(jsonschema.Draft7Validator(schema).is_valid(config)), end="")
)");
  CHECK(succeed("/usr/bin/python3 check.py").out == "1110000");
}

}  // namespace
}  // namespace vnet::test
