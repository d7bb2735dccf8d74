#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "vnet/data/features/time_trend.hpp"
#include "vnet/data/series/calendar.hpp"
#include "vnet/data/table/dates.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr double first_day = 18'628;  // Friday, 2021-01-01

std::string day(std::size_t index) { return date_text(first_day + static_cast<double>(index)); }

nlohmann::json split_of(const MadeUp& table) {
  table.save("data.csv");
  return succeed("vnet init --data data.csv --target y --fast").json()["data"]["split"];
}

nlohmann::json train_fast(const std::string& more = "") {
  return succeed("vnet train --data data.csv --target y --fast --seed 1 --json " + more).json();
}

// Ten shops of different sizes sell 60% more in December.
MadeUp weekly_sales(std::size_t weeks) {
  return made_up("shop,week,y", 10 * weeks, 1, [](Random& random, std::size_t row) {
    const std::string week = day(row / 10 * 7);
    const bool is_season = week.substr(5, 2) == "12" && week.substr(8) <= "28";
    return fmt::format("s{},{},{:.1f}", row % 10, week,
                       100.0 * static_cast<double>(1 + row % 10) * (is_season ? 1.6 : 1) *
                           (1 + 0.03 * random.normal()));
  });
}

MadeUp growth(std::size_t days) {
  return made_up("day,x,y", days, 1, [](Random& random, std::size_t row) {
    const double x = random.uniform();
    return fmt::format("{},{:.3f},{:.2f}", day(row), x,
                       100 + static_cast<double>(row) / 2 + 3 * random.normal());
  });
}

