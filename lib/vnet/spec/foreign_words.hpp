#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/spec/json.hpp"

// What users of Keras, PyTorch and scikit-learn write in a config, and what vnet has for it. These
// words only ever lead to a hint, so there stays one way to write each thing.
namespace vnet {

/// Layers have words of their own: `alpha` and `size` mean something else in them.
enum class KeyScope : std::uint8_t { layer, other };

struct KeyMeaning {
  std::vector<std::string> keys;  ///< Those that it may stand for. Some are whole paths.
  std::string advice;             ///< What to do if it stands for none.
};

/// Both parts are empty for a key that no other tool is known to have.
[[nodiscard]] KeyMeaning meaning_of_key(const std::string& key, KeyScope scope);

/// Whether the key only wraps other keys, as `model` and `params` do.
[[nodiscard]] bool is_wrapper(const std::string& key);

/// The key that seems to hold an object's type in place of `type`, such as `class_name`.
[[nodiscard]] std::optional<std::string> key_with_type(const Json& object);

struct NameMeaning {
  std::string name;  ///< The choice that was probably meant, or empty.
  std::string hint;
};

/// For a type or a word that is none of the choices.
[[nodiscard]] NameMeaning meaning_of_name(const std::string& name,
                                          std::span<const std::string> choices);

/// What to write for a value of the wrong form, at the paths where other tools have such a value.
[[nodiscard]] std::optional<std::string> advice_on_value(const std::string& path, const Json& value,
                                                         bool is_layer);

}  // namespace vnet
