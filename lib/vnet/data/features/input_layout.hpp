#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "vnet/data/features/preprocessing.hpp"

namespace vnet {

/// A block, and its place among the network's inputs.
struct PlacedBlock {
  const InputBlock* block;
  std::size_t first, width;
  std::size_t feature;  ///< The index of the feature that it reads, or of the first of several.
  std::span<const std::size_t> joint_features{};  ///< A joint block reads all of these.

  template <class... Types>
  [[nodiscard]] bool is() const {
    return holds<Types...>(*block);
  }
  /// The block if it is of that type, and else null.
  template <class Wanted>
  [[nodiscard]] const Wanted* as() const {
    return std::get_if<Wanted>(block);
  }
  /// An Embedding has a vector for each of so many levels, unless the input is no level's index.
  [[nodiscard]] std::size_t embedded_levels() const {
    if (const auto* const lookup = as<block::Lookup>()) return lookup->levels;
    const auto* const codes = as<block::Codes>();
    return codes != nullptr && codes->is_embedded ? codes->values.size() : 0;
  }
};

/// The one place where the offsets of inputs are worked out. It points at the blocks, which must
/// not change while it is in use.
class InputLayout {
 public:
  explicit InputLayout(const Preprocessing& preprocessing)
      : InputLayout(preprocessing.features, preprocessing.joint_blocks) {}

  InputLayout(std::span<const Feature> features, std::span<const InputBlock> joint_blocks) {
    for (std::size_t i = 0; i < features.size(); ++i) {
      for (const InputBlock& any : features[i].blocks) add(any, i);
      starts_.push_back({blocks_.size(), width_});
    }
    for (const InputBlock& any : joint_blocks) {
      const std::span read = std::visit([](const auto& one) { return features_of(one); }, any);
      add(any, read.front()).joint_features = read;
    }
  }

  [[nodiscard]] std::span<const PlacedBlock> blocks() const { return blocks_; }
  [[nodiscard]] std::span<const PlacedBlock> blocks_of(std::size_t feature) const {
    return blocks().first(starts_[feature + 1].block).subspan(starts_[feature].block);
  }
  [[nodiscard]] std::span<const PlacedBlock> joint_blocks() const {
    return blocks().subspan(starts_.back().block);
  }

  /// A feature's first input. For the index after the last, this is where the features end.
  [[nodiscard]] std::size_t start_of(std::size_t feature) const { return starts_[feature].input; }
  [[nodiscard]] std::size_t joint_width() const { return width_ - starts_.back().input; }
  [[nodiscard]] std::size_t width() const { return width_; }

 private:
  struct Start {
    std::size_t block, input;
  };

  static std::span<const std::size_t> features_of(const auto& one) {
    if constexpr (requires { one.features; }) return one.features;
    return {};
  }

  PlacedBlock& add(const InputBlock& any, std::size_t feature) {
    blocks_.push_back({&any, width_, width_of(any), feature});
    width_ += blocks_.back().width;
    return blocks_.back();
  }

  std::vector<PlacedBlock> blocks_;
  std::vector<Start> starts_{Start{}};
  std::size_t width_ = 0;
};

}  // namespace vnet
