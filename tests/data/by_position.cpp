#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// Each of 90 pictures has three pixels, and its class is the one that is bright.
struct Pictures : Scratch {
  Pictures() {
    std::string pixels;
    std::string labels;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < 3; ++i) pixels += static_cast<char>(pixel(row, i));
      labels += static_cast<char>(row % 3);
    }
    write_file("images", idx_bytes(0x08, {rows, 3}, pixels));
    write_file("labels", idx_bytes(0x08, {rows}, labels));
    save("headerless.csv", "", "{1},{0}");
  }

  static std::size_t pixel(std::size_t row, std::size_t i) {
    return (i == row % 3 ? 200 : 10) + row * (i + 1) % 41;
  }

  // In the layout, {0} is the label, {1} the pixels and {2} the number of the row.
  static void save(const char* file, const std::string& header, const char* layout) {
    std::string text = header.empty() ? "" : header + '\n';
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string pixels =
          fmt::format("{},{},{}", pixel(row, 0), pixel(row, 1), pixel(row, 2));
      text += fmt::format(fmt::runtime(layout), row % 3, pixels, row) + '\n';
    }
    write_file(file, text);
  }

  static std::string predicted(const std::string& file) {
    return succeed("vnet predict --weights m --probabilities --data " + file).out;
  }

  static constexpr std::uint32_t rows = 90;
  const std::string train = "vnet train --seed 1 --fast --output m --data ";
};

TEST_CASE_FIXTURE(Pictures, "a header tells a model of images which column is no pixel") {
  succeed(train + "images --labels labels");
  const std::string expected = predicted("images");
  for (const auto& [header, layout] : {std::pair("label,p1,p2,p3", "{0},{1}"),
                                       {"digit,1x1,1x2,1x3", "{0},{1}"},
                                       {"red,green,blue,Label", "{1},{0}"}}) {
    CAPTURE(header);
    save("t.csv", header, layout);
    CHECK(predicted("t.csv") == expected);
    succeed("vnet eval --weights m --data t.csv --require 'accuracy>0.99'");
  }
  save("t.csv", "id,p1,p2,p3", "{2},{1}");
  CHECK(predicted("t.csv") == expected);
  check_fails(3, "vnet eval --weights m --data t.csv", {"no target"});

  save("t.csv", "a,b,c,d", "{0},{1}");
  for (const std::string file : {"t.csv", "headerless.csv"})
    check_fails(3, "vnet predict --weights m --data " + file, {"4 columns", "\"label\""});
}

TEST_CASE_FIXTURE(Pictures, "a table without a header keeps its order, unless a header doubts it") {
  succeed(train + "headerless.csv --target -1 --task classification");
  const std::string expected = predicted("headerless.csv");
  for (const auto& [header, layout] : {std::pair("a,b,c,d", "{1},{0}"),
                                       {"x1,x2,x3,kind", "{1},{0}"},
                                       {"target,x1,x2,x3", "{0},{1}"},
                                       {",x1,x2,x3", "{2},{1}"}}) {
    CAPTURE(header);
    save("t.csv", header, layout);
    CHECK(predicted("t.csv") == expected);
  }
  save("t.csv", "age,x1,x2,x3", "{0},{1}");
  check_fails(3, "vnet predict --weights m --data t.csv", {"\"age\"", "remove the header"});
}

}  // namespace
}  // namespace vnet::test
