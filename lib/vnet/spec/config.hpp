#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "vnet/spec/fault.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// A config as it was written, not yet checked. Immutable: each change gives a new one.
class Config {
 public:
  Config();
  explicit Config(Json document, std::string name = {});

  /// Makes the paths in it relative to the working directory instead of the file.
  [[nodiscard]] static Config load(const std::filesystem::path& file);
  [[nodiscard]] static Config parse(std::string_view text);

  /// `path=value`, where the value is JSON or else text: `layers.0.n_neurons=64`.
  [[nodiscard]] Config with_assignment(std::string_view assignment) const;
  [[nodiscard]] Config with(std::string_view path, const Json& value) const;
  [[nodiscard]] Config with_text(std::string_view path, const std::string& text) const;
  /// Adds to the list at `path`.
  [[nodiscard]] Config with_item(std::string_view path, const std::string& text) const;
  /// Takes from `defaults` whatever this config leaves out.
  [[nodiscard]] Config with_defaults(const Json& defaults) const;

  [[nodiscard]] const Json& document() const { return *document_; }
  /// The file that it came from, or empty.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// For a caller that puts the file's name before errors itself.
  [[nodiscard]] Config unnamed() const;

  /// One error for all the faults, each with its line if the text still has that value.
  [[nodiscard]] Error error_for(const Faults& faults) const;

 private:
  [[nodiscard]] Config changed_to(Json document) const;

  std::shared_ptr<const Json> document_;
  std::string name_;
  std::shared_ptr<const std::string> text_;  // As it was written, or null.
};

}  // namespace vnet
