#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "vnet/spec/conform.hpp"
#include "vnet/spec/write_spec.hpp"

// What the keys of a config are declared with. Checking, the schema, reading and writing all follow
// from one `key`. Checkpoints hold a digest of what is written, so a table keeps its order.
namespace vnet::keys {

using namespace shape;  // NOLINT(google-build-using-namespace): part of this vocabulary

/// The JSON has been through `conform`, so its type is known to be right.
template <class Value>
using Read = std::function<void(const Json&, Value&, LayerTypes)>;
/// Null leaves the key out.
template <class Value>
using Write = std::function<Json(const Value&, SpecScope)>;

/// How a config spells a value.
template <class Value>
struct Form {
  Shape shape;
  Read<Value> read;
  Write<Value> write;
};

/// A key of a config, bound to a member of `Owner`. Tables are joined by copying as a program
/// starts, so copies share whatever is nested.
template <class Owner>
struct Key {
  std::shared_ptr<const Field> field;
  Read<Owner> read;
  Write<Owner> write;
};

template <class Owner>
using Keys = std::vector<Key<Owner>>;

/// From `Value read(const Json&)` and `Json write(const Value&)`.
template <class Value>
Form<Value> form(Shape shape, auto read, auto write) {
  return {std::move(shape), [=](const Json& json, Value& value, LayerTypes) { value = read(json); },
          [=](const Value& value, SpecScope) -> Json { return write(value); }};
}

template <class Value>
Value plain_value(const Json& json) {
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    Value texts;  // nlohmann iterates a plain value as a list of one
    for (const Json& item : json) texts.push_back(plain_value<std::string>(item));
    return texts;
  } else if constexpr (std::is_same_v<Value, std::string>) {
    // Columns, labels and markers may be written as numbers.
    return json.is_string() ? json.get<std::string>() : compact_json(json);
  } else {
    return json.get<Value>();
  }
}

/// The form of a member, given its shape, its names, or the form of what it may hold.
template <class Member, class Value>
Form<Member> form_of(Form<Value> inner) {
  if constexpr (std::is_same_v<Member, Value>) {
    return inner;
  } else {
    return {std::move(inner.shape),
            [read = std::move(inner.read)](const Json& json, Member& member, LayerTypes types) {
              read(json, member.emplace(), types);
            },
            [write = std::move(inner.write)](const Member& member, SpecScope scope) {
              return member ? write(*member, scope) : Json();
            }};
  }
}

template <class Member, class Enum, std::size_t count>
Form<Member> form_of(const Names<Enum, count>& names) {
  const auto read = [names](const Json& json) { return names.parse(json.get<std::string>()); };
  return form_of<Member>(form<Enum>(one_of(names.all()), read, names));
}

template <class Member>
Form<Member> form_of(Shape shape) {
  if constexpr (requires(Member member) { member.has_value(); }) {
    return form_of<Member>(form_of<typename Member::value_type>(std::move(shape)));
  } else {
    return form<Member>(std::move(shape), plain_value<Member>, std::identity());
  }
}

/// A key whose form reaches several members of its owner.
template <class Owner>
Key<Owner> key(std::string name, Form<Owner> form, std::string meaning,
               std::string if_absent = {}) {
  Field field{std::move(name), std::move(form.shape), std::move(meaning), {}, std::move(if_absent)};
  return {std::make_shared<const Field>(std::move(field)), std::move(form.read),
          std::move(form.write)};
}

enum class Written : std::uint8_t { unless_default, always };

/// `spelling` is a Shape for a flag, a number, a path or texts, the Names of an enum, or a Form.
template <class Owner, class Member>
Key<Owner> key(std::string name, Member Owner::* member, auto spelling, std::string meaning,
               Written written = Written::unless_default) {
  Form<Member> value = form_of<Member>(std::move(spelling));
  const auto read = [member, read = value.read](const Json& json, Owner& owner, LayerTypes types) {
    read(json, owner.*member, types);
  };
  const auto write = [member, written, write = value.write](const Owner& owner, SpecScope scope) {
    const Json json = write(owner.*member, scope);
    return written == Written::always || json != write(Owner().*member, scope) ? json : Json();
  };
  return key<Owner>(std::move(name), {std::move(value.shape), read, write}, std::move(meaning));
}

/// Writes `value_of(owner)` instead, for a key whose value depends on others.
template <class Owner>
Key<Owner> written_as(auto value_of, Key<Owner> key) {
  key.write = [=](const Owner& owner, SpecScope) -> Json { return std::invoke(value_of, owner); };
  return key;
}

/// Keeps these keys out of a model.
template <class Owner>
Keys<Owner> config_only(Keys<Owner> keys) {
  for (Key<Owner>& key : keys) {
    key.write = [write = std::move(key.write)](const Owner& owner, SpecScope scope) {
      return scope == SpecScope::config ? write(owner, scope) : Json();
    };
  }
  return keys;
}

/// The keys of a member struct, as keys of its owner.
template <class Owner, class Part>
Keys<Owner> within(Part Owner::* part, Keys<Part> keys) {
  Keys<Owner> owned;
  for (Key<Part>& key : keys) {
    owned.push_back(
        {std::move(key.field),
         [part, read = std::move(key.read)](const Json& json, Owner& owner, LayerTypes types) {
           read(json, owner.*part, types);
         },
         [part, write = std::move(key.write)](const Owner& owner, SpecScope scope) {
           return write(owner.*part, scope);
         }});
  }
  return owned;
}

template <class Owner>
Keys<Owner> operator+(Keys<Owner> first, Keys<Owner> second) {
  for (Key<Owner>& key : second) first.push_back(std::move(key));
  return first;
}

/// An object with these keys. Reading leaves the members of absent ones as they are.
template <class Owner>
Form<Owner> section(Keys<Owner> keys) {
  std::vector<Field> fields;
  for (const Key<Owner>& key : keys) fields.push_back(*key.field);
  const auto table = std::make_shared<const Keys<Owner>>(std::move(keys));
  return {object(std::move(fields)),
          [table](const Json& json, Owner& owner, LayerTypes types) {
            for (const auto& [field, read, write] : *table) {
              if (json.contains(field->key)) read(json[field->key], owner, types);
            }
          },
          [table](const Owner& owner, SpecScope scope) {
            Json json = Json::object();
            for (const auto& [field, read, write] : *table) {
              if (Json value = write(owner, scope); !value.is_null())
                json[field->key] = std::move(value);
            }
            return json;
          }};
}

/// Calls `check(value)` after reading, for a rule that no shape can state.
template <class Value>
Form<Value> checked(Form<Value> form, auto check) {
  form.read = [check, read = std::move(form.read)](const Json& json, Value& value,
                                                   LayerTypes types) {
    read(json, value, types);
    check(value);
  };
  return form;
}

// The sections, from data_keys.cpp and training_keys.cpp. spec_keys.cpp joins them.

[[nodiscard]] Form<DataSpec> data_form();
/// `loss`, `optimizer` and `train`.
[[nodiscard]] Keys<Spec> training_keys();
/// Adds what a member may override of those to its own keys.
[[nodiscard]] Shape with_training_overrides(Shape member);

}  // namespace vnet::keys