TEST_CASE("the calendar agrees with the standard library's") {
  namespace chrono = std::chrono;
  for (int index = -30'000; index < 60'000; index += 17) {
    const chrono::sys_days date{chrono::days(index)};
    const chrono::year_month_day civil(date);
    const double noon = index + 0.5;
    REQUIRE(level_of(CalendarPart::month, noon) == (static_cast<unsigned>(civil.month()) + 9) % 12);
    REQUIRE(level_of(CalendarPart::day, noon) == static_cast<unsigned>(civil.day()) - 1);
    REQUIRE(level_of(CalendarPart::weekday, noon) == chrono::weekday(date).iso_encoding() - 1);
    REQUIRE(level_of(CalendarPart::hour, index + 5.0 / 24) == 5);
    REQUIRE(level_of(CalendarPart::minute, index + (5 * 60 + 35) / 1'440.0) == 7);
    REQUIRE((level_of(CalendarPart::month_end, noon) == 1) ==
            (civil.day() == (civil.year() / civil.month() / chrono::last).day()));
  }
  for (int number = 2000; number < 2030; ++number) {
    const chrono::sys_days thanksgiving(chrono::year(number) / chrono::November /
                                        chrono::Thursday[4]);
    CHECK(level_of(CalendarPart::week,
                   static_cast<double>(thanksgiving.time_since_epoch().count() + 1)) == 38);
  }
}

TEST_CASE("a time's trend is taken from steady growth, and seldom from a random walk") {
  Random random(1);
  std::size_t believed = 0;
  for (int series = 0; series < 100; ++series) {
    std::vector<double> times, steady, walk;
    for (int time = 0; time < 100 + 20 * series; ++time) {
      times.push_back(time);
      steady.push_back(time + random.normal());
      walk.push_back((walk.empty() ? 0 : walk.back()) + random.normal());
    }
    CHECK(time_trend(times, steady, true) == doctest::Approx(1).epsilon(0.03));
    believed += time_trend(times, walk, true) != 0 ? 1 : 0;
  }
  CHECK(believed < 15);
}

TEST_CASE_FIXTURE(Scratch, "a yearly ramp that ends at its peak is not taken for a new level") {
  namespace chrono = std::chrono;
  std::string csv = "day,y\n";
  for (chrono::sys_days at = chrono::year(2022) / 1 / 1; at < chrono::year(2024) / 1 / 1;
       at += chrono::days(1)) {
    const chrono::year_month_day date(at);
    const auto month = static_cast<unsigned>(date.month());
    csv += fmt::format("{}-{:02}-{:02},{}.5\n", static_cast<int>(date.year()), month,
                       static_cast<unsigned>(date.day()), 10 * month);
  }
  write_file("ramp.csv", csv);
  succeed("vnet train --data ramp.csv --target y --task regression --fast --seed 1 --output m");
  write_file("days.csv", "day\n2023-11-15\n2024-07-15\n");
  const auto rows =
      succeed("vnet predict --weights m --data days.csv --json").json()["predictions"];
  CHECK(rows[0]["prediction"].get<double>() == doctest::Approx(110).epsilon(0.1));
  CHECK(rows[1]["prediction"].get<double>() == doctest::Approx(70).epsilon(0.25));
}

TEST_CASE_FIXTURE(Scratch, "a series is split by time, and a list of customers is not") {
  CHECK(split_of(growth(300))["time"] == "day");
  MadeUp sales = weekly_sales(40);
  std::ranges::sort(sales.rows, {}, [](const std::string& row) { return row.back(); });
  CHECK(split_of(sales)["time"] == "week");

  for (const std::uint64_t seed : {1, 2, 3}) {
    CHECK(split_of(made_up("joined,plan,x,y", 2'000, seed, [seed](Random& random, std::size_t row) {
            const double x = random.normal();
            const std::uint32_t plan = random.below(3);
            return fmt::format("{},p{},{:.3f},{:.3f}", day(row / (10 * seed)), plan, x,
                               x + random.normal());
          })) == "random");
  }
  const auto aging = [](bool is_sorted) {
    return [is_sorted](Random& random, std::size_t row) {
      const std::size_t born = is_sorted ? 3 * row : random.below(3'000);
      return fmt::format("{},{:.2f}", day(born), static_cast<double>(born) + random.normal());
    };
  };
  CHECK(split_of(made_up("birth_date,y", 1'000, 1, aging(true))) == "random");
  CHECK(split_of(made_up("since,y", 1'000, 1, aging(false))) == "random");
}

TEST_CASE_FIXTURE(Scratch, "a time may be a year with its part, a decimal year or Unix seconds") {
  const auto split_with = [](const std::string& header, const auto& time_of) {
    return split_of(made_up(header + ",y", 96, 1, [&](Random& random, std::size_t row) {
      return fmt::format("{},{:.1f}", time_of(row), static_cast<double>(row) + random.normal());
    }))["time"];
  };
  using Pair = nlohmann::json::array_t;
  CHECK(split_with("Year,Month", [](std::size_t row) {
          return fmt::format("{},{}", 2010 + row / 12, 1 + row % 12);
        }) == Pair{"Year", "Month"});
  CHECK(split_with("quarter,year", [](std::size_t row) {
          return fmt::format("Q{},{}", 1 + row % 4, 1990 + row / 4);
        }) == Pair{"year", "quarter"});
  CHECK(split_with("time", [](std::size_t row) {
          return fmt::format("{:.3f}", 1980 + static_cast<double>(row) / 12);
        }) == "time");
  CHECK(split_with("timestamp", [](std::size_t row) { return 1'650'000'000 + 900 * row; }) ==
        "timestamp");
}

TEST_CASE_FIXTURE(Scratch,
                  "four years of months get a backtest, and a gate sees the naive forecast") {
  double level = 50;
  made_up("month,y", 48, 2, [&](Random& random, std::size_t row) {
    level += random.normal();
    return fmt::format("{}-{:02}-01,{:.2f}", 2016 + row / 12, 1 + row % 12, level);
  }).save("data.csv");
  CHECK(train_fast("--set data.split.time=month")["metrics"]["fold_skill"] < 0.5);
  CHECK(shell("vnet train --data data.csv --target y --fast --seed 1 --horizon 3 "
              "--set data.split.time=month --require 'fold_skill>=0.5'")
            .code == 1);
}

TEST_CASE_FIXTURE(Scratch,
                  "a table of four times is not scored by networks that know a later one") {
  made_up("year,x,y", 200, 1, [](Random& random, std::size_t row) {
    return fmt::format("{},{:.2f},{:.1f}", 2019 + row % 4, random.normal(), random.normal());
  }).save("data.csv");
  check_mentions(
      succeed("vnet train --data data.csv --target y --fast --set data.split.time=year").out,
      {"fold: backtests"});
}

TEST_CASE_FIXTURE(Scratch, "backtests show that a random walk cannot be forecast") {
  double level = 0;
  made_up("day,x,y", 900, 1, [&](Random& random, std::size_t row) {
    level += random.normal();
    return fmt::format("{},{:.3f},{:.2f}", row % 100 == 50 ? "" : day(row), random.uniform(),
                       level);
  }).save("data.csv");
  const auto run = train_fast();
  CHECK(run["rows"] == 900);
  CHECK(run["metrics"]["fold_rmse"] > 0.5 * run["naive_series"]["fold_rmse"].get<double>());
  CHECK(run["metrics"]["fold_rmse"] >
        2 * train_fast("--set data.split=random")["metrics"]["part_rmse"].get<double>());
}

TEST_CASE_FIXTURE(Scratch, "a season that was seen twice is forecast, beside the naive forecasts" *
                               doctest::skip(is_sanitized)) {
  weekly_sales(160).save("data.csv");
  write_file(
      "run.json",
      R"({"seed": 1, "data": {"train": "data.csv", "target": "y", "test": {"from": "2023-11-03"}}})");
  const auto run = succeed("vnet train --config run.json --json").json();
  CHECK(run["rows"] == 1'480);
  CHECK(run["metrics"]["test_rmse"] < 60);
  CHECK(run["naive_series"]["test_rmse"] < 40);  // last year's, with the noise of both
  CHECK(run["naive_series"]["test_rmse"] > 22);
  const auto scored = succeed("vnet eval --config run.json --interval 0.9 --json --strict").json();
  CHECK(scored["rows"] == 120);
  CHECK(scored["metrics"]["coverage"] > 0.8);

  for (const auto& [setting, part] : {std::pair("data.test.from=soon", "no time"),
                                      {"data.test.from=2030-01-01", "no rows to hold out"},
                                      {"data.split=random", "split by time"},
                                      {"data.test.images=x", "or only from"}})
    check_fails(2, fmt::format("vnet check --config run.json --set {}", setting), {part});
}

TEST_CASE_FIXTURE(Scratch, "a trend goes on, in every use of the model") {
  growth(900).save("data.csv");
  train_fast();
  write_file("new.csv",
             fmt::format("day,x\n{},0.5\n{},0.5\n2400-01-01,0.5\n", day(900), day(1'264)));
  const auto rows = succeed(
                        "vnet predict --weights model.safetensors --data new.csv --interval 0.9 "
                        "--flag-unusual --json --strict")
                        .json()["predictions"];
  CHECK(std::abs(rows[1]["prediction"].get<double>() - 732) < 20);
  CHECK((rows[1]["lower"] < 732 && rows[1]["upper"] > 732 &&
         rows[1]["unusual"].get<std::string>().empty()));
  const auto width = [&](std::size_t i) {
    return rows[i]["upper"].get<double>() - rows[i]["lower"].get<double>();
  };
  CHECK(width(1) > 1.5 * width(0));
  CHECK(rows[2]["prediction"] < 2'000);
  const auto explained = succeed("vnet explain --weights model.safetensors --data new.csv --json")
                             .json()["explanations"][1];
  CHECK(explained["effect_day"] > 350);

  const auto tuned =
      succeed("vnet tune --data data.csv --target y --fast --trials 2 --json").json();
  CHECK((tuned["metric"] == "val_rmse" && tuned["metrics"].contains("fold_rmse") &&
         !tuned["metrics"].contains("val_rmse")));
}

TEST_CASE_FIXTURE(Scratch,
                  "a straight line goes on beyond its range, and one that has bent does not") {
  made_up("area,bent,y", 900, 1, [](Random& random, std::size_t) {
    const double area = 50 + 100 * random.uniform();
    const double bent = random.uniform();
    return fmt::format("{:.2f},{:.3f},{:.0f}", area, bent,
                       1'000 * area + 50'000 * std::min(bent, 0.7) + 300 * random.normal());
  }).save("data.csv");
  train_fast();
  write_file("new.csv", "area,bent\n340,0.9\n100,3\n151,0.9\n");
  const auto rows = succeed(
                        "vnet predict --weights model.safetensors --data new.csv --interval 0.9 "
                        "--flag-unusual --json")
                        .json()["predictions"];
  CHECK(rows[0]["prediction"].get<double>() == doctest::Approx(375'000).epsilon(0.03));
  CHECK((rows[0]["lower"] < 375'000 && rows[0]["upper"] > 375'000 && rows[0]["unusual"] == "area"));
  CHECK(rows[1]["prediction"].get<double>() == doctest::Approx(135'000).epsilon(0.15));
  CHECK(rows[2]["unusual"].get<std::string>().empty());
  check_fails(
      2,
      R"(vnet check --data data.csv --target y --set 'layers=[{"type":"Linear","out_features":1},"Trend"]')",
      {"Trend", "Embedding"});
}

}  // namespace
}  // namespace vnet::test
