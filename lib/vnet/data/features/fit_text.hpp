#pragma once

#include <memory>

#include "vnet/data/features/cross_fitting.hpp"
#include "vnet/data/features/lookups.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

struct FittedText {
  std::shared_ptr<const TextModel> model;
  std::shared_ptr<const CrossFit> cross_fit;
};

/// For the feature of this index. The text columns of a table share the limit on a model's size.
[[nodiscard]] FittedText fit_text(const Table& table, std::size_t feature,
                                  const Supervision& supervision, bool has_classes,
                                  std::size_t threads);

}  // namespace vnet
