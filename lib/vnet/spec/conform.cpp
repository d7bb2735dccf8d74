#include "vnet/spec/conform.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/spec/foreign_words.hpp"

namespace vnet {
namespace {

std::string describe(const Shape::Range& range) {
  std::string text = range.whole ? "a whole number" : "a number";
  if (std::isfinite(range.low)) {
    text += fmt::format(
        range.includes_low ? fmt::runtime(" of at least {}") : fmt::runtime(" above {}"),
        range.low);
  }
  if (range.high < 1e15) {
    text += fmt::format(" and {} {:.0f}", range.includes_high ? "at most" : "below", range.high);
  }
  return text;
}

std::vector<std::string> keys_of(std::span<const Field> fields) {
  std::vector<std::string> keys;
  for (const Field& field : fields) keys.push_back(field.key);
  return keys;
}

std::vector<std::string> types_of(std::span<const Variant> variants) {
  std::vector<std::string> types;
  for (const Variant& variant : variants) {
    if (!variant.type.empty()) types.push_back(variant.type);
  }
  return types;
}

std::string describe(const Shape& shape) {
  std::vector<std::string> forms;
  if (shape.flag) forms.emplace_back("true or false");
  if (shape.number) forms.push_back(describe(*shape.number));
  if (shape.text) forms.emplace_back("text in quotes");
  if (!shape.words.empty()) forms.push_back(quote_list(shape.words));
  if (!shape.item.empty()) forms.emplace_back("a list");
  if (!shape.entry.empty()) forms.emplace_back("an object");
  if (!shape.fields.empty())
    forms.push_back("an object with keys among " + quote_list(keys_of(shape.fields), 6));
  if (shape.layer || !shape.variants.empty()) forms.emplace_back("a name or an object with a type");
  return join(forms, " or ");
}

bool contains(const Shape::Range& range, double x) {
  return (range.includes_low ? x >= range.low : x > range.low) &&
         (range.includes_high ? x <= range.high : x < range.high) &&
         (!range.whole || x == std::floor(x));
}

// A key of the config's sections.
struct Home {
  Spot spot;
  const Field* field;

  [[nodiscard]] std::string hint_for(const Json& value) const {
    std::string text = value.is_structured() ? "..." : shortened(compact_json(value), 60);
    for (std::size_t i = spot.steps.size(); i-- > 0;)
      text = fmt::format(R"({{"{}": {}}})", spot.steps[i], text);
    return fmt::format("did you mean {}, as in {}?", spot.path, text);
  }
};

// Where a key or a path does belong, such as `train.epochs` for `epochs`. The outermost wins.
std::optional<Home> home_of(const std::string& key, const Shape& config) {
  std::vector<Home> homes;
  for (const Field& field : config.fields) homes.push_back({Spot().key(field.key), &field});
  for (std::size_t i = 0; i < homes.size(); ++i) {
    Home home = homes[i];  // It is a copy, since the list grows.
    if (same_name(home.field->key, key) || home.spot.path == key) return home;
    const Shape& shape = home.field->shape;
    for (const Field& field : shape.variants.empty() ? shape.fields : shape.variants.front().fields)
      homes.push_back({home.spot.key(field.key), &field});
  }
  return std::nullopt;
}

// The keys that one object may have.
struct Allowed {
  std::span<const Field> fields;
  std::string type{};
  std::span<const Variant> other_types{};
  KeyScope scope = KeyScope::other;
  bool is_guessed = false;  // Whether the type stands in for one that was refused.

  [[nodiscard]] const Field* find(const std::string& key) const {
    // In Keras this key applies the activation, and in a DenseLayer it would pass and do nothing.
    if (is_guessed && key == "activation") return nullptr;
    const auto found = std::ranges::find(fields, key, &Field::key);
    return found == fields.end() ? nullptr : &*found;
  }
  [[nodiscard]] std::vector<std::string> types_with(const std::string& key) const {
    std::vector<std::string> types;
    for (const Variant& variant : other_types) {
      if (!variant.type.empty() && std::ranges::count(variant.fields, key, &Field::key) > 0)
        types.push_back(variant.type);
    }
    return types;
  }
};

// What a key that is not allowed was probably meant to be.
struct Guess {
  std::string hint;
  const Field* field = nullptr;  // That its value should fit.
};

class Conformer {
 public:
  Conformer(const Shape& whole, LayerTypes layer_types, Faults& faults)
      : whole_(&whole), layer_types_(layer_types), faults_(&faults) {}

