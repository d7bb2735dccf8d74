#include <fmt/format.h>

#include <tuple>

#include "fuzz/readers.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

using namespace std::string_literals;

const Words& as_idx() {
  static const Words assignments{"data.target=null",
                                 R"(data.train={"images": "data.csv", "labels": "labels"})"};
  return assignments;
}

Planned plan_idx(const std::string& images,
                 const std::string& labels = idx_bytes(0x08, {2}, "\1\2"),
                 const std::string& more = "seed=1") {
  write_file("labels", labels);
  Words assignments = as_idx();
  assignments.push_back(more);
  return plan_for(images, assignments);
}

TEST_CASE_FIXTURE(Scratch, "IDX is read in every element type, gzipped or not") {
  const std::vector<std::pair<char, std::string>> minus_two_and_three{
      {0x09, "\xfe\x03"},
      {0x0b, "\xff\xfe\0\x03"s},
      {0x0c, "\xff\xff\xff\xfe\0\0\0\x03"s},
      {0x0d, "\xc0\0\0\0\x40\x40\0\0"s},
      {0x0e, "\xc0\0\0\0\0\0\0\0\x40\x08\0\0\0\0\0\0"s}};
  for (const auto& [type, elements] : minus_two_and_three) {
    const std::string images = idx_bytes(type, {2, 1, 1}, elements);
    for (const std::string& file : {images, gzipped(images)}) {
      CHECK(plan_idx(file, idx_bytes(0x08, {2}, "\1\2"), "data.scale=none").input(0) ==
            std::vector<float>{-2, 3});
    }
  }
  const Planned bytes = plan_idx(idx_bytes(0x08, {2, 2}, "\0\xff\1\2"s));
  CHECK(*bytes.rows.train->sample().data->pixels == Pixels{{0, 255}, {1, 2}});
  CHECK(bytes.rows.train->sample().data->inputs.size() == 0);
  CHECK(bytes.rows.train->sample().data->divisor == 255);
  CHECK(bytes.preprocessing.targets.classes == Words{"1", "2"});
}

TEST_CASE_FIXTURE(Scratch, "of several integer labels the first is the class") {
  const Planned plan = plan_idx(idx_bytes(0x08, {2, 1}, "ab"),
                                idx_bytes(0x0c, {2, 2}, "\0\0\0\7\0\0\0\1\0\0\0\3\0\0\0\2"s));
  CHECK(plan.preprocessing.targets.classes == Words{"3", "7"});
  check_mentions(plan.notices, {"the first is taken"});
}

TEST_CASE_FIXTURE(Scratch,
                  "labels from 1 to 26 are classes, though so many in a CSV file are a quantity") {
  std::string letters;
  for (char label = 1; label <= 26; ++label) letters += label;
  CHECK(plan_idx(idx_bytes(0x08, {26, 1}, letters), idx_bytes(0x08, {26}, letters))
            .preprocessing.targets.classes.size() == 26);
}

TEST_CASE_FIXTURE(Scratch, "pixels train to the same weights from IDX and from CSV") {
  constexpr std::uint32_t rows = 40;
  constexpr std::uint32_t width = 37;
  std::string pixels;
  std::string labels;
  std::string text;
  for (std::uint32_t i = 0; i < rows * width; ++i) {
    pixels += static_cast<char>(i * 131 % 256);
    text += fmt::format("{},", i * 131 % 256);
    if (i % width != width - 1) continue;
    labels += static_cast<char>(i % 3);
    text += fmt::format("{}\n", i % 3);
  }
  write_file("labels", idx_bytes(0x08, {rows}, labels));
  const std::string images = idx_bytes(0x08, {rows, width}, pixels);
  const std::string layers = R"(layers=[{"type": "Linear", "out_features": 3}])";
  Words settings = as_idx();
  settings.push_back(layers);
  const Model from_idx = model_for(images, settings);
  const Model from_csv = model_for(text, {"data.target=-1", "data.scale=255", layers});
  CHECK(from_idx.tensors() == from_csv.tensors());
  std::string header;
  for (std::uint32_t i = 0; i < width; ++i) header += fmt::format("p{},", i);
  CHECK(predict_for(from_idx, header + "label\n" + text).text ==
        predict_for(from_csv, images).text);
}

TEST_CASE_FIXTURE(Scratch, "each kind of broken IDX file has its own message") {
  const std::string images = idx_bytes(0x08, {2, 2, 2}, "abcdefgh");
  const std::string labels = idx_bytes(0x08, {2}, "\1\2");
  const auto refused = [](const std::string& first, const std::string& second, const Words& parts) {
    check_refused(Failure::file, parts, [&] { plan_idx(first, second); });
  };
  refused(labels, images, {"holds labels", "swap"});
  refused(images, images, {"holds images, not labels"});
  refused(labels, labels, {"one value for each sample"});
  refused(images, idx_bytes(0x08, {3}, "abc"), {"2 samples", "3 labels"});
  refused(images.substr(0, 20), labels, {"cut off", "2 samples of 4 values"});
  refused(gzipped(images.substr(0, 20)), labels, {"cut off after 1 of its 2"});
  refused(images.substr(0, 9), labels, {"inside its header"});
  refused(gzipped(images + std::string(1'000'000, 0)), labels, {"goes on past"});
  refused("<!DOCTYPE html><html>404", labels, {"web page"});
  refused(images, "a,b\n", {"not an IDX file"});
  refused(idx_bytes(0x07, {2, 1}, "ab"), labels, {"0x07"});
  refused(idx_bytes(0x08, {2, 0}, ""), labels, {"no values"});
  refused(idx_bytes(0x08, {2, 0xffffffff, 0xffffffff, 0xffffffff}, "ab"), labels,
          {"more than 100,000 values"});
  refused(gzipped(idx_bytes(0x08, {0x7fffffff, 784}, "ab")), labels, {"more than a file of"});
  refused(idx_bytes(0x0d, {2, 1}, "\0\0\0\0\x7f\x80\0\0"s), labels, {"sample 2", "infinite"});
  check_refused(Failure::usage, {"--labels"}, [&] { std::ignore = plan_for(images); });
}

TEST_CASE("the fuzzers' seeds and finds give what their names say") {
  const std::map<std::string, bool (*)(std::string_view)> readers{
      {"csv", fuzz::read_csv},       {"jsonl", fuzz::read_jsonl}, {"npy", fuzz::read_npy},
      {"zip", fuzz::read_zip},       {"xlsx", fuzz::read_xlsx},   {"idx", fuzz::read_idx},
      {"config", fuzz::read_config}, {"model", fuzz::read_model}};
  for (const auto& [name, read] : readers) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_path("tests/fuzz/seeds/" + name))) {
      CAPTURE(entry.path());
      CHECK(read(contents(entry.path())) ==
            !entry.path().filename().string().starts_with("refused"));
    }
  }
}

}  // namespace
}  // namespace vnet::test
