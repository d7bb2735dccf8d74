// Codes and prose that no flag names.

#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

using std::string_literals::operator""s;

double effect_of(std::uint32_t code) {
  return static_cast<double>(derive_seed(code, SeedUse::sample, 0) % 100) / 10;
}

// `shop` and `depot` have effects in no order, `age` and `income` a smooth one, and `spare` none.
MadeUp shops_and_people() {
  return made_up("shop,depot,age,income,spare,y", 3'000, 1, [](Random& random, std::size_t) {
    const std::uint32_t shop = random.below(80);
    const std::uint32_t depot = 1 + random.below(120);
    const std::uint32_t age = 18 + random.below(60);
    const std::uint32_t income = 20'001 + 317 * random.below(100);
    const std::uint32_t spare = random.below(200);
    return fmt::format(
        "{},{},{},{},{},{:.2f}", 100'003 + 37 * shop, depot, age, income, spare,
        effect_of(shop) + effect_of(1'000 + depot) + age / 10.0 + income / 4e3 + random.normal());
  });
}

TEST_CASE_FIXTURE(Scratch, "whole numbers are codes where their order says nothing") {
  const std::string table = shops_and_people().text();
  const Planned plan = plan_for(table);
  for (const Feature& feature : plan.preprocessing.features) {
    CAPTURE(feature.name);
    CHECK((feature.kind == ColumnKind::category) ==
          (feature.name == "shop" || feature.name == "depot"));
  }
  check_mentions(plan.notices, {"\"shop\"", "data.numeric"});
  CHECK(plan.spec.data.columns[1] == std::pair("depot"s, ColumnEntry{ColumnKind::category}));
  CHECK(plan_for(table, {"data.numeric=shop"}).feature("shop").kind == ColumnKind::number);
  CHECK(plan_for(table, {R"(layers=[{"type": "DenseLayer", "n_inputs": 5, "n_neurons": 1}])"})
            .preprocessing.width() == 5);
}

TEST_CASE_FIXTURE(Scratch, "rows that repeat make no codes of a count") {
  MadeUp table = made_up("count,x,y", 150, 1, [](Random& random, std::size_t) {
    const std::uint32_t count = 1 + random.below(300);
    const double x = random.uniform();
    return fmt::format("{},{:.3f},{:.3f}", count, x, random.normal());
  });
  for (std::size_t row = 0; row < 600; ++row) table.rows.push_back(table.rows[row]);
  CHECK(plan_for(table.text()).feature("count").kind == ColumnKind::number);
}

TEST_CASE_FIXTURE(Scratch, "prose is learned from where it tells more than the other columns") {
  const auto table = [](const char* form, bool x_tells) {
    return made_up("note,x,y", 400, 1,
                   [&](Random& random, std::size_t row) {
                     const bool is_good = random.uniform() < 0.5;
                     const double x = random.uniform() + (x_tells && is_good ? 2 : 0);
                     const bool says_good = x_tells ? random.uniform() < 0.5 : is_good;
                     return fmt::format(
                         "{},{:.3f},{}",
                         fmt::format(fmt::runtime(form), row, says_good ? "Lovely" : "Torn"), x,
                         is_good ? "yes" : "no");
                   })
        .text();
  };
  const char* const sentence = "parcel {} came and it was {} on the whole";
  const Planned telling = plan_for(table(sentence, false));
  CHECK(telling.feature("note").kind == ColumnKind::text);
  CHECK(telling.spec.data.columns[0] == std::pair("note"s, ColumnEntry{ColumnKind::text}));
  CHECK_FALSE(plan_for(table(sentence, true)).preprocessing.has_text());
  for (const char* name : {"{} {} Street North Springfield", "Acme {1} Garden Chair Model {0}"})
    CHECK_FALSE(plan_for(table(name, false)).preprocessing.has_text());
}

TEST_CASE_FIXTURE(Scratch, "check lists every column of a wide table") {
  Words names;
  for (int i = 0; i < 40; ++i) names.push_back(fmt::format("c{}", i));
  made_up(join(names, ","), 30, 1, [&](Random& random, std::size_t) {
    Words cells;
    while (cells.size() < names.size()) cells.push_back(fmt::format("{:.2f}", random.normal()));
    return join(cells, ",");
  }).save("data.csv");
  check_mentions(succeed("vnet check --data data.csv --target c0").out, {"  c1 ", "  c39 "});
}

}  // namespace
}  // namespace vnet::test