  Json value(const Json& json, const Shape& shape, const Spot& spot) {
    if (shape.anything || (json.is_boolean() && shape.flag)) return json;
    if (json.is_number() && shape.number && contains(*shape.number, json.get<double>())) {
      if (!shape.number->whole || !json.is_number_float()) return json;
      const double x = json.get<double>();
      if (x < 0) return static_cast<std::int64_t>(x);
      if (x <= 0x1p53) return static_cast<std::uint64_t>(x);
    }
    if (json.is_string() || json.is_object()) {
      if (shape.layer) return layer(json, spot);
      if (!shape.variants.empty()) return typed(json, shape.variants, spot, KeyScope::other);
    }
    if (json.is_string() && (shape.text || !shape.words.empty())) return word(json, shape, spot);
    if (json.is_array() && !shape.item.empty()) return list(json, shape.item.front(), spot);
    if (json.is_object() && !shape.entry.empty()) return map(json, shape.entry.front(), spot);
    if (json.is_object() && !shape.fields.empty()) return object(json, {shape.fields}, spot);
    return refuse(
        spot, "cannot be " + shortened(compact_json(json), 60),
        advice_on_value(spot.path, json, shape.layer).value_or("make it " + describe(shape)));
  }

 private:
  [[nodiscard]] bool has_enough() const { return faults_->size() >= limits::config_errors; }

  // Returns the null that stands for the value.
  Json refuse(const Spot& spot, const std::string& complaint, std::string hint) {
    if (!has_enough()) faults_->push_back(spot.fault(complaint, std::move(hint)));
    return nullptr;
  }

  Json word(const Json& json, const Shape& shape, const Spot& spot) {
    const auto& text = json.get_ref<const std::string&>();
    for (const std::string& known : shape.words) {
      if (same_name(known, text)) return known;
    }
    if (shape.text) return json;
    const NameMeaning meant = meaning_of_name(text, shape.words);
    const bool only_words = !shape.number && !shape.flag && shape.entry.empty();
    return refuse(spot, "cannot be " + quote(text),
                  only_words || !meant.name.empty() ? meant.hint : "make it " + describe(shape));
  }

  Json list(const Json& json, const Shape& item, const Spot& spot) {
    Json result = Json::array();
    for (std::size_t i = 0; i < json.size() && !has_enough(); ++i) {
      if (spot.path == "members") layers_ = 0;  // the limit is for each network
      result.push_back(value(json[i], item, spot.item(i)));
    }
    return result;
  }

  Json map(const Json& json, const Shape& entry, const Spot& spot) {
    Json result = Json::object();
    for (const auto& [key, element] : json.items()) {
      if (element.is_null() || has_enough()) continue;
      if (Json own = value(element, entry, spot.key(key)); !own.is_null())
        append_key(result, key, std::move(own));
    }
    return result;
  }

  [[nodiscard]] Guess guess_at(const std::string& key, const Json& element,
                               const Allowed& allowed) const {
    const auto asking_for = [](const Field& field) {
      return Guess{fmt::format("did you mean {}?", quote(field.key)), &field};
    };
    KeyMeaning meaning = meaning_of_key(key, allowed.scope);
    meaning.keys.push_back(key);
    for (const std::string& meant : meaning.keys) {
      for (const Field& field : allowed.fields) {
        if (same_name(field.key, meant)) return asking_for(field);
      }
    }
    if (!meaning.advice.empty()) return {meaning.advice};
    if (allowed.scope == KeyScope::layer) meaning.keys.clear();  // Its keys belong nowhere else.
    for (const std::string& meant : meaning.keys) {
      if (const std::vector<std::string> types = allowed.types_with(meant); !types.empty())
        return {fmt::format("leave it out, or choose a type that has {}: {}", meant,
                            quote_list(types))};
      const std::optional<Home> home = home_of(meant, *whole_);
      if (!home) continue;
      return allowed.find(home->field->key) == home->field
                 ? asking_for(*home->field)
                 : Guess{home->hint_for(element), home->field};
    }
    const std::vector<std::string> keys = keys_of(allowed.fields);
    return {suggest(key, keys), allowed.find(nearest(key, keys).value_or(""))};
  }

  void refuse_activation(const Json& given, const Spot& spot) {
    const std::string name =
        given.is_string() ? meaning_of_name(given.get<std::string>(), types_of(layer_types_)).name
                          : "ReLU";
    refuse(spot, "would apply no activation",
           name == "Linear" || name == "Identity"
               ? "leave it out"
               : fmt::format("leave it out, and put {} after this layer, as an entry of its own",
                             quote(name.empty() ? "ReLU" : name)));
  }

  // Refuses a key, and checks its value as that of the key that was meant. Adds that to `meant`.
  void stray(const std::string& key, const Json& element, const Allowed& allowed, const Spot& spot,
             std::set<std::string>& meant) {
    if (has_enough()) return;
    if (allowed.scope == KeyScope::layer && key == "activation")
      return refuse_activation(element, spot);
    const std::string complaint =
        allowed.type.empty() ? "is not a key that vnet knows" : "is not a key of " + allowed.type;
    if (element.is_object() && is_wrapper(key)) {
      refuse(spot, complaint, "remove it and its braces, so that its keys stand one level higher");
      for (const auto& [inner, content] : element.items()) {
        if (content.is_null()) continue;
        const Field* const field = allowed.find(inner);
        if (field == nullptr) stray(inner, content, allowed, spot.key(inner), meant);
        if (field != nullptr) value(content, field->shape, spot.key(inner));
        meant.insert(inner);
      }
      return;
    }
    const Guess guess = guess_at(key, element, allowed);
    refuse(spot, complaint, guess.hint);
    if (guess.field == nullptr) return;
    meant.insert(guess.field->key);
    value(element, guess.field->shape, spot);
  }

