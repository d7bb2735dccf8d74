#pragma once

#include <list>
#include <span>
#include <vector>

#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// Scores rows that each differ from the last in a few inputs. A first affine layer sums over its
/// inputs, so a change costs only its own share of that sum, however wide the rows are.
class Shortcut {
 public:
  /// What reaches each member's first affine layer.
  using Fronts = std::vector<Array>;

  /// Whether no layer before that one mixes inputs, and none after it looks back at them.
  [[nodiscard]] static bool suits(const ModelData& model);

  /// `model` must outlive it. At most `capacity` visits wait for their outputs.
  Shortcut(const ModelData& model, std::size_t capacity);

  [[nodiscard]] Fronts fronts_of(std::span<const float> inputs);
  /// Changes the inputs from `first` up to `end` to those of another row.
  void take(std::size_t first, std::size_t end, const Fronts& row);
  /// Notes the row as it is now, in this place.
  void visit(std::size_t place);
  /// For the first places, as `Scorer::outputs` gives them.
  [[nodiscard]] Array outputs(std::size_t count);

 private:
  // Some of a member's layers, as a network of their own.
  struct Subnetwork {
    Members network;
    Parameters parameters;
    Scorer scorer;

    Subnetwork(Members layers, Backend& backend, const LossOptions& loss, const Targets& targets);
  };
  struct Member {
    Subnetwork front, tail;
    Array weights;                           // of the affine layer, as (inputs, outputs)
    std::vector<std::size_t> first_outputs;  // of the front, for each input and for their end
    std::vector<float> reached;              // the front's outputs that `sums` holds
    std::vector<double> sums;
    Dataset visits;
    float share;

    Member(const ModelData& model, std::size_t index, Backend& backend, std::size_t capacity);
  };

  std::unique_ptr<Backend> backend_;
  std::list<Member> members_;
};

}  // namespace vnet
