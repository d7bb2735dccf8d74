#pragma once

#include "vnet/core/files.hpp"
#include "vnet/core/names.hpp"

#include "handles.hpp"

namespace vnet::c {

/// The keys of a request's JSON and the named inputs, which a command takes one by one. A member
/// whose key is absent or null keeps its value.
class Arguments {
 public:
  /// The inputs must outlive it.
  Arguments(std::string command, std::string_view request, std::span<const vnet_input> inputs);

  void take(const char* key, bool& member);
  void take(const char* key, double& member);
  void take(const char* key, std::size_t& member);
  void take(const char* key, std::string& member);
  void take(const char* key, Path& member);
  /// A lone text stands for a list of one.
  void take(const char* key, std::vector<std::string>& member);
  template <class Value>
  void take(const char* key, std::optional<Value>& member) {
    if (find(key) != nullptr) take(key, member.emplace());
  }
  template <class Member, class Enum, std::size_t count>
  void take(const char* key, Member& member, const Names<Enum, count>& names) {
    if (const std::optional<std::string> name = choice(key, names.all()))
      member = names.parse(*name);
  }

  /// These take an input.
  void take(const char* name, const DataColumns*& table);
  void take(const char* name, std::optional<Model>& model);
  /// Takes the input `model`, which must be there.
  [[nodiscard]] const vnet_model& model();

  /// Gives null if the key is absent or null.
  [[nodiscard]] const Json* find(const char* key);

  /// Refuses the keys and the inputs that have not been taken.
  void finish() const;

 private:
  [[nodiscard]] Error refusal(const char* key, const char* wanted) const;
  [[nodiscard]] std::optional<std::string> choice(const char* key,
                                                  const std::vector<std::string>& names);
  template <class Handle>
  [[nodiscard]] const Handle* input(const char* name, const Handle* vnet_input::* kind,
                                    std::vector<std::string>& known);

  std::string command_;
  Json request_;
  std::span<const vnet_input> inputs_;
  std::vector<std::string> known_keys_, known_tables_, known_models_;
};

}  // namespace vnet::c
