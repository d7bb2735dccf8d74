// Bytes to cells.

#include <fmt/format.h>

#include <tuple>

#include "vnet/core/random.hpp"
#include "vnet/data/io/csv/file.hpp"
#include "vnet/data/io/csv/splitter.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

std::string each_line(const std::string& text,
                      const std::function<std::string(std::size_t, const std::string&)>& change) {
  std::string changed;
  std::size_t index = 0;
  for (const std::string& line : lines_of(text)) changed += change(index++, line);
  return changed;
}

TEST_CASE_FIXTURE(Scratch, "every ordinary form of a file gives the clean file's model") {
  const std::string clean = clean_table();
  const std::string expected = model_bytes_for(clean);
  const std::string semicolons = replaced(clean, ",", ";");
  const auto wrapped = [&](const std::string& before, const std::string& between,
                           const std::string& after) {
    return each_line(replaced(clean, ",", between),
                     [&](auto, const auto& line) { return before + line + after + "\n"; });
  };
  const std::vector<std::pair<std::string, std::string>> forms{
      {"semicolons", semicolons},
      {"tabs", replaced(clean, ",", "\t")},
      {"bars", replaced(clean, ",", "|")},
      {"runs of spaces", wrapped("  ", "   ", " ")},
      {"mixed spaces and tabs", each_line(clean,
                                          [](std::size_t i, const auto& line) {
                                            return replaced(line, ",", i % 2 == 0 ? " \t" : " ") +
                                                   "\n";
                                          })},
      {"a sep= line", "sep=;\r\n" + semicolons},
      {"spaces around cells", wrapped(" ", " , ", "\u00a0")},
      {"all quoted", wrapped("\"", "\", \"", "\"")},
      {"CRLF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"mixed line ends", each_line(clean,
                                    [](std::size_t i, const auto& line) {
                                      return line + std::array{"\n", "\r\n", "\r"}.at(i % 3);
                                    })},
      {"no last line end", clean.substr(0, clean.size() - 1)},
      {"a byte-order mark", "\xef\xbb\xbf" + clean},
      {"gzip", gzipped(clean)},
      {"blank rows", "\n\n" + wrapped("", ",", "\n \n,,,")},
      {"empty trailing columns", wrapped("", ",", ",,")},
      {"a header with a trailing separator", replaced(clean, ",y\n", ",y,\n")},
      {"rows with a trailing separator", replaced(wrapped("", ",", ","), ",y,\n", ",y\n")},
      {"a title", "Sales, by size\nExported 2024-01-31\n\n" + clean},
      {"padded notes", "Report;;;\nYear;2024;;\nTarget;y;;\n;;;\n" + semicolons},
      {"psql's rule", replaced(replaced(clean, ",y\n", ",y\n-----+---+---+--\n"), ",", " | ")},
      {"NumPy's header", "# " + clean},
      {"NumPy's header with spaces", "# " + replaced(clean, ",", " ")},
      {"R's row names", each_line(clean,
                                  [](std::size_t i, const auto& line) {
                                    return (i == 0 ? "" : fmt::format("\"{}\" ", i)) +
                                           replaced(line, ",", " ") + "\n";
                                  })},

      {"exponents", replaced(clean, ".5,", "5e-1,")},
      {"a currency sign", replaced(clean, ".5,", ".5 €,")}};
  for (const auto& form : forms) {
    CAPTURE(form.first);
    CHECK((model_bytes_for(form.second) == expected));
  }
  // This model also records its decimal mark.
  CHECK((model_for(replaced(semicolons, ".", ",")).tensors() == model_for(clean).tensors()));
  CHECK((model_bytes_for(replaced(clean, ",", ":"), {"data.separator=:"}) == expected));
  CHECK((model_bytes_for("a,b,c,y\n1,2,red,no\n" + clean + "Total,,,\n(24 rows)\n\n",
                         {"data.skip_rows=2", "data.skip_footer=2"}) == expected));
  CHECK((model_bytes_for(replaced(clean, "red",
                                  "r\xe9"
                                  "d"),
                         {"data.encoding=latin1"}) ==
         model_bytes_for(replaced(clean, "red", "réd"))));
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) utf16 += {c, 0};
  CHECK((model_bytes_for(utf16, {"data.encoding=utf-16"}) == expected));
}

