#include <doctest/doctest.h>
#include <fmt/format.h>

#include "vnet/use/export/export.hpp"
#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// The label follows from one word among eight that mean nothing.
MadeUp reviews(const std::string& good, const std::string& bad, const char* space) {
  return made_up("review,size,y", 300, 1, [&](Random& random, std::size_t row) {
    Words words;
    for (int i = 0; i < 8; ++i) words.push_back(fmt::format("w{}", random.below(60)));
    words.insert(words.begin() + random.below(8), row % 2 == 0 ? good : bad);
    return fmt::format("{},{},{}", join(words, space), random.below(9),
                       row % 2 == 0 ? "yes" : "no");
  });
}

Model review_model(const MadeUp& table) {
  return model_for(table.text(), {"data.text=review", "ensemble=2", "train.epochs=8"});
}

TEST_CASE_FIXTURE(Scratch, "text is learned in scripts with and without spaces") {
  const Predictor english(review_model(reviews("wonderful", "dreadful", " ")));
  CHECK(english.predict({{"review", "w3 WONDERFUL! w7"}, {"size", 1}}).label == "yes");
  CHECK(english.predict({{"review", "w3 dreadfully w7"}, {"size", 1}}).label == "no");
  const Predictor chinese(review_model(reviews("非常好", "太差了", "的")));
  CHECK(chinese.predict({{"review", "这个非常好啊"}, {"size", 1}}).label == "yes");
  CHECK(chinese.predict({{"review", "这个太差了啊"}, {"size", 1}}).label == "no");
}

TEST_CASE_FIXTURE(Scratch, "an empty, an unseen and a huge text each give a probability") {
  const Predictor predictor(review_model(reviews("wonderful", "dreadful", " ")));
  std::string huge;
  while (huge.size() < std::size_t{1} << 20) huge += "wonderful w1 w2 ";
  for (const std::string& text : {std::string(), std::string("zzz qqq"), huge}) {
    const std::vector<double> values = predictor.predict({{"review", text}, {"size", 1}}).values;
    CHECK(values[0] + values[1] == doctest::Approx(1));
  }
  CHECK(predictor.predict({{"review", huge}, {"size", 1}}).label == "yes");
}

TEST_CASE_FIXTURE(Scratch, "text is used when it is all that is left") {
  const MadeUp table = reviews("wonderful", "dreadful", " ");
  CHECK(plan_for(table.text(), {"data.ignore=size"}).feature("review").kind == ColumnKind::text);
}

TEST_CASE_FIXTURE(Scratch, "a model of text opens as it was saved, and refuses to be exported") {
  const MadeUp table = reviews("wonderful", "dreadful", " ");
  const Model model = review_model(table);
  model.save("m");
  CHECK(predict_for(Model::load("m"), table.text()).text == predict_for(model, table.text()).text);
  check_refused(Failure::usage, {"free text", "--ignore \"review\""},
                [&] { std::ignore = export_c_header(model, "m"); });
  check_refused(Failure::usage, {"free text"}, [&] { std::ignore = export_onnx(model); });
}

}  // namespace
}  // namespace vnet::test
