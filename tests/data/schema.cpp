// What each column of a training file is, and who decided it.

#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// Such as "dose: number feature user".
Words schema_of(const Planned& plan) {
  Words lines;
  for (const ColumnSpec& column : plan.schema.columns) {
    CHECK_MESSAGE(!column.reason.empty(), column.name);
    lines.push_back(fmt::format("{}: {} {} {}", column.name, column.kind_name(),
                                role_names(column.role), origin_names(column.origin)));
  }
  return lines;
}

void check_not_planned(const std::string& table, const Words& assignments, const Words& mentions) {
  check_refused(Failure::usage, mentions, [&] { std::ignore = plan_for(table, assignments); });
}

// `dose` is 1 to 300 in no order, as a counter of shuffled rows is, and `echo` copies the target.
std::string doses() {
  return made_up("dose,echo,x,y", 300, 1,
                 [](Random& random, std::size_t row) {
                   const std::size_t dose = 1 + row * 7 % 300;
                   const int y = random.uniform() * 300 < static_cast<double>(dose) ? 1 : 0;
                   return fmt::format("{},{},{:.3f},{}", dose, y, random.normal(), y);
                 })
      .text();
}

TEST_CASE_FIXTURE(Scratch, "every column has a kind, a role, an origin and a reason") {
  const MadeUp table =
      made_up("id,shop,spare,size,years,w,region,y", 60, 1, [](Random& random, std::size_t row) {
        return fmt::format("{},{},?,{:.2f},{:.2f},1,r{},{}", row, random.below(3), random.normal(),
                           1 + random.uniform(), row / 2, random.below(30));
      });
  CHECK(schema_of(plan_for(table.text(), {"data.columns.shop=category", "data.columns.spare=ignore",
                                          "data.weight=w", "data.exposure=years", "loss=Poisson",
                                          "data.split.group=region"})) ==
        Words{"id: number left_out inferred", "shop: category feature user",
              "spare: ignore left_out user", "size: number feature inferred",
              "years: number exposure user", "w: number weight user", "region: category split user",
              "y: number target user"});

  std::string lines;
  for (int i = 0; i < 24; ++i)
    lines += fmt::format(R"({{"size": {}.5, "shop": "{}", "y": {}}})"
                         "\n",
                         i % 7, i % 3, i % 2);
  CHECK(schema_of(plan_for(lines, {"data.format=jsonl"})) == Words{"size: number feature source",
                                                                   "shop: category feature source",
                                                                   "y: number target user"});
}

TEST_CASE_FIXTURE(Scratch, "a column that is named in full stays in, and a pattern keeps none") {
  const std::string table = doses();
  CHECK(plan_for(table).feature_names() == Words{"x"});
  for (const char* naming :
       {"data.numeric=dose", "data.numeric=DOSE", "data.numeric=1", "data.monotone.dose=increasing",
        "data.columns.dose=number", "data.categorical=dose", R"(data.features=["dose", "x"])"}) {
    CAPTURE(naming);
    CHECK(plan_for(table, {naming}).feature_names() == Words{"dose", "x"});
  }
  for (const char* pattern : {"data.numeric=do*", "data.features=*", "data.categorical=do*",
                              R"(data.columns={"*": "number"})", R"(data.monotone={"d*": 1})"}) {
    CAPTURE(pattern);
    CHECK(plan_for(table, {pattern}).feature_names() == Words{"x"});
  }
}

TEST_CASE_FIXTURE(Scratch, "only data.features keeps a copy of the target") {
  const std::string table = doses();
  for (const char* naming :
       {"data.numeric=echo", "data.categorical=echo", "data.columns.echo=number"}) {
    CAPTURE(naming);
    const Planned plan = plan_for(table, {naming});
    CHECK(plan.feature_names() == Words{"x"});
    check_mentions(plan.notices, {"a copy of the target; data.features brings"});
  }
  CHECK(plan_for(table, {R"(data.features=["echo", "x"])"}).feature_names() == Words{"echo", "x"});
}

TEST_CASE_FIXTURE(Scratch, "a named column is no leak to a model that is trained further") {
  write_file("parent", model_bytes_for(doses(), {"data.numeric=dose"}));
  check_not_planned(doses(), {"init_from=parent"}, {"\"dose\" is a counter", "data.columns"});
  const Planned plan = plan_for(doses(), {"init_from=parent", "data.columns.dose=number"});
  CHECK(schema_of(plan) == Words{"dose: number feature user", "echo: ignore left_out user",
                                 "x: number feature user", "y: number target user"});
  for (const char* change :
       {"data.columns.x=category", "data.columns.x=ignore", "data.columns.x.decimal=,"})
    check_not_planned(doses(), {"init_from=parent", change}, {"data.columns cannot change"});
}

