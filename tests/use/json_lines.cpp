#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

constexpr const char* train_clean = "vnet train --target y --seed 1 --epochs 2 --output ";

TEST_CASE_FIXTURE(Scratch, "JSON Lines give the model that the same CSV does") {
  std::string csv = "x,c,y,late\n";
  std::string jsonl = "\xef\xbb\xbf";
  // The last key first appears beyond the first block.
  for (int i = 0; i < 900; ++i) {
    const bool is_late = i >= 800;
    csv += fmt::format("{},c{},{},{}\n", i % 7 == 0 ? "" : fmt::format("{}.5", i % 13), i % 3,
                       i % 2 == 0, is_late ? std::to_string(i % 5) : "");
    jsonl += fmt::format(R"({{"x": {}, "c": "c{}", "tags": [{{"deep": 1}}], "y": {}{}}})"
                         "\r\n",
                         i % 14 == 0  ? "null"
                         : i % 7 == 0 ? "NaN"
                                      : fmt::format("{}.5", i % 13),
                         i % 3, i % 2 == 0, is_late ? fmt::format(R"(, "late": {})", i % 5) : "");
  }
  write_file("data.csv", csv);
  write_file("data.jsonl.gz", gzipped(jsonl));
  succeed(std::string(train_clean) + "csv --data data.csv");
  check_mentions(succeed(std::string(train_clean) + "file --data data.jsonl.gz").err,
                 {"nested", "\"tags\""});
  succeed(std::string("zcat data.jsonl.gz | ") + train_clean +
          "pipe --data - --set data.format=jsonl");
  CHECK(contents("file") == contents("csv"));
  CHECK(contents("pipe") == contents("csv"));
  CHECK(succeed("vnet predict --weights csv --data data.jsonl.gz --keep c --probabilities").out ==
        succeed("vnet predict --weights csv --data data.csv --keep c --probabilities").out);
}

TEST_CASE_FIXTURE(Scratch, "a line that is no flat object is refused with its number") {
  model_for(clean_table()).save("m");
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[1, 2]", "not a JSON object"},
           {R"({"size": 1,)", "not valid"},
           {"{\"colour\": \"\xff\"}", "not UTF-8"},
           {std::string("{}\0", 3), "zero byte"},
           {R"({"colour": "\u0000"})", "zero byte"},
           {R"({"size": [1]})", "a list"},
           {R"({"size": "big"})", "not a number"},
           {R"({"z": )" + std::string(40, '['), "nested more than"}}) {
    write_file("new.jsonl", "{\"size\": 2}\n" + line + "\n{\"COUNT\": 3}\n");
    check_fails(3, "vnet predict --weights m --data new.jsonl", {"line 2", cause});
    for (const std::string command : {"predict", "explain"}) {
      const Words answers = lines_of(
          succeed("vnet " + command + " --weights m --data new.jsonl --format jsonl --keep-going")
              .out);
      REQUIRE(answers.size() == 3);
      check_mentions(answers[1], {"\"error\"", "line 2", cause});
      check_mentions(answers[2], {"\"prediction\""});
    }
  }
  check_fails(2, "vnet predict --weights m --data new.jsonl --keep-going", {"--format jsonl"});
  check_fails(
      3, "head -c 17000000 /dev/zero | vnet predict --weights m --data - --set data.format=jsonl",
      {"goes on for more than"});
}

TEST_CASE_FIXTURE(Scratch, "a JSON value keeps its type, and a key its letter case") {
  const std::string lines =
      made_up(R"({"x": 12.345, "zip": "10115", "area": "NA", "y": true})", 40, 1,
              [](Random&, std::size_t row) {
                return fmt::format(R"({{"x": "{},5", "zip": "{}", "area": "{}", "y": {}}})",
                                   row % 9, 10'115 + row % 3, row % 4 == 0 ? "NA" : "EU",
                                   row % 2 == 0);
              })
          .text();
  const Planned plan = plan_for(lines);
  CHECK((plan.feature("x").lowest == 0.5 && plan.feature("x").highest == 12.345));
  CHECK(plan.feature("zip").categories == Words{"10115", "10116", "10117"});
  CHECK(plan.feature("area").categories == Words{"EU", "NA"});

  model_for(lines).save("m");
  const auto answer = [](const std::string& line) {
    return succeed("echo '" + line +
                   "' | vnet predict --weights m --data - --format jsonl --probabilities")
        .json();
  };
  CHECK(answer(R"({"x": 2})")["prediction"].is_boolean());
  CHECK(answer(R"({"x": 2})") == answer(R"({"x": 2, "X": 9})"));
  CHECK(answer(R"({"x": 2})") == answer(R"({"X": 2})"));
}

