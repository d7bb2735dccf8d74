#pragma once

#include "vnet/use/explain/tracer.hpp"

namespace vnet {

/// A first affine layer sums over its inputs. So this tracer only adds a player's share to those
/// sums, and runs the layers after it. Returns null if an earlier step mixes the players, or if
/// the model's outputs need the whole row. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Tracer> trace_by_shortcut(const ModelData& model, std::size_t member,
                                                        std::span<const Subject> background,
                                                        const Players& players);

}  // namespace vnet