TEST_CASE_FIXTURE(Scratch, "a named id stays in, and its rows are still held out together") {
  const MadeUp table = made_up("patient_id,x,y", 300, 1, [](Random& random, std::size_t row) {
    return fmt::format("{},{:.3f},{}", 7 * (row / 5), random.normal(), Random(row / 5).below(2));
  });
  const Planned found = plan_for(table.text(), {"data.test=0.2"});
  CHECK(schema_of(found).front() == "patient_id: category split inferred");
  CHECK(found.feature_names() == Words{"x"});
  CHECK(model_bytes_for(table.text(), {"data.test=0.2"}) ==
        model_bytes_for(table.text(), {"data.test=0.2", "data.split.group=patient_id"}));
  const Planned named = plan_for(table.text(), {"data.categorical=patient_id"});
  CHECK(named.feature_names() == Words{"patient_id", "x"});
  CHECK(named.spec.data.split.by == SplitSpec::By::group);
}

TEST_CASE_FIXTURE(Scratch, "keys that disagree are refused, and a full name outranks a pattern") {
  const std::string table = clean_table();
  for (const auto& [first, second] : std::vector<std::pair<std::string, std::string>>{
           {"data.categorical=count", "data.numeric=count"},
           {"data.categorical=cou*", "data.numeric=*nt"},
           {"data.columns.count=number", "data.text=count"},
           {"data.columns.count=number", "data.ignore=count"},
           {"data.columns.count=ignore", "data.monotone.count=1"},
           {"data.features=count", "data.ignore=count"},
           {"data.features=size", "data.numeric=count"},
           {"data.weight=count", "data.categorical=count"},
           {"data.columns.count=number", "data.date_format.count=%d"},
           {"data.columns.count.decimal=,", "data.decimal=."},
           {"data.columns.count.missing=0", "data.missing.count=1"}}) {
    CAPTURE(first);
    const auto key_of = [](const std::string& text) {
      return text.substr(0, text.find_first_of(".=", 5));
    };
    check_not_planned(table, {first, second},
                      {key_of(first), key_of(second), "disagree", "\"count\""});
  }
  check_not_planned(table, {"data.text=y"}, {"data.target and data.text disagree"});
  check_not_planned(table, {R"(data.columns.count={"kind": "date", "decimal": ","})"},
                    {"data.columns.count.decimal is only for a number"});
  check_not_planned(table, {"data.columns.count=matrix"}, {"data.columns.count cannot be"});
  check_not_planned(table, {"data.columns.cuont=number"}, {"data.columns", "did you mean"});

  CHECK(schema_of(plan_for(table, {"data.categorical=co*", "data.numeric=count"}))[1] ==
        "count: number feature user");
  CHECK(plan_for(table, {"data.ignore=co*", "data.numeric=count"}).feature_names() ==
        Words{"size", "count"});
  CHECK(plan_for(table, {R"(data.columns={"*": "ignore", "co*": "category"})"}).feature_names() ==
        Words{"count", "colour"});
}

TEST_CASE_FIXTURE(Scratch, "data.columns says how a column is written") {
  const auto lowest = [](const Words& cells, const std::string& entry) {
    return plan_for(table_with(cells), {"data.columns.x=" + entry}).feature("x").lowest;
  };
  CHECK(lowest({"1,250", "2,500", "3,125"}, R"({"decimal": ","})") == 1.25);
  CHECK(lowest({"1,250", "2,500", "3,125"}, R"({"decimal": "."})") == 1250);
  CHECK(lowest({"4.600", "991", "870"}, R"({"decimal": "."})") == 4.6);
  CHECK(lowest({"4.600", "991", "870"}, R"({"decimal": ","})") == 870);
  const Words days{"02/01/1970", "03/01/1970", "04/01/1970"};
  CHECK(lowest(days, R"({"date_order": "dmy"})") == 1);
  CHECK(lowest(days, R"({"kind": "date", "date_order": "mdy"})") == 31);
  CHECK(lowest({"1970x03", "1970x04", "1970x05"}, R"({"date_format": "%Yx%d"})") == 2);
  CHECK(lowest({"19700105", "19700106", "19700105"}, "date") == 4);
  CHECK(lowest({"-1", "5", "7"}, R"({"missing": -1})") == 5);

  // The model keeps its markers, wherever they were stated.
  const Model model = model_for(table_with({"-1", "5", "7"}), {"data.columns.x.missing=-1"});
  CHECK(predict_for(model, "x;z\n-1;1\n").text == predict_for(model, "x;z\n;1\n").text);
}

