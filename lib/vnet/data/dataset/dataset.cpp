#include "vnet/data/dataset/dataset.hpp"

#include "vnet/core/math.hpp"
#include "vnet/data/features/output_frames.hpp"
#include "vnet/data/features/panel_rows.hpp"
#include "vnet/data/targets/encoding.hpp"

namespace vnet {
namespace {

// Calls `visit(the array's first value, its width)` for each part of a record.
template <class Data, class Visit>
void for_each_part(Data& data, const Visit& visit) {
  if (data.pixels) visit(data.pixels->data(), data.pixels->shape(1));
  visit(data.inputs.data(), data.inputs.shape(1));
  visit(data.targets.data(), data.targets.shape(1));
  visit(data.truth.data(), data.truth.shape(1));
  visit(data.weights.data(), data.weights.shape(1));
  visit(data.member_inputs.data(), data.member_inputs.shape(1));
  visit(data.naive.data(), data.naive.shape(1));
  visit(data.facts.data(), data.facts.empty() ? 0 : 1);
}

Truth naive_forecasts(const Panel& panel, const Table& table, const Truth& truth,
                      const Encoder& encoder) {
  const SeriesRows rows = place_rows(panel, table, truth, encoder);
  Truth naive = Truth::from_shape({table.rows, naive_kinds * panel.targets.size()});
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t i = 0; i < panel.targets.size(); ++i) {
      const TargetPast& past = panel.targets[i];
      write_naive_forecasts(past.outlooks[rows.series[row]], rows, row, past,
                            encoder.preprocessing().targets, i, &naive(row, 0));
    }
  }
  return naive;
}

}  // namespace

Dataset Dataset::with_rows(std::size_t count) const {
  Dataset other;
  other.divisor = divisor;
  other.image = image;
  other.has_class_indices = has_class_indices;
  if (pixels) other.pixels = std::make_shared<Pixels>(Pixels::from_shape({count, width()}));
  other.inputs.resize({count, inputs.shape(1)});
  other.targets.resize({count, targets.shape(1)});
  other.truth.resize({count, truth.shape(1)});
  other.weights.resize({count, weights.shape(1)});
  other.member_inputs.resize({count, member_inputs.shape(1)});
  other.naive.resize({count, naive.shape(1)});
  if (!facts.empty()) other.facts.resize(count);
  return other;
}

std::size_t Dataset::record_bytes() const {
  std::size_t bytes = 0;
  for_each_part(*this,
                [&](const auto* values, std::size_t width) { bytes += width * sizeof(*values); });
  return bytes;
}

void Dataset::read_record(std::size_t row, std::byte* to) const {
  for_each_part(*this, [&](const auto* values, std::size_t width) {
    to = std::ranges::copy(std::as_bytes(std::span(values + row * width, width)), to).out;
  });
}

void Dataset::write_record(std::size_t row, const std::byte* from) {
  for_each_part(*this, [&](auto* values, std::size_t width) {
    const std::span bytes = std::as_writable_bytes(std::span(values + row * width, width));
    from = std::ranges::copy_n(from, std::ssize(bytes), bytes.data()).in;
  });
}

void Dataset::read_inputs(std::size_t row, float* to) const {
  for (std::size_t i = 0; i < width(); ++i)
    to[i] = pixels ? static_cast<float>((*pixels)(row, i)) / divisor : inputs(row, i);
}

float exposure_of(const Dataset& data, std::size_t row, std::optional<std::size_t> input) {
  return input ? static_cast<float>(math::exp(data.inputs(row, *input))) : 1;
}

Dataset encode_inputs(const Table& table, const Encoder& encoder, std::size_t threads) {
  Dataset dataset;
  dataset.pixels = table.pixels;
  dataset.image = table.traits.image;
  if (table.pixels) {
    dataset.divisor =
        static_cast<float>(encoder.preprocessing().features.front().input_scaling().scale);
  } else {
    dataset.inputs = encoder.encode(table, threads);
  }
  return dataset;
}

Array encode_targets_of(const Dataset& data, const Preprocessing& preprocessing) {
  if (preprocessing.targets.reconstructs) return data.inputs;
  Array targets = encode_targets(preprocessing.targets, data.truth);
  const OutputFrames frames(preprocessing);
  for (std::size_t row = 0; frames && row < data.rows(); ++row)
    frames.frame_targets(&data.inputs(row, 0), {&targets(row, 0), targets.shape(1)});
  return targets;
}

Dataset encode_rows(const Table& table, Truth truth, const Encoder& encoder, std::size_t threads) {
  Dataset dataset = encode_inputs(table, encoder, threads);
  dataset.truth = std::move(truth);
  dataset.targets = encode_targets_of(dataset, encoder.preprocessing());
  dataset.has_class_indices = encoder.preprocessing().targets.has_labels();
  if (const Panel* const panel = encoder.preprocessing().panel())
    dataset.naive = naive_forecasts(*panel, table, dataset.truth, encoder);
  return dataset;
}

Dataset encode_rows(const Table& table, const Encoder& encoder, std::size_t threads) {
  const Preprocessing& preprocessing = encoder.preprocessing();
  return encode_rows(table, read_truth(table, preprocessing.targets, preprocessing.case_sensitive),
                     encoder, threads);
}

}  // namespace vnet
