// Files of data that cannot be learned from or scored.

#include <fmt/format.h>

#include "vnet/core/limits.hpp"
#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/idx/file.hpp"
#include "vnet/use/evaluate/held_out.hpp"

#include "messages/refusals.hpp"

namespace vnet::test {
namespace {

std::string with_a_class_for_each_row(std::size_t rows) {
  std::string text = "x,y\n";
  for (std::size_t row = 0; row < rows; ++row) text += fmt::format("{},c{}\n", row % 7, row);
  return text;
}

TEST_CASE_FIXTURE(Scratch, "a target that cannot be learned is refused with its place") {
  const Words two_labels{R"(data.target=["a", "b"])", "loss=BinaryCrossEntropy"};
  const Words two_classes{R"(data.target=["a", "b"])", "loss=CategoricalCrossEntropy"};
  check_plans_refused(
      Failure::file,
      {{"x,y\n1,\n2,\n3,\n", {"data.task=regression"}, {"missing in every row", "vnet predict"}},
       {"x,y\n1,\n2,\n3,\n", {"data.task=classification"}, {"\"y\"", "missing in every row"}},
       {with_a_class_for_each_row(limits::classes + 1),
        {},
        {"\"y\"", "more than 10,000 classes", "--task regression"}},
       {"x,y\n1,2.5\n2,1e31\n3,4\n", {}, {"line 3", "too large", "data.missing"}},
       {"x,a,b\n1,0,1\n2,2,1\n3,1,0\n", two_labels, {"line 3", "\"a\"", "are 0 or 1"}},
       {"x,a,b\n1,0,1\n2,2,-1\n3,1,0\n", two_classes, {"line 3", "\"a\"", "from 0 to 1"}}});
}

TEST_CASE_FIXTURE(Scratch, "several labels may be written as words, but only as yes or no") {
  const Words labels{R"(data.target=["a", "b"])", "loss=BinaryCrossEntropy", one_layer(2)};
  const std::string words = "x,a,b\n1,no,TRUE\n2,Yes,true\n3,yes,false\n";
  const Planned plan = plan_for(words, labels);
  CHECK((plan.rows.train->sample().data->truth == Truth{{0, 1}, {1, 1}, {1, 0}}));
  check_plans_refused(Failure::file, {{replaced(words, "Yes", "maybe"),
                                       labels,
                                       {"line 3", "\"maybe\" cannot be a target", "yes and no"}}});
}

TEST_CASE_FIXTURE(Scratch, "weights and times must be there to be used") {
  check_plans_refused(
      Failure::file,
      {{table_with({"0"}), {"data.weight=x"}, {"data.csv", "add up to zero", "data.weight"}}});
}

TEST_CASE_FIXTURE(Scratch, "a row past the limits is refused wherever it stands") {
  const std::string endless(limits::row_bytes + (1 << 20), 'x');
  check_plans_refused(
      Failure::file,
      {{endless, {}, {"data.csv, line 1", "goes on for more than", "never closed"}},
       {endless, {"data.skip_rows=1"}, {"data.csv, line 1", "goes on for more than"}},
       {with_a_class_for_each_row(5'000) + std::string(limits::columns + 1, ',') + "y\n1,a\n",
        {},
        {"line 5002", "more than 100,000 cells", "transposed"}}});
}

TEST_CASE_FIXTURE(Scratch, "an IDX header that cannot be true is refused") {
  const auto open_images = [] { const IdxFile file{ByteSource("images")}; };
  write_file("images", idx_bytes(0x08, {}, "abcd"));
  check_refused(Failure::file, {"images: its header gives no sizes", "damaged"}, open_images);

  // A sparse file is as long as the header says, and takes no room.
  write_file("images", idx_bytes(0x08, {limits::rows + 1, 1}, ""));
  std::filesystem::resize_file("images", limits::rows + 100);
  check_refused(Failure::file, {"images: it has more than 1,000,000,000 samples"}, open_images);
}

TEST_CASE_FIXTURE(Scratch, "scoring needs the target, and the share that training held out") {
  const Model model = model_for(clean_table(), {one_layer(2)});
  const auto read = [&](const HeldOut& rows) {
    Notes notes;
    std::ignore = read_held_out(rows, model.data(), 1, notes);
  };
  write_file("new.csv", "1.5,2,red\n2.5,3,blue\n");
  check_refused(Failure::file, {"new.csv has no target to compare with", "vnet predict"},
                [&] { read({{"new.csv"}, {}}); });
  check_refused(Failure::usage, {"trained without one", "pass --data"},
                [&] { read({{"data.csv"}, {}, HeldOut::Kind::test_share}); });
}

TEST_CASE_FIXTURE(Scratch, "predictions are refused in a form that makes no sense") {
  const std::string table = replaced(clean_table(), "count", "prediction");
  const Model model = model_for(table, {one_layer(1), "data.target=size"});
  const auto predict_with = [&](PredictionJob job) {
    job.source = {"data.csv"};
    Notes notes;
    predict(model.data(), job, {}, [](std::string_view) {}, notes);
  };
  check_refused(Failure::usage, {"--probabilities is for a classifier", "leave it out"},
                [&] { predict_with({.style = {.probabilities = true}}); });
  check_refused(Failure::usage, {"--keep \"prediction\" would give two columns", "rename"},
                [&] { predict_with({.keep = {"prediction"}}); });
}

}  // namespace
}  // namespace vnet::test
