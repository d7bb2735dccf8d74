#include "arguments.hpp"

#include <fmt/format.h>

#include "boundary.hpp"

namespace vnet::c {

Arguments::Arguments(std::string command, std::string_view request,
                     std::span<const vnet_input> inputs)
    : command_(std::move(command)), inputs_(inputs) {
  try {
    request_ = parse_json(request);
  } catch (const Error& error) {
    throw error.within("the request");
  }
  if (!request_.is_object())
    throw Error(Failure::usage, "the request is no JSON object", "pass {} if it has no keys");
  for (const vnet_input& one : inputs) {
    const std::string_view name = required(one.name, "inputs[].name");
    const auto is_namesake = [&](const vnet_input& other) { return other.name == name; };
    if ((one.table == nullptr) == (one.model == nullptr) ||
        std::any_of(inputs.data(), &one, is_namesake))
      throw Error(Failure::usage,
                  fmt::format("the input {} is not one table or one model", quote(name)),
                  "give each input once, with one of its two pointers and NULL for the other");
  }
}

const Json* Arguments::find(const char* key) {
  if (std::ranges::count(known_keys_, key) == 0) known_keys_.emplace_back(key);
  const auto found = request_.find(key);
  return found == request_.end() || found->is_null() ? nullptr : &*found;
}

Error Arguments::refusal(const char* key, const char* wanted) const {
  return {Failure::usage,
          fmt::format("{} is {}, but {} takes {}", key,
                      shortened(compact_json(request_.at(key)), 40), command_, wanted),
          "correct it, or leave it out"};
}

void Arguments::take(const char* key, bool& member) {
  const Json* const value = find(key);
  if (value == nullptr) return;
  if (!value->is_boolean()) throw refusal(key, "true or false");
  value->get_to(member);
}

void Arguments::take(const char* key, double& member) {
  const Json* const value = find(key);
  if (value == nullptr) return;
  if (!value->is_number()) throw refusal(key, "a number");
  value->get_to(member);
}

void Arguments::take(const char* key, std::size_t& member) {
  const Json* const value = find(key);
  if (value == nullptr) return;
  if (!value->is_number_unsigned()) throw refusal(key, "a whole number of at least 0");
  value->get_to(member);
}

void Arguments::take(const char* key, std::string& member) {
  const Json* const value = find(key);
  if (value == nullptr) return;
  if (!value->is_string()) throw refusal(key, "a text");
  value->get_to(member);
}

void Arguments::take(const char* key, Path& member) {
  if (find(key) == nullptr) return;
  std::string text;
  take(key, text);
  // The system would take a NUL for the end of the path, and so open another file.
  if (text.empty() || find_invalid_utf8(text)) throw refusal(key, "a path");
  member = path_from_utf8(text);
}

void Arguments::take(const char* key, std::vector<std::string>& member) {
  const Json* const value = find(key);
  if (value == nullptr) return;
  if (value->is_object() ||
      !std::all_of(value->begin(), value->end(), std::mem_fn(&Json::is_string)))
    throw refusal(key, "a list of texts");
  for (const Json& text : *value) member.push_back(text.get<std::string>());
}

std::optional<std::string> Arguments::choice(const char* key,
                                             const std::vector<std::string>& names) {
  std::optional<std::string> name;
  take(key, name);
  if (name && std::ranges::none_of(names, std::bind_front(same_name, *name)))
    throw refusal(key, ("one of " + quote_list(names)).c_str());
  return name;
}

template <class Handle>
const Handle* Arguments::input(const char* name, const Handle* vnet_input::* kind,
                               std::vector<std::string>& known) {
  const auto found = std::ranges::find(inputs_, known.emplace_back(name), &vnet_input::name);
  return found != inputs_.end() ? (*found).*kind : nullptr;
}

void Arguments::take(const char* name, const DataColumns*& table) {
  const vnet_table* const found = input(name, &vnet_input::table, known_tables_);
  if (found != nullptr) table = &found->columns;
}

void Arguments::take(const char* name, std::optional<Model>& model) {
  const vnet_model* const found = input(name, &vnet_input::model, known_models_);
  if (found != nullptr) model = found->model;
}

const vnet_model& Arguments::model() {
  const vnet_model* const found = input("model", &vnet_input::model, known_models_);
  if (found != nullptr) return *found;
  throw Error(Failure::usage, command_ + " needs a model", R"(pass one as the input "model")");
}

void Arguments::finish() const {
  const auto check = [&](const char* kind, const std::string& name, const auto& known) {
    if (std::ranges::count(known, name) > 0) return;
    throw Error(Failure::usage, fmt::format("{} takes no {} {}", command_, kind, quote(name)),
                known.empty() ? "leave it out" : suggest(name, known));
  };
  for (const auto& entry : request_.items()) check("key", entry.key(), known_keys_);
  for (const vnet_input& one : inputs_) {
    check(one.table != nullptr ? "table" : "model", one.name,
          one.table != nullptr ? known_tables_ : known_models_);
    if (!request_.value(one.name, Json()).is_null())
      throw Error(Failure::usage, quote(one.name) + " is both a key of the request and an input",
                  "leave one of them out");
  }
}

}  // namespace vnet::c
