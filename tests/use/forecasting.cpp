#include <fmt/format.h>

#include "vnet/data/table/dates.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

using nlohmann::json;

constexpr double first_day = 19'359;  // Monday, 2023-01-02
constexpr std::size_t shops = 3;

std::string day(std::size_t index) { return date_text(first_day + static_cast<double>(index)); }

// One shop grows, one is small and level, and one shrinks. All sell a half more on Saturdays.
double usual_sales(std::size_t shop, std::size_t index) {
  const auto days = static_cast<double>(index);
  return std::array{1'000 + 4 * days, 20.0, 900 - days}.at(shop) * (index % 7 == 5 ? 1.5 : 1);
}

MadeUp sales(std::size_t first, std::size_t days, double factor = 1) {
  return made_up("shop,day,y", shops * days, first, [=](Random& random, std::size_t row) {
    const std::size_t index = first + row / shops;
    return fmt::format("s{},{},{:.2f}", row % shops, day(index),
                       factor * usual_sales(row % shops, index) * (1 + 0.02 * random.normal()));
  });
}

json train_on(const MadeUp& table, const std::string& more = "") {
  table.save("data.csv");
  return succeed("vnet train --data data.csv --target y --fast --seed 1 --json " + more).json();
}

json rows_of(const std::string& command) {
  return succeed(fmt::format("vnet {} --weights model.safetensors --json", command))
      .json()["predictions"];
}

auto near(double value, double share) { return doctest::Approx(value).epsilon(share).scale(0); }

TEST_CASE_FIXTURE(Scratch, "each series is forecast along its own course, as predict would") {
  train_on(sales(0, 210));
  const json rows = rows_of("forecast --horizon 14 --interval 0.9 --report page.html");
  REQUIRE(rows.size() == shops * 14);
  std::string asked = "day,shop\n";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CHECK((rows[i]["shop"] == fmt::format("s{}", i / 14) && rows[i]["day"] == day(210 + i % 14)));
    CHECK(rows[i]["prediction"].get<double>() == near(usual_sales(i / 14, 210 + i % 14), 0.06));
    asked += fmt::format("{},s{}\n", day(210 + i % 14), i / 14);
  }
  write_file("asked.csv", asked);
  const json predicted = rows_of("predict --data asked.csv --interval 0.9");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const char* const key : {"prediction", "lower", "upper"})
      CHECK(rows[i][key] == predicted[i][key]);
  }
  const auto width = [&](std::size_t i) {
    return rows[i]["upper"].get<double>() - rows[i]["lower"].get<double>();
  };
  CHECK(width(7) >= width(0));
  CHECK(width(0) > 10 * width(14));
  CHECK(contents("page.html").find("All series together") != std::string::npos);

  write_file("odd.csv",
             fmt::format("shop,day\nnew,{}\ns0,{}\ns1,{}\n", day(211), day(100), day(5'000)));
  const json odd = rows_of("predict --data odd.csv");
  CHECK((odd[0]["prediction"] > 20 && odd[0]["prediction"] < 2'000));
  CHECK(odd[1]["prediction"].get<double>() == near(usual_sales(0, 100), 0.1));
  CHECK((odd[2]["prediction"] > 5 && odd[2]["prediction"] < 60));
}

TEST_CASE_FIXTURE(Scratch, "newer rows move the forecast, as history or through init_from") {
  MadeUp all = sales(0, 210);
  train_on(all);
  const std::string stored = contents("model.safetensors");
  const MadeUp newer = sales(210, 56, 2);
  newer.save("newer.csv");
  std::ranges::copy(newer.rows, std::back_inserter(all.rows));
  all.save("all.csv");
  const json rows = rows_of("forecast --history newer.csv");
  CHECK(rows[0]["day"] == day(266));
  CHECK(rows[0]["prediction"].get<double>() == near(2 * usual_sales(0, 266), 0.15));
  CHECK(rows == rows_of("forecast --history all.csv"));
  CHECK(stored == contents("model.safetensors"));

  sales(266, 7, 2).save("next.csv");
  const auto error = [](const std::string& flags) {
    return succeed("vnet eval --data next.csv --json " + flags)
        .json()["metrics"]["mae"]
        .get<double>();
  };
  const double stale = error("--weights model.safetensors");
  CHECK(error("--weights model.safetensors --history newer.csv") < stale / 3);
  succeed("vnet train --data all.csv --seed 1 --set init_from=model.safetensors --output next.st");
  CHECK(error("--weights next.st") < stale / 3);
  check_fails(2, "vnet eval --weights model.safetensors --data newer.csv --history all.csv",
              {"history"});
}

TEST_CASE_FIXTURE(Scratch,
                  "a forecast asks for the columns that vary, and keeps the constant ones") {
  train_on(made_up("shop,floor,day,offer,y", 2 * 150, 1, [](Random& random, std::size_t row) {
    const std::uint32_t offer = random.below(2);
    return fmt::format("s{},{},{},{},{:.1f}", row % 2, 80.5 + 40 * static_cast<double>(row % 2),
                       day(row / 2), offer, 100 + 50.0 * offer + random.normal());
  }));
  check_fails(2, "vnet forecast --weights model.safetensors", {"offer", "--data"});
  write_file("plan.csv", fmt::format("day,offer\n{},0\n{},1\n", day(150), day(151)));
  const json rows = rows_of("forecast --data plan.csv");
  REQUIRE(rows.size() == 4);
  CHECK(rows[2]["prediction"].get<double>() == near(100, 0.1));
  CHECK(rows[3]["prediction"].get<double>() == near(150, 0.1));
  check_fails(3, "vnet forecast --weights model.safetensors --data plan.csv --horizon 3",
              {day(152)});
}

TEST_CASE_FIXTURE(Scratch, "the steps to come skip closed days, and keep to the ends of months") {
  train_on(made_up("day,y", 100, 1, [](Random& random, std::size_t row) {
    return fmt::format("{},{:.1f}", day(row / 5 * 7 + row % 5),
                       static_cast<double>(row) + random.normal());
  }));
  CHECK(rows_of("forecast --horizon 6")[5]["day"] == day(147));
  train_on(made_up("day,y", 48, 1, [](Random& random, std::size_t row) {
    const std::chrono::sys_days last((std::chrono::year(2020) / 1 + std::chrono::months(row)) /
                                     std::chrono::last);
    return fmt::format("{},{:.1f}", date_text(static_cast<double>(last.time_since_epoch().count())),
                       static_cast<double>(row) + random.normal());
  }));
  const json months = rows_of("forecast");
  CHECK((months.size() == 12 && months[1]["day"] == "2024-02-29" &&
         months[2]["day"] == "2024-03-31"));
}

TEST_CASE_FIXTURE(Scratch, "a model keeps no past of a person, or of a key with few rows") {
  MadeUp table = sales(0, 100);
  for (std::size_t index = 95; index < 100; ++index)
    table.rows.push_back(fmt::format("s9,{},{}", day(index), 9'000 + index));
  train_on(table);
  for (const json& row : rows_of("forecast --horizon 1")) CHECK(row["prediction"] < 5'000);

  table = sales(0, 100);
  table.header = "patient,day,y";
  CHECK(train_on(table, "--horizon 7")["notices"].dump().find("names persons") !=
        std::string::npos);
  CHECK(contents("model.safetensors").find(R"(\"series\":[[]])") != std::string::npos);
}

TEST_CASE_FIXTURE(Scratch,
                  "many measurements make a model of columns, unless a horizon is stated") {
  made_up("day,a,b,c,d,y", 200, 1, [](Random& random, std::size_t row) {
    const std::array x{random.normal(), random.normal(), random.normal(), random.normal()};
    return fmt::format("{},{:.3f},{:.3f}", day(row), fmt::join(x, ","), x[0] + x[1]);
  }).save("data.csv");
  const auto horizon = [](const std::string& flags) {
    return succeed("vnet init --data data.csv --target y --fast " + flags)
        .json()["data"]["horizon"];
  };
  CHECK(horizon("") == 0);
  CHECK(horizon("--ignore d") == 28);
  CHECK(horizon("--horizon 7") == 7);
}

TEST_CASE_FIXTURE(Scratch, "a model without a past is told how to get one") {
  train_on(sales(0, 100), "--horizon 0");
  check_fails(2, "vnet forecast --weights model.safetensors", {"train it again", "--horizon"});
  check_fails(2, "vnet train --data data.csv --target y --horizon 7 --set data.split=random",
              {"data.horizon", "data.split.time"});
}

}  // namespace
}  // namespace vnet::test
