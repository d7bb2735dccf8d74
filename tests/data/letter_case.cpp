#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// Each word comes in turn, beside a number that lies about its own level.
std::string words_and_levels(const char* header, const Words& words,
                             const std::vector<double>& levels, std::size_t rows = 600) {
  return made_up(header, rows, 1,
                 [&](Random& random, std::size_t row) {
                   return fmt::format("{},{:.3f},{:.3f}", words[row % words.size()],
                                      levels[row % words.size()] + random.normal(),
                                      random.normal());
                 })
      .text();
}

Words classes_for(const Words& words, const std::vector<double>& levels, const Words& sets = {}) {
  return plan_for(words_and_levels("y,a,b", words, levels), sets).preprocessing.targets.classes;
}

Words categories_for(const Words& words, const std::vector<double>& levels,
                     const Words& sets = {}) {
  return plan_for(words_and_levels("x,y,b", words, levels), sets).feature("x").categories;
}

TEST_CASE_FIXTURE(Scratch, "labels in other letter cases are merged only if their rows are alike") {
  CHECK(classes_for({"AA", "Aa", "aa"}, {0, 2, 4}) == Words{"AA", "Aa", "aa"});
  CHECK(classes_for({"Polish", "polish", "wax"}, {0, 2, 4}).size() == 3);
  CHECK(classes_for({"Polish", "polish", "wax"}, {0, 0, 4}).size() == 2);
  CHECK(classes_for({"AA", "Aa", "none", "None"}, {0, 2, 4, 4}).size() == 3);
  // A capital within a word counts once another pair has shown that case matters.
  CHECK(classes_for({"bId", "bid", "bAd", "bad"}, {0, 2, 4, 4}).size() == 4);
  CHECK(classes_for({"bId", "bid", "bAd", "bad"}, {0, 0, 4, 4}).size() == 2);
}

TEST_CASE_FIXTURE(Scratch, "two sources' styles are merged, although the sources' rows differ") {
  CHECK(classes_for({"Yes", "No", "yes", "no"}, {0, 2, 5, 7}).size() == 2);
  CHECK(categories_for({"North", "South", "NORTH", "SOUTH"}, {0, 2, 5, 7}).size() == 2);
}

TEST_CASE_FIXTURE(Scratch, "a feature's spellings are judged by the target, and a config wins") {
  const Words genes{"TT", "Tt", "tt"};
  CHECK(categories_for(genes, {0, 1, 2}) == genes);
  CHECK(categories_for(genes, {0, 0, 0}).size() == 1);
  CHECK(categories_for(genes, {0, 0, 0}, {"data.columns.x.case_sensitive=true"}) == genes);
  CHECK(categories_for(genes, {0, 1, 2}, {"data.columns.x.case_sensitive=false"}).size() == 1);
  CHECK(classes_for({"AA", "Aa", "b"}, {0, 2, 4}, {"data.columns.y.case_sensitive=false"}).size() ==
        2);
  check_mentions(plan_for(words_and_levels("x,y,b", genes, {0, 1, 2})).notices,
                 {"\"TT\"", "separate values", "case_sensitive"});
}

TEST_CASE_FIXTURE(Scratch, "a saved model keeps those spellings apart in every command") {
  write_file("t.csv", words_and_levels("x,y,b", {"TT", "Tt", "tt", "wild"}, {0, 10, 20, 30}));
  succeed("vnet train --data t.csv --target y --fast --seed 1 --output m");
  write_file("new.csv", "x,b\nTT,0\nTt,0\ntt,0\nWILD,0\n");
  const Array predicted = Model::load("m").predict_file("new.csv");
  for (std::size_t row = 0; row < 4; ++row)
    CHECK(std::abs(predicted(row, 0) - 10.0 * static_cast<double>(row)) < 1.5);
  write_file("new.csv", "x,b\ntT,0\n");
  check_mentions(succeed("vnet predict --weights m --data new.csv").err, {"never seen", "tT"});
  check_mentions(succeed("vnet eval --weights m --data t.csv --by x").out, {"TT", "Tt", "tt"});
  write_file("new.csv", words_and_levels("x,y,b", {"TT", "TT", "TT", "wild"}, {0, 0, 0, 30}));
  succeed("vnet drift --weights m --data t.csv --require 'psi<0.1'");
  succeed("vnet drift --weights m --data new.csv --require 'psi>1'");

  succeed("vnet train --data t.csv --target x --fast --seed 1 --output m");
  succeed("vnet eval --weights m --data t.csv --require 'accuracy>0.99'");
}

}  // namespace
}  // namespace vnet::test