TEST_CASE_FIXTURE(Scratch, "the header is found, or its absence is said") {
  const std::string clean = clean_table();
  const std::string bare = clean.substr(clean.find('\n') + 1);
  const Planned titled = plan_for("My data\n" + clean, {"data.target=-1"});
  CHECK(titled.feature_names() == Words{"size", "count", "colour"});
  check_mentions(titled.notices, {"\"My data\"", "data.skip_rows"});

  const Planned numbered = plan_for("A remark\n" + bare, {"data.target=4"});
  CHECK(numbered.rows.train->sample().rows.size() == 24);
  CHECK(numbered.feature_names() == Words{"1", "2", "3"});
  check_mentions(numbered.notices, {"no header", "data.header"});

  CHECK(plan_for("0,1,2,3\n" + bare, {"data.target=3"}).feature_names() == Words{"0", "1", "2"});
  CHECK(plan_for("2019,2020,c,y\n" + bare).feature_names() == Words{"2019", "2020", "c"});
  CHECK(plan_for(bare, {"data.target=-1", "data.header=true"}).rows.train->sample().rows.size() ==
        23);
  CHECK(plan_for("0,1,2,3\n" + replaced(bare, "no", "3"),
                 {"data.target=-1", "data.header=false", "data.categorical=-1"})
            .rows.train->sample()
            .rows.size() == 25);

  const std::string words = "a,p,y\nb,q,n\na,q,y\nb,p,n\na,p,n\nb,q,y\na,q,n\nb,p,y\n";
  CHECK(plan_for(words, {"data.target=3"}).rows.train->sample().rows.size() == 8);
  CHECK(plan_for("u,v,w\n" + words, {"data.target=3"}).feature_names() == Words{"u", "v"});
  CHECK(plan_for("u,v,y\n" + words).rows.train->sample().rows.size() == 8);

  const Planned repeated = plan_for(replaced(clean, "count", "size"));
  CHECK(repeated.feature_names() == Words{"size", "size.1", "colour"});
  check_mentions(repeated.warnings, {"repeats \"size\""});
}

