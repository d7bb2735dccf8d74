#include "vnet/use/export/columns.hpp"

#include <cctype>

#include "vnet/data/features/encoder.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

std::vector<std::string> letter_cases(const std::string& text) {
  const std::string lower = ascii_lower(text);
  std::string upper = text;
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  std::string by_word = lower;
  for (std::size_t i = 0; i < by_word.size(); ++i) {
    if (i == 0 || std::isalpha(static_cast<unsigned char>(lower[i - 1])) == 0)
      by_word[i] = upper[i];
  }
  return {text, lower, upper, by_word,
          upper.substr(0, 1) + lower.substr(std::min<std::size_t>(1, lower.size()))};
}

}  // namespace

std::map<std::string, int> spellings_of(const ModelData& model, std::size_t index) {
  const Feature& feature = model.preprocessing.features[index];
  std::vector<std::string> texts(default_missing_markers.begin(), default_missing_markers.end());
  if (const auto* const markers = value_for(model.spec.data.cells.missing, feature.name))
    texts.insert(texts.end(), markers->begin(), markers->end());
  for (const auto* list : {&feature.categories, &feature.rare, &feature.spellings})
    texts.insert(texts.end(), list->begin(), list->end());

  const MissingMarkers missing(model.spec.data.cells, feature);
  texts.insert(texts.end(), {"true", "false", "1", "0"});
  const CategoryIndex codes = index_of_codes(feature, model.preprocessing.case_sensitive);
  std::map<std::string, int> spellings;
  for (const std::string& text : texts) {
    std::vector<std::string> forms = letter_cases(text);
    forms.push_back(text + ".0");  // A whole number prints so once it has been a float.
    if (const auto number = plain_number(text))
      forms.insert(forms.end(), {number_text(*number), number_text(*number) + ".0"});
    for (const std::string& form : forms) {
      const int code = codes.of(missing.marks(form) ? "" : form);
      if (code >= 0) spellings.emplace(form, code);
    }
  }
  return spellings;
}

std::map<std::string, int> spellings_of(const List& list, bool case_sensitive) {
  std::map<std::string, int> spellings;
  for (int index = 0; const std::string& tag : list.tags) {
    for (const std::string& form : case_sensitive ? std::vector{tag} : letter_cases(tag))
      spellings.emplace(form, index);
    ++index;
  }
  return spellings;
}

std::string mark_input_name(const Feature& feature) { return feature.name + " mark"; }

std::map<std::string, int> spellings_of(const block::Marks& marks) {
  std::map<std::string, int> spellings;
  for (const std::string& mark : marks.marks) spellings.emplace(mark, marks.flag_of(mark));
  for (const std::string& mark : marks.marks) {
    for (const std::string& form : letter_cases(mark)) spellings.emplace(form, marks.flag_of(mark));
  }
  return spellings;
}

std::vector<double> missing_numbers(const ModelData& model, const Feature& feature) {
  return MissingMarkers(model.spec.data.cells, feature).numbers();
}

Error text_is_not_exported(const ModelData& model) {
  std::string flags;
  for (const Feature& feature : model.preprocessing.features) {
    if (feature.is_text()) flags += " --ignore " + quote(feature.name);
  }
  return {Failure::usage, "a model of free text cannot be exported",
          "predict with vnet predict or vnet::Predictor, or train again with" + flags};
}

std::optional<std::size_t> image_width(const ModelData& model) {
  const Preprocessing& preprocessing = model.preprocessing;
  if (!preprocessing.takes_images) return std::nullopt;
  return preprocessing.file_columns - preprocessing.targets.columns.size();
}

}  // namespace vnet
