// Every setting that a hint or a note proposes is typed in, and must mend what it was proposed for.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <regex>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

Words proposed_flags(const std::string& text) {
  static const std::regex flag(R"(--set ('[^']*'|[\w.]+=[^ ;\n]+))");
  Words flags;
  for (std::sregex_iterator match(text.begin(), text.end(), flag); match != std::sregex_iterator();
       ++match)
    flags.push_back(match->str());
  return flags;
}

std::string table_of(const std::string& header,
                     const std::function<std::string(std::size_t)>& row) {
  return made_up(header, 40, 1,
                 [&](Random&, std::size_t i) {
                   return row(i * 7 % 40) + (i / 2 % 2 == 0 ? "no" : "yes");
                 })
      .text();
}

TEST_CASE_FIXTURE(Scratch, "a proposed setting works as it is typed") {
  const std::string plain =
      table_of("a,b,y", [](std::size_t i) { return fmt::format("{}.5,{},", i, i * i); });
  const std::vector<std::pair<std::string, std::string>> cases{
      {table_of("a,it's,y",
                [](std::size_t i) {
                  return fmt::format("{},{},",
                                     i == 3   ? "1O.5"
                                     : i == 4 ? "NA"
                                              : fmt::format("{}.5", i),
                                     i == 9 ? "8l" : std::to_string(i * i));
                }),
       ""},
      {replaced(plain, "a,b,y\n", "a,b,y\nResponse,0..1600,no\n"), ""},
      {plain + "Sum of all,3,no\n", ""},
      {replaced(table_of("a,y,note", [](std::size_t i) { return fmt::format("{}.5,", i); }),
                "\n0.5,no\n", "\n0.5,no,first\n"),
       ""},
      {table_of(
           "a\tsize\ty",
           [](std::size_t i) { return fmt::format("{}.5\t{}\t", i, i == 5 ? "\"5 disk" : "big"); }),
       ""},
      {table_of("a;y", [](std::size_t i) { return fmt::format("{},234;", i / 2 + 1); }), ""},
      {table_of("a;y",
                [](std::size_t i) {
                  return fmt::format("{}{};", i / 4 + 100, i % 2 == 0 ? ".250" : "");
                }),
       ""},
      {table_of(
           "day,y",
           [](std::size_t i) { return fmt::format("{:02}.{:02}.2021,", i % 12 + 1, i % 5 + 1); }),
       ""},
      {made_up("a,y", 200, 1,
               [](Random& random, std::size_t row) {
                 return fmt::format("{}.5,{:.5f}", row % 17, std::exp(2 * random.normal()));
               })
           .text(),
       ""},
      {table_of("a,y", [](std::size_t i) { return fmt::format("{}.5,{}", i, i % 5); }),
       R"(--set loss=MSE --set 'layers=[{"type": "Linear", "out_features": 10}, "Softmax"]')"},
  };
  for (const auto& [table, flags] : cases) {
    write_file("t.csv", table);
    const std::string check = "vnet check --data t.csv --target y " + flags + ' ';
    const std::string complaint = shell(check).err;
    CAPTURE(complaint);
    const Words proposed = proposed_flags(complaint);
    CHECK_FALSE(proposed.empty());
    for (const std::string& flag : proposed)
      CHECK(proposed_flags(succeed(check + "--strict " + flag).err) == Words{});
  }
}

TEST_CASE_FIXTURE(Scratch, "the date format that a note names keeps the column a date") {
  for (const char* form : {"{0:02}.{1:02}.2021", "{1}/{0}/21", "{0}-{1}-2021 10:30"}) {
    const std::string table = table_of("day,y", [&](std::size_t i) {
      return fmt::format(fmt::runtime(form), i % 28 + 1, i % 12 + 1) + ',';
    });
    const Planned guessed = plan_for(table);
    std::smatch format;
    REQUIRE(std::regex_search(guessed.notices, format, std::regex("read as ([^;]*);")));
    CHECK(plan_for(table, {"data.date_format=" + format.str(1)}).feature("day").highest ==
          guessed.feature("day").highest);
  }
}

TEST_CASE_FIXTURE(Scratch, "a key or a word in the wrong place is pointed to the right one") {
  check_fails(2, "vnet check --set epochs=3", {"train.epochs"});
  check_fails(2, "vnet check --set learning_rate=3", {"optimizer.learning_rate"});
  check_fails(2, "vnet train mlp.json", {"--config mlp.json"});
  write_file("t.csv", clean_table());
  check_mentions(succeed("vnet check --data none.csv --data t.csv --target y").err,
                 {"only the last counts", "pattern"});
  check_mentions(succeed("cd $SOURCE/data; vnet check --data digits-images-idx3-ubyte.gz --labels "
                         "digits-labels-idx1-ubyte.gz")
                     .err,
                 {"--set data.scale=16"});
  CHECK(quote_both(std::string(200, 'x') + "a", std::string(200, 'x') + "b").ends_with("xb\""));
}

}  // namespace

}  // namespace vnet::test
