// New files through a fitted model.

#include <tuple>

#include "vnet/data/dataset/spooling.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

TEST_CASE_FIXTURE(Scratch,
                  "columns are matched by name, or by position where a header is lacking") {
  const std::string clean = clean_table();
  const Model named = model_for(clean);
  const Model numbered = model_for(clean.substr(clean.find('\n') + 1), {"data.target=-1"});
  const std::string expected = predict_for(named, "size,count,colour,y\n2.5,7,red,no\n").text;
  CHECK(lines_of(expected).at(0) == "prediction,p_no,p_yes");
  for (const std::string file :
       {"colour,extra,count,size\nred,zzz,7,2.5\n", "SIZE;Count;Colour\n2,5;7;RED",
        "Size,size,count,colour\n9,2.5,7,red\n", "2.5,7,red,no\n", "2.5\t7\tred", "2.5,7,red,\n",
        "A remark\n2.5, 7, red, no.\n\n"}) {
    CAPTURE(file);
    CHECK(predict_for(named, file).text == expected);
  }
  CHECK(predict_for(numbered, "2.5,7,red\n").text == expected);
  CHECK(predict_for(numbered, "a,b,c\n2.5,7,red\n").text == expected);
  check_refused(Failure::file, {"no column \"colour\"", "\"color\""},
                [&] { std::ignore = predict_for(named, "size,count,color\n1,2,red\n"); });
  check_refused(Failure::file, {"2 columns", "trained on 4, or 3"},
                [&] { std::ignore = predict_for(named, "1,2\n"); });
}

TEST_CASE_FIXTURE(Scratch, "a file of one column is not cut at its commas or spaces") {
  const Model numbers = model_for(table_with({"1", "2"}), {"data.features=x"});
  CHECK(predict_for(numbers, "x\n1,5\n\n2,5\n").text ==
        predict_for(numbers, "x,z\n1.5,0\n,0\n2.5,0\n").text);
  const Model places = model_for(table_with({"New York", "Los Angeles"}), {"data.features=x"});
  CHECK(predict_for(places, "x\nNew York\nLos Angeles\n").text ==
        predict_for(places, "z,x\n0,New York\n0,Los Angeles\n").text);
}

TEST_CASE_FIXTURE(Scratch, "kinds, markers and date formats come from the model") {
  const Model codes = model_for(table_with({"007", "12"}));
  CHECK(predict_for(codes, "x,z\n12,1\n").warnings.empty());
  const Model marked = model_for(table_with({"1", "2", "-1"}), {"data.missing=-1"});
  CHECK(predict_for(marked, "x,z\n-1,1\n").text == predict_for(marked, "x,z\n,1\n").text);
  const Model dated =
      model_for(table_with({"01/02/2024", "01/03/2024"}), {"data.date_format=%d/%m/%Y"});
  CHECK(predict_for(dated, "x,z\n03/02/2024,1\n").text ==
        predict_for(dated, "x,z\n2024-02-03,1\n").text);
}

TEST_CASE_FIXTURE(Scratch, "what training never saw is scored, and said") {
  const Model model = model_for(clean_table());
  const Predicted odd = predict_for(model, "size,count,colour\n1,2,pink\n1,9000,pink\n");
  CHECK(lines_of(odd.text).size() == 3);
  check_mentions(odd.warnings, {"\"colour\" has 2 rows", "\"pink\"",
                                "\"count\" has 1 row far outside", "0 to 10", "9000"});

  const std::string dirty = "size,count,colour\n1,2,red\n1,two,red\n";
  check_refused(Failure::file, {"new.csv, line 3, column \"count\"", "\"two\"", "--bad-cells"},
                [&] { std::ignore = predict_for(model, dirty); });
  const Predicted lenient = predict_for(model, dirty, {.bad_cells = BadCells::missing});
  CHECK(lenient.text == predict_for(model, replaced(dirty, "two", "")).text);
  check_mentions(lenient.warnings, {"1 unreadable cell"});

  for (const std::string constant : {"5", ""}) {
    const Model flat = model_for(table_with({constant}));
    CHECK(flat.data().preprocessing.width() == 2);
    CHECK(predict_for(flat, "x,z\n1e300,1\n").text == predict_for(flat, "x,z\n5,1\n").text);
  }
}

TEST_CASE_FIXTURE(Scratch, "an empty row of full width keeps its output row") {
  const Model model = model_for(clean_table());
  CHECK(lines_of(predict_for(model, "size,count,colour\n,,\n1,2,red\n,,\n\n3,4,red\n,,\n\n").text)
            .size() == 1 + 5);
}

TEST_CASE_FIXTURE(Scratch, "labels are those of training, however few of them occur") {
  const Model model = model_for(table_with({"<=50K", ">50K", "other"}), {"data.target=x"});
  const auto truth_of = [&](const std::string& file) {
    write_file("new.csv", file);
    Notes notes;
    return read_rows({"new.csv"}, model.data().preprocessing, model.data().spec.data, {}, notes)
        ->sample()
        .data->truth;
  };
  CHECK(truth_of("x,z,y\nOther,1,no\n") == Truth{{2}});
  check_refused(Failure::file, {"line 2", "\">50K.\" was never seen", "not the same as \">50K\""},
                [&] { truth_of("x,z,y\n>50K.,1,no\n"); });
}

TEST_CASE_FIXTURE(Scratch, "text in the output stays text") {
  const Model model = model_for(clean_table());
  const std::string file =
      "=note,size,count,colour\n=1+1,1,2,red\n-5,1,2,red\n-,1,2,red\n\"@a,\"\"b\"\"\x1b\",1,2,"
      "red\n007,1,2,red\n";
  const auto starts = [&](const RowStyle& style, const Words& expected) {
    const Predicted predicted =
        predict_for(model, file, {.keep = {"=note"}, .style = {.rows = style}});
    const Words lines = lines_of(predicted.text);
    for (std::size_t i = 0; i < expected.size(); ++i)
      CHECK(lines.at(i).substr(0, expected[i].size()) == expected[i]);
    return predicted.warnings;
  };
  check_mentions(starts({}, {"'=note,", "'=1+1,", "-5,", "-,", "\"'@a,\"\"b\"\"\x1b\",", "007,"}),
                 {"3 cells"});
  CHECK(starts({.escape_formulas = false, .escape_controls = true},
               {"=note,", "=1+1,", "-5,", "-,", R"("@a,""b""\x1b",)"})
            .empty());
  CHECK(starts({.format = RowStyle::Format::jsonl},
               {R"({"=note":"=1+1","prediction":")", R"({"=note":"-5",)"})
            .empty());
}

}  // namespace
}  // namespace vnet::test