  Json object(const Json& json, const Allowed& allowed, const Spot& spot) {
    Json given = Json::object();
    std::set<std::string> meant;
    for (const auto& [key, element] : json.items()) {
      if (element.is_null()) continue;
      if (const Field* const field = allowed.find(key)) {
        given[key] = value(element, field->shape, spot.key(key));
      } else {
        stray(key, element, allowed, spot.key(key), meant);
      }
    }
    Json result = Json::object();
    if (!allowed.type.empty()) result["type"] = allowed.type;
    for (const Field& field : allowed.fields) {
      if (given.contains(field.key)) {
        if (!given[field.key].is_null()) result[field.key] = std::move(given[field.key]);
      } else if (!field.if_absent.empty() && !meant.contains(field.key)) {
        refuse({spot.key(field.key).path, spot.steps}, "is missing", field.if_absent);
      }
    }
    return result;
  }

  // Checks the options of a type that was refused, as those of the type that was meant.
  Json options_of_guess(const Json& options, const std::string& type,
                        std::span<const Variant> variants, const Spot& spot, KeyScope scope) {
    if (type.empty()) return nullptr;
    const Variant& variant = *std::ranges::find(variants, type, &Variant::type);
    if (variant.fields.empty() || !options.is_object()) return {{"type", type}};
    return object(options, {variant.fields, type, variants, scope, true}, spot);
  }

  Json untyped_layer(const Json& json, const Spot& spot) {
    const std::vector<std::string> types = types_of(layer_types_);
    const auto refuse_with = [&](std::string hint) {
      return refuse({spot.key("type").path, spot.steps}, "is missing", std::move(hint));
    };
    for (const auto& entry : json.items()) {
      const std::vector<std::string> keys = meaning_of_key(entry.key(), KeyScope::layer).keys;
      if (std::ranges::count(keys, "n_neurons") == 0) continue;
      refuse_with(R"(add "type": "DenseLayer")");
      return options_of_guess(json, "DenseLayer", layer_types_, spot, KeyScope::layer);
    }
    const std::string key = json.size() == 1 ? json.begin().key() : "";
    const std::string type = key.empty() ? "" : meaning_of_name(key, types).name;
    if (type.empty() || type == "Identity") return refuse_with(suggest("", types));
    const std::vector<std::string> keys =
        keys_of(std::ranges::find(layer_types_, type, &Variant::type)->fields);
    refuse_with(fmt::format(R"(write {{"type": "{}"}}{})", type,
                            keys.empty() ? "" : ", with keys among " + quote_list(keys, 2)));
    return options_of_guess(json.front(), type, layer_types_, spot.key(key), KeyScope::layer);
  }

  Json typed(const Json& json, std::span<const Variant> variants, const Spot& spot,
             KeyScope scope) {
    Json options = json.is_object() ? json : Json::object();
    std::string key = "type";
    if (json.is_object() && json.value(key, Json()).is_null()) {
      const std::string other = key_with_type(json).value_or("");
      // A layer may have a name of its own.
      const bool is_type =
          !other.empty() &&
          (scope != KeyScope::layer ||
           !meaning_of_name(json[other].get<std::string>(), types_of(variants)).name.empty());
      if (is_type) refuse(spot.key(other), "cannot give the type", R"(did you mean "type"?)");
      if (is_type) key = other;
    }
    const Json type = json.is_object() ? json.value(key, Json()) : json;
    options.erase("type");
    options.erase(key);
    const std::string name = type.is_string() ? type.get<std::string>() : compact_json(type);
    for (const Variant& variant : variants) {
      const bool named = same_name(variant.type, name) ||
                         (!variant.alias.empty() && same_name(variant.alias, name));
      if (variant.type.empty() ? type.is_null() : named)
        return object(options, {variant.fields, variant.type, variants, scope}, spot);
    }
    if (type.is_null()) return untyped_layer(options, spot);  // All else may go without a type.
    const NameMeaning meant = meaning_of_name(name, types_of(variants));
    refuse(json.is_object() ? spot.key(key) : spot, "cannot be " + quote(name), meant.hint);
    return options_of_guess(options, meant.name, variants, spot, scope);
  }

  Json layer(const Json& json, const Spot& spot) {
    if (++layers_ > limits::layers) {
      throw Error(Failure::usage, "layers has more than " + counted(limits::layers, "layer"),
                  "use fewer");
    }
    return typed(json, layer_types_, spot, KeyScope::layer);
  }

  const Shape* whole_;
  LayerTypes layer_types_;
  Faults* faults_;
  std::size_t layers_ = 0;
};

}  // namespace

Json conform(const Json& config, const Shape& shape, LayerTypes layer_types, Faults& faults) {
  return Conformer(shape, layer_types, faults).value(config, shape, {});
}

}  // namespace vnet