TEST_CASE_FIXTURE(Scratch, "the config that init prints infers nothing, and gives the same model") {
  made_up("id;zip;day;born;price;note;name;echo;y", 240, 1, [](Random& random, std::size_t row) {
    const bool is_good = random.uniform() < 0.5;
    return fmt::format(
        "{};{};{}/3/2024;199001{};{},{};parcel {} came and it was {} on the whole;P{}x;{};{}", row,
        10'001 + 13 * random.below(30), 1 + random.below(28), 10 + random.below(18),
        random.below(90), random.below(10), row, is_good ? "lovely" : "torn", row, is_good ? 1 : 0,
        is_good ? "yes" : "no");
  }).save("data.csv");
  const std::string flags =
      " --data data.csv --target y --fast --seed 1 --epochs 2 --set data.test=0.2 "
      "--set data.numeric=echo --set data.marks=false";
  succeed("vnet train --output first" + flags + " && vnet init --output c.json" + flags);
  CHECK(nlohmann::json::parse(contents("c.json"))["data"]["columns"] == nlohmann::json::parse(R"({
    "id": "ignore", "zip": "category", "day": {"kind": "date", "date_order": "dmy"}, "born": "date",
    "price": {"kind": "number", "decimal": ","}, "note": "ignore", "name": "ignore",
    "echo": "number", "y": "category"})"));
  succeed("vnet train --config c.json --output second");
  CHECK((contents("first") == contents("second")));
  Notes notes;
  const Prepared again = prepare(Config::load("c.json"), {}, notes);
  REQUIRE(again.schema.columns.size() == 9);
  for (const ColumnSpec& column : again.schema.columns)
    CHECK_MESSAGE((column.origin == Origin::user) == (column.name != "echo"), column.name);
}

TEST_CASE_FIXTURE(Scratch, "the config of a wide table lists only what the rules decided") {
  Words names{"id", "y"};
  while (names.size() < 1'100) names.push_back(fmt::format("c{}", names.size()));
  const MadeUp table = made_up(join(names, ","), 12, 1, [&](Random& random, std::size_t row) {
    Words cells{std::to_string(row)};
    while (cells.size() < names.size()) cells.push_back(fmt::format("{:.2f}", random.normal()));
    return join(cells, ",");
  });
  CHECK(plan_for(table.text(), {"recipe=1"}).spec.data.columns ==
        ByColumn<ColumnEntry>{{"id", {.is_ignored = true}}});
}

// The targets of the test rows are noise, or else follow `depot`, `note` or `entry`.
TEST_CASE_FIXTURE(Scratch, "the targets of test rows change no decision") {
  constexpr std::size_t rows = 1'500;
  const auto table = [](const RowList& telling, const std::string& column) {
    return made_up("day,depot,note,entry,y", rows, 1,
                   [&](Random& random, std::size_t row) {
                     const std::uint32_t depot = 1 + random.below(40);
                     const bool is_good = random.uniform() < 0.5;
                     const std::size_t entry = row * 7 % rows;
                     const double noise = random.normal();
                     const std::map<std::string, double> told{
                         {"depot", 3 * Random(depot).normal()},
                         {"note", is_good ? 3 : -3},
                         {"entry", static_cast<double>(entry) / 200}};
                     const bool tells = std::ranges::binary_search(telling, row);
                     return fmt::format(
                         "{}.5,{},parcel {} came and it was {} on the whole,{},{:.3f}", row, depot,
                         row, is_good ? "lovely" : "torn", entry, tells ? told.at(column) : noise);
                   })
        .text();
  };
  for (const char* split : {"data.split=random", "data.split.time=day", "data.split.id=day"}) {
    const Words settings{split, "data.test=0.6", "recipe=1"};
    const Planned plain = plan_for(table({}, ""), settings);
    const RowList held_out = plain.rows.test->sample().rows;
    REQUIRE(held_out.size() == 900);
    for (const std::string column : {"depot", "note", "entry"}) {
      CAPTURE(split);
      CAPTURE(column);
      CHECK(schema_of(plan_for(table(held_out, column), settings)) == schema_of(plain));
      // The same rows do change it when they are trained on.
      CHECK(schema_of(plan_for(table(held_out, column), {split, "recipe=1"})) != schema_of(plain));
    }
  }
}

TEST_CASE_FIXTURE(Scratch, "a copy of the target is known by the training rows alone") {
  const MadeUp table = made_up("day,echo,x,y", 100, 1, [](Random& random, std::size_t row) {
    const double y = random.normal();
    return fmt::format("{}.5,{:.3f},{:.3f},{:.3f}", row, y, random.normal(), row < 80 ? y : -y);
  });
  CHECK(plan_for(table.text(), {"data.split.time=day", "data.test=0.2"}).feature_names() ==
        Words{"day", "x"});
  CHECK(plan_for(table.text(), {"data.split.time=day"}).feature_names() ==
        Words{"day", "echo", "x"});
}

TEST_CASE_FIXTURE(Scratch, "codes that the training rows show are found under a random split") {
  const MadeUp table = made_up("depot,x,y", 1'000, 1, [](Random& random, std::size_t) {
    const std::uint32_t depot = 1 + random.below(60);
    return fmt::format("{},{:.3f},{:.3f}", depot, random.normal(),
                       3 * Random(depot).normal() + random.normal());
  });
  CHECK(model_bytes_for(table.text(), {"data.test=0.3"}) ==
        model_bytes_for(table.text(), {"data.test=0.3", "data.categorical=depot"}));
}

}  // namespace
}  // namespace vnet::test
