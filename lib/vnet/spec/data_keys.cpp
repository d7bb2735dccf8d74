// The keys of a config's `data`.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/spec/config_shape.hpp"
#include "vnet/spec/key.hpp"

namespace vnet::keys {
namespace {

using Texts = std::vector<std::string>;

Shape column() {
  const auto most = static_cast<double>(limits::columns);
  return text() | whole(-most, most);
}

Shape columns() { return one_or_more(column()); }

Shape source_shape() {
  return one_or_more(file_path()) |
         object({{"images", file_path(), "An IDX file of samples.", {}, "name the IDX images"},
                 {"labels", file_path(), "An IDX file of labels.", {}, "name the IDX labels"}});
}

Source read_source(const Json& json) {
  if (json.is_object())
    return {json["images"].get<std::string>(), json["labels"].get<std::string>()};
  const auto files = plain_value<Texts>(json);
  if (files.empty())
    throw Error(Failure::usage, "data has an empty list of files", "list some, or remove it");
  return {files.front(), {}, {files.begin() + 1, files.end()}};
}

Json write_source(const Source& source) {
  if (!source.more_files.empty()) {
    Json files = source.more_files;
    files.insert(files.begin(), source.file);
    return files;
  }
  if (source.labels.empty()) return source.file;
  return {{"images", source.file}, {"labels", source.labels}};
}

Holdout read_holdout(const Json& json) {
  if (json.is_number()) return {{}, json};
  const bool has_source = json.contains("images") && json.contains("labels");
  if (!json.is_object() || (has_source && !json.contains("from"))) return {read_source(json)};
  if (json.size() == 1 && json.contains("from"))
    return {.source = {}, .from = plain_value<std::string>(json["from"])};
  throw Error(Failure::usage, "held-out rows cannot be " + compact_json(json),
              "give both images and labels, or only from");
}

Form<Holdout> holdout_form() {
  return {one_or_more(file_path()) | fraction() |
              object({{"images", file_path(), "An IDX file of samples."},
                      {"labels", file_path(), "An IDX file of labels."},
                      {"from", text() | number(), "Holds out the rows from this date on."}}),
          [](const Json& json, Holdout& holdout, LayerTypes) { holdout = read_holdout(json); },
          [](const Holdout& holdout, SpecScope scope) {
            if (holdout.is_dated()) return Json{{"from", holdout.from}};
            const bool names_source = holdout.source && scope == SpecScope::config;
            return names_source ? write_source(*holdout.source) : Json(holdout.share);
          }};
}

template <class Value>
Json one_or_list(const std::vector<Value>& values) {
  return values.size() == 1 ? Json(values[0]) : Json(values);
}

Form<SplitSpec> split_form() {
  return form<SplitSpec>(
      one_of({"auto", "random"}) |
          object({{"time", columns(),
                   "Holds out the latest rows. It may be a list, such as a year and a month."},
                  {"group", column(), "Keeps each group together."},
                  {"id", column(), "Names each row, and decides its side."}}),
      [](const Json& json) -> SplitSpec {
        if (!json.is_object() || json.empty())
          return {.column = {}, .is_automatic = json != "random"};
        if (json.size() > 1) {
          throw Error(Failure::usage,
                      fmt::format("data.split has both {} and {}", json.begin().key(),
                                  std::next(json.begin()).key()),
                      "choose one of them");
        }
        const auto named = plain_value<Texts>(json.front());
        if (named.empty() || named.size() > 2)
          throw Error(
              Failure::usage, "data.split.time takes one column, or two",
              "name a year and its month, quarter, week or day, or a date and its hour; join "
              "any further columns into a date");
        return {SplitSpec::names.parse(json.begin().key()), named.front(), false,
                named.size() > 1 ? named.back() : ""};
      },
      [](const SplitSpec& split) {
        const std::string by = split.is_automatic ? "auto" : SplitSpec::names(split.by);
        return split.by == SplitSpec::By::chance ? Json(by)
                                                 : Json{{by, one_or_list(split.columns())}};
      });
}

Form<StatisticsSpec> statistics_form() {
  return form<StatisticsSpec>(
      flag() | list_of(columns()),
      [](const Json& json) -> StatisticsSpec {
        if (json.is_boolean()) return {json.get<bool>()};
        StatisticsSpec statistics;
        for (const Json& entry : json) {
          const std::size_t count =
              statistics.listed.emplace_back(plain_value<Texts>(entry)).size();
          if (count != 1 && count != 2)
            throw Error(Failure::usage, "data.statistics cannot have " + compact_json(entry),
                        R"(list columns and pairs, as in ["shop", ["shop", "item"]])");
        }
        return statistics;
      },
      [](const StatisticsSpec& statistics) {
        Json json = statistics.automatic ? Json(*statistics.automatic) : Json();
        for (const Texts& entry : statistics.listed) json.push_back(one_or_list(entry));
        return json;
      });
}

Form<char> separator_form() {
  return form<char>(
      text(),
      [](const Json& json) {
        const std::string name = json;
        if (same_name(name, "tab") || name == "\\t") return '\t';
        if (same_name(name, "whitespace") || same_name(name, "space")) return ' ';
        if (name.size() == 1 && name.find_first_of("\"\r\n") == std::string::npos) return name[0];
        throw Error(Failure::usage, "data.separator cannot be " + quote(name),
                    R"(make it one ASCII character, "tab" or "whitespace")");
      },
      [](char separator) { return std::string(1, separator); });
}

Form<char> decimal_form() {
  return form<char>(
      one_of({".", ","}), [](const Json& json) { return json.get<std::string>().front(); },
      [](char mark) { return std::string(1, mark); });
}

Scale read_scale(const Json& json) {
  if (json.is_number()) return {Scale::Kind::divide, json};
  if (json.is_string()) return {scale_names.parse(json.get<std::string>())};
  Scale scale{Scale::Kind::stated};
  for (const Json& mean : json["mean"]) scale.means.push_back(mean.get<double>());
  for (const Json& deviation : json["std"]) scale.deviations.push_back(deviation.get<double>());
  return scale;
}

Json write_scale(const Scale& scale) {
  if (scale.kind == Scale::Kind::divide) return scale.divisor;
  if (scale.kind != Scale::Kind::stated) return scale_names(scale.kind);
  return {{"mean", one_or_list(scale.means)}, {"std", one_or_list(scale.deviations)}};
}

Form<Scale> scale_form() {
  const char* const both = "give both mean and std";
  const Shape stated = object(
      {{"mean", one_or_more(number()), "Is subtracted; a list has one for each column.", {}, both},
       {"std", one_or_more(above(0)), "Then divides the difference.", {}, both}});
  return form<Scale>(one_of(scale_names.all()) | above(0) | stated, read_scale, write_scale);
}

Form<TargetRange> range_form() {
  const Keys<TargetRange> ends{key("min", &TargetRange::min, number(), "The lowest prediction."),
                               key("max", &TargetRange::max, number(), "The highest prediction.")};
  return checked(section(ends), [](const TargetRange& range) {
    if (range.min > range.max)
      throw Error(Failure::usage, "data.target_range has a min above its max", "swap them");
  });
}

/// One value for all columns, or an object with one for each.
template <class Value>
Form<ByColumn<Value>> by_column(const Shape& entry) {
  return form<ByColumn<Value>>(
      entry | map_of(entry),
      [](const Json& json) {
        const Json each = json.is_object() ? json : Json{{"*", json}};
        ByColumn<Value> values;
        for (const auto& [name, value] : each.items())
          values.emplace_back(name, plain_value<Value>(value));
        return values;
      },
      [](const ByColumn<Value>& values) {
        Json json;
        for (const auto& [name, value] : values) json[name] = value;
        return json;
      });
}

Form<ByColumn<Monotone>> monotone_form() {
  const Shape direction = one_of({"increasing", "decreasing"}) | whole(-1, 1);
  const Shape entry = object(
      {{.key = "direction", .shape = direction, .if_absent = "write increasing or decreasing"},
       {"force", flag(), "Keeps the direction even if the rows clearly contradict it."}});
  return form<ByColumn<Monotone>>(
      map_of(direction | entry),
      [](const Json& json) {
        ByColumn<Monotone> directions;
        for (const auto& [name, given] : json.items()) {
          const Json& value = given.is_object() ? given.at("direction") : given;
          if (value == 0) continue;  // as boosted trees mark a free column
          const bool rises = value == 1 || value == "increasing";
          directions.emplace_back(name,
                                  Monotone{rises ? Direction::increasing : Direction::decreasing,
                                           given.is_object() && given.value("force", false)});
        }
        return directions;
      },
      [](const ByColumn<Monotone>& directions) {
        Json json;
        for (const auto& [name, given] : directions) {
          const Json word = direction_names(given.direction);
          json[name] = given.is_forced ? Json{{"direction", word}, {"force", true}} : word;
        }
        return json;
      });
}

Shape markers() { return one_or_more(text() | number()); }

Shape column_entry() {
  Texts kinds = column_kind_names.all();
  kinds.emplace_back("ignore");
  return one_of(kinds) |
         object({{"kind", one_of(kinds), "What the column holds, or ignore to leave it out."},
                 {"decimal", decimal_form().shape, "The decimal mark of its numbers."},
                 {"also_codes", flag(), "Gives its numbers the inputs of categories too."},
                 {"date_order", one_of(date_order_names.all()), "The order within its dates."},
                 {"date_format", text(), "A strptime format, such as %d/%m/%Y."},
                 {"case_sensitive", flag(), "Whether letter case tells its categories apart."},
                 {"missing", markers(), "Texts that mark a missing value."}});
}

ColumnEntry read_column_entry(const std::string& name, const Json& json) {
  const std::string kind = json.value("kind", "");
  ColumnEntry entry{column_kind_names.find(kind), kind == "ignore"};
  // A way of writing belongs to one kind, and so implies it.
  const auto has = [&](const char* key, ColumnKind implied) {
    if (!json.contains(key)) return false;
    if (entry.is_ignored || entry.kind.value_or(implied) != implied)
      throw Error(
          Failure::usage,
          fmt::format("data.columns.{}.{} is only for a {}", name, key, column_kind_names(implied)),
          "remove it, or change the column's kind");
    entry.kind = implied;
    return true;
  };
  if (has("decimal", ColumnKind::number)) entry.decimal = json["decimal"].get<std::string>()[0];
  if (has("date_order", ColumnKind::date))
    entry.date_order = date_order_names.parse(json["date_order"].get<std::string>());
  entry.also_codes = has("also_codes", ColumnKind::number) && json["also_codes"] == true;
  has("date_format", ColumnKind::date);
  if (has("case_sensitive", ColumnKind::category))
    entry.case_sensitive = json["case_sensitive"] == true;
  return entry;
}

// Adds what a column's entry says to the key of the same name, which has been read already.
template <class Value>
void add_cell_rule(ByColumn<Value>& rules, const std::string& name, const Json& entry,
                   const char* key) {
  if (!entry.contains(key)) return;
  const std::pair rule(name, plain_value<Value>(entry[key]));
  const auto given = std::ranges::find(rules, name, &decltype(rule)::first);
  if (given == rules.end()) return rules.push_back(rule);
  if (*given != rule)
    throw Error(Failure::usage,
                fmt::format("data.columns and data.{} disagree about column {}", key, quote(name)),
                "state it in only one of them");
}

Form<DataSpec> columns_form() {
  const auto read = [](const Json& json, DataSpec& data, LayerTypes) {
    for (const auto& [name, value] : json.items()) {
      const Json given = value.is_string() ? Json{{"kind", value}} : value;
      add_cell_rule(data.cells.missing, name, given, "missing");
      add_cell_rule(data.cells.date_format, name, given, "date_format");
      if (const ColumnEntry entry = read_column_entry(name, given); entry != ColumnEntry{})
        data.columns.emplace_back(name, entry);
    }
  };
  const auto write = [](const DataSpec& data, SpecScope) {
    Json json;
    for (const auto& [name, entry] : data.columns) {
      Json full{{"kind", entry.kind ? column_kind_names(*entry.kind) : "ignore"}};
      if (entry.decimal) full["decimal"] = std::string(1, *entry.decimal);
      if (entry.date_order) full["date_order"] = date_order_names(*entry.date_order);
      if (entry.also_codes) full["also_codes"] = true;
      if (entry.case_sensitive) full["case_sensitive"] = *entry.case_sensitive;
      json[name] = full.size() == 1 ? full["kind"] : full;
    }
    return json;
  };
  return {map_of(column_entry()), read, write};
}

Keys<Dialect> dialect_keys() {
  return config_only<Dialect>({
      key("header", &Dialect::header, flag(), "Whether the first row names the columns."),
      key("separator", &Dialect::separator, separator_form(), "One character, tab or whitespace."),
      key("decimal", &Dialect::decimal, decimal_form(), "The decimal mark."),
      key("skip_rows", &Dialect::skip_rows, whole(0), "Lines to skip above the table."),
      key("skip_footer", &Dialect::skip_footer, whole(0, 10'000), "Lines to skip below the table."),
      key("encoding", &Dialect::encoding, text(), "An iconv name, such as windows-1252 or utf-16."),
      key("header_rows", &Dialect::header_rows, whole(1, 100),
          "Rows of the header; the first names the columns."),
      key("quotes", &Dialect::quotes, flag(), "False reads a quote as any other character."),
      key("pad_rows", &Dialect::pad_rows, flag(), "Fills a short row up with missing values."),
      key("format", &Dialect::format, text_format_names,
          "Of a text file whose name does not tell."),
      key("sheet", &Dialect::sheet, text() | whole(1),
          "Of a workbook: its name, or its number from 1."),
  });
}

/// The rules that a model keeps, and that a later run may replace.
Keys<CellRules> replaceable_cell_keys() {
  return {
      key("missing", &CellRules::missing, by_column<Texts>(markers()),
          "Texts that mark a missing value."),
      key("date_format", &CellRules::date_format, by_column<std::string>(text()),
          "A strptime format, such as %d/%m/%Y."),
  };
}

Keys<DataSpec> data_keys() {
  const auto source = config_only<DataSpec>({
      key("train", &DataSpec::train, form<Source>(source_shape(), read_source, write_source),
          "CSV paths or patterns, or IDX images and labels."),
  });
  const Keys<DataSpec> problem{
      key("validation", &DataSpec::validation, holdout_form(),
          "A source, or a share of the training file."),
      key("test", &DataSpec::test, holdout_form(), "A source, or a share of the training file."),
      key("split", &DataSpec::split, split_form(), "How shares and folds are drawn."),
      key("target", &DataSpec::target,
          form<Texts>(columns(), plain_value<Texts>, one_or_list<std::string>),
          "The column or columns to predict."),
      key("task", &DataSpec::task, task_names,
          "Decided from the loss, layers and target if absent."),
  };
  // A model has the outcome of these: its features and their kinds.
  const auto choice = config_only<DataSpec>({
      key("features", &DataSpec::features, columns(), "The only columns to use."),
      key("ignore", &DataSpec::ignore, columns(), "Columns to leave out."),
      key("categorical", &DataSpec::categorical, columns(), "Columns to read as categories."),
      key("numeric", &DataSpec::numeric, columns(), "Columns to read as numbers."),
      key("text", &DataSpec::text, columns(), "Columns of free text."),
      key("marks", &DataSpec::marks, flag(), "Gives bounds and kinds of gap inputs of their own."),
      key("calendar", &DataSpec::calendar, flag(),
          "Gives dates inputs for their week, month, day, weekday and hour."),
      key("unsquashed", &DataSpec::unsquashed, flag(),
          "Gives each number a second input, without the soft bound."),
      key("keys", &DataSpec::keys, columns(), "The columns that tell one series from another."),
      key("statistics", &DataSpec::statistics, statistics_form(),
          "Adds the target's mean for each category: true, or columns and pairs."),
  });
  const Keys<DataSpec> values{
      key("positive", &DataSpec::positive, text() | number() | flag(),
          "Of two classes, the one that metrics are about."),
      key("weight", &DataSpec::weight, column(), "A column that weighs each training row."),
      key("exposure", &DataSpec::exposure, column(),
          "A column that multiplies the mean, for Poisson and Tweedie."),
      key("monotone", &DataSpec::monotone, monotone_form(),
          "Columns with which the prediction only rises, or only falls."),
      key("scale", &DataSpec::scale, scale_form(),
          "How numbers are scaled, their divisor, or their mean and std."),
      key("target_transform", &DataSpec::target_transform, transform_names,
          "Fits the logarithm of the target, or of 1 plus the target."),
      key("horizon", &DataSpec::horizon, whole(0, 100'000),
          "How many steps ahead a series is forecast. With 0, its past is not used."),
      key("target_range", &DataSpec::target_range, range_form(),
          "What a regression's predictions are kept within."),
  };
  const Keys<CellRules> fixed_cell_keys{
      key("case_sensitive", &CellRules::case_sensitive, flag(),
          "Keeps categories apart that differ only in case."),
  };
  // It adds to the cell rules, so it is read after them.
  const auto schema = config_only<DataSpec>({
      key("columns", columns_form(), "The kind of each column, and how it is written."),
  });
  return source + problem + choice + within(&DataSpec::dialect, dialect_keys()) + values +
         within(&DataSpec::cells, replaceable_cell_keys() + fixed_cell_keys) + schema;
}

}  // namespace

Form<DataSpec> data_form() {
  return checked(section(data_keys()), [](const DataSpec& data) {
    if (data.validation.share + data.test.share >= 1)
      throw Error(Failure::usage, "data.validation and data.test leave no rows to train on",
                  "make the two shares add up to less than 1");
  });
}

}  // namespace vnet::keys

std::vector<std::string> vnet::reading_keys() {
  std::vector<std::string> paths;
  for (const auto& key : keys::dialect_keys()) paths.push_back("data." + key.field->key);
  for (const auto& key : keys::replaceable_cell_keys()) paths.push_back("data." + key.field->key);
  return paths;
}