TEST_CASE_FIXTURE(Scratch, "a file in which no row has a needed key is refused") {
  model_for(clean_table()).save("m");
  made_up("", 30, 1, [](Random&, std::size_t row) {
    return fmt::format(R"({{"size_m": {}, "count": 1, "colour": "red", "y": "no"}})", row);
  }).save("new.jsonl");
  for (const std::string command : {"predict", "eval"})
    check_fails(3, "vnet " + command + " --weights m --data new.jsonl",
                {"no column \"size\"", "size_m"});
  succeed("cat new.jsonl | vnet predict --weights m --data - --set data.format=jsonl");
}

TEST_CASE_FIXTURE(Scratch, "keys that hardly any row has make no columns") {
  const std::string lines =
      made_up(R"({"y": 0})", 2'000, 1, [](Random&, std::size_t row) {
        return fmt::format(R"({{"x": {}, "key{}": 1, "y": {}}})", row % 7, row / 2, row % 2);
      }).text();
  const Planned plan = plan_for(lines);
  CHECK(plan.feature_names() == Words{"x"});
  check_mentions(plan.notices, {"1,000 keys", "data.features"});
  CHECK(plan_for(lines, {R"(data.features=["x", "key7"])"}).feature_names() == Words{"x", "key7"});
}

TEST_CASE_FIXTURE(Scratch, "each line on a pipe is answered before the next is written") {
  model_for(clean_table()).save("m");
  const std::string start = R"(coproc vnet $COMMAND --weights m --data - --format jsonl --keep size
pid=$COPROC_PID; exec 3<&${COPROC[0]} 4>&${COPROC[1]}
ask() { printf "$1" >&4; read -rt 30 answer <&3 && echo "$answer"; }
)";
  for (const std::string command : {"predict", "explain"}) {
    for (
        const std::string talk :
        {R"(ask 'size,count,colour\n1,2,red\n'; ask '2,2,"re\nd"\r\n'; printf '3,' >&4; ask '2,red\n'; ask 'x,2,red\n')",
         R"(ask '{"size":1}\n'; ask '{"size":2}\n'; ask '{"size":3}\n'; ask '{\n')"}) {
      // The bad line ends it, though its input is still open.
      const Finished finished =
          shell(fmt::format("COMMAND={}\n{}{}; wait $pid", command, start, talk));
      CHECK(finished.code == 3);
      const Words answers = lines_of(finished.out);
      REQUIRE(answers.size() == 3);
      for (std::size_t i = 0; i < answers.size(); ++i)
        CHECK(nlohmann::json::parse(answers[i])["size"] == std::to_string(i + 1));
    }
  }
}

TEST_CASE_FIXTURE(
    Scratch,
    "each request is answered while the pipe is open, and one without a known key gets an error") {
  model_for(clean_table()).save("named");
  succeed(
      "tail -n +2 data.csv > bare.csv && vnet train --data bare.csv --target 4 --epochs 1 --output "
      "bare");
  for (const auto& [model, request] :
       {std::pair("named", R"({"size": 2})"), {"bare", R"({"1": 2})"}}) {
    const Words answers = lines_of(succeed(fmt::format(R"(
        coproc vnet predict --weights {0} --data - --format jsonl --keep-going
        for line in '[{1}]' '{1}' '{{"inputs": {1}}}' '{{}}'; do
          echo "$line" >&"${{COPROC[1]}}"; read -rt 30 answer <&"${{COPROC[0]}}" || exit 1; echo "$answer"
        done)",
                                                       model, request))
                                       .out);
    REQUIRE(answers.size() == 4);
    check_mentions(answers[0], {"not a JSON object"});
    check_mentions(answers[1], {"prediction"});
    check_mentions(answers[2], {"none of the model's keys"});
    check_mentions(answers[3], {"none of the model's keys"});
  }
}

}  // namespace
}  // namespace vnet::test