TEST_CASE_FIXTURE(Scratch,
                  "a file that is no table is refused with its line and the option that helps") {
  const std::string clean = clean_table();
  const std::string row = lines_of(clean)[3] + "\n";
  const std::vector<std::pair<std::string, Words>> cases{
      {clean + "(24 rows)\n", {"data.csv, line 26", "data.skip_footer to 1"}},
      {clean + "Total,120,,\n", {"line 26", "\"Total\"", "data.skip_footer"}},
      {clean + "Source: our own survey,,,\n", {"line 26", "data.skip_footer"}},
      {"a,b,y\n" + join(Words(6, "1,2,3\n2,4,5\n"), "") + "18,36,48\n",
       {"line 14", "sum", "data.skip_footer"}},
      {replaced(clean, row, "1,2,red\n"), {"line 4", "3 cells", "4 columns"}},
      {replaced(clean, row, "1,2,dark,red,no\n"), {"line 4", "5 cells", "quotes"}},
      {replaced(clean, row, "1,2,\"red,no\n"), {"line 4", "not closed"}},
      {replaced(clean, row, "1,2,\"red,no\n1,2,\"blue\",no\n"), {"line 4", "not closed"}},
      {replaced(clean, row,
                "1,2,r\xe9"
                "d,no\n"),
       {"line 4", "UTF-8", "data.encoding"}},
      {std::string("\xff\xfey\0\n\0", 6), {"line 1", "utf-16"}},
      {"x,y\n0.5,1,a\n1.5,2,b\n2.5,1,a\n", {"line 2", "3 cells"}},
      {"PK\x03\x04rest", {"list of contents", "damaged"}},
      {"PAR1\x15\x04", {"Parquet"}},
      {gzipped(clean).substr(0, 100), {"cut off"}},
      {"", {"no rows"}},
      {"size,y\n", {"no rows"}},
      {"y\na\nb\n", {"no column left", "data.separator"}},
      {replaced(clean, row, "1,2," + std::string(1'100'000, 'x') + ",no\n"),
       {"line 4", "cell 3 is longer"}},
      {std::string(100'001, ',') + "y\n", {"100,000 cells"}},
      {clean + "1,2,\"" + std::string(19'000'000, 'x'), {"goes on for more than"}}};
  for (const auto& entry : cases)
    check_refused(Failure::file, entry.second, [&] { std::ignore = plan_for(entry.first); });
  check_refused(Failure::usage, {"several columns named \"y\""},
                [&] { std::ignore = plan_for(replaced(clean, "count", "y")); });
  check_refused(Failure::usage, {"did you mean \"colour\"", "\"size\", \"count\""},
                [&] { std::ignore = plan_for(clean, {"data.target=color"}); });
  check_refused(Failure::usage, {"no target", "\"size\", \"count\""},
                [&] { std::ignore = plan_for(clean, {"data.target=null"}); });
  check_refused(Failure::usage, {"iconv"},
                [&] { std::ignore = plan_for(clean, {"data.encoding=klingon"}); });
}

TEST_CASE("a quote inside an unquoted cell is text") {
  csv::Splitter splitter(R"(5" disk,"Big" Jim,"a ""b""",)", {','}, 1);
  csv::Row row;
  REQUIRE(splitter.next(row));
  CHECK(Words(row.cells.begin(), row.cells.end()) ==
        Words{"5\" disk", "\"Big\" Jim", "a \"b\"", ""});
}

template <class Choices>
auto pick(const Choices& choices, Random& random) {
  return choices[random.below(static_cast<std::uint32_t>(choices.size()))];
}

std::vector<Words> random_table(std::size_t rows, Random& random) {
  const Words pieces{"",    "7",         "-1.25",      "red",        "a b",   "x,y", "p;q",
                     "u|v", "tab\there", "two\nlines", "say \"hi\"", "größe", "#1"};
  std::vector<Words> table(1 + rows, Words(2 + random.below(5)));
  for (std::size_t column = 0; column < table[0].size(); ++column) {
    table[0][column] = fmt::format("c{}", column);
    for (std::size_t row = 1; row <= rows; ++row)
      table[row][column] = column == 0 ? fmt::format("{}.5", row) : pick(pieces, random);
  }
  return table;
}

std::string in_random_dialect(const std::vector<Words>& table, Random& random) {
  const char separator = pick(std::string(",;\t| "), random);
  const std::string line_end = pick(Words{"\n", "\r\n", "\r"}, random);
  const std::string padding = separator == '\t' ? "" : pick(Words{"", " "}, random);
  const std::string special = std::string(separator == ' ' ? "\"\n\t" : "\"\n") + separator;
  const auto written = [&](std::string cell) {
    const bool must_quote =
        cell.find_first_of(special) != std::string::npos || (separator == ' ' && cell.empty());
    if (cell.find('"') != std::string::npos) cell = replaced(cell, "\"", "\"\"");
    if (cell.find('\n') != std::string::npos) cell = replaced(cell, "\n", line_end);
    return padding + (must_quote || random.below(8) == 0 ? '"' + cell + '"' : cell) + padding;
  };
  std::string text = pick(Words{"", "\xef\xbb\xbf"}, random);
  text += pick(Words{"", "Title" + line_end, line_end}, random);
  for (Words cells : table) {
    for (std::string& cell : cells) cell = written(cell);
    text += join(cells, {&separator, 1}) + (random.below(10) == 0 ? line_end + line_end : line_end);
  }
  return random.below(4) == 0 ? gzipped(text) : text;
}

TEST_CASE_FIXTURE(Scratch, "random tables in random dialects read back cell for cell") {
  Random random(6);
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    const std::vector<Words> table =
        random_table(trial == 0 ? 40'000 : 1 + random.below(30), random);
    write_file("random.csv", in_random_dialect(table, random));

    Notes notes;
    csv::File file(ByteSource("random.csv"), {}, {.names = {"c1"}}, notes);
    std::vector<Words> found{file.layout().names};
    std::string buffer;
    while (const auto block = file.next(buffer)) {
      file.split(*block, EmptyRows::skip,
                 [&](auto cells, std::size_t) { found.emplace_back(cells.begin(), cells.end()); });
    }
    REQUIRE((found == table));
  }
}

}  // namespace
}  // namespace vnet::test
