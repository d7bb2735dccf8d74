#include "vnet/use/explain/subject.hpp"

#include "vnet/core/random.hpp"
#include "vnet/data/features/scoring_reader.hpp"

namespace vnet {
namespace {

Subject subject_of(std::vector<double> values, const Encoder& encoder) {
  Subject subject{std::vector<float>(encoder.preprocessing().width()), std::move(values)};
  encoder.encode_row(subject.values, {}, subject.inputs);
  return subject;
}

}  // namespace

std::vector<Subject> subjects_of(const Table& table, const Encoder& encoder) {
  const Dataset data = encode_inputs(table, encoder, 1);
  std::vector<Subject> subjects(table.rows,
                                {std::vector<float>(data.width()),
                                 std::vector<double>(encoder.preprocessing().features.size())});
  for (std::size_t row = 0; row < table.rows; ++row) {
    data.read_inputs(row, subjects[row].inputs.data());
    if (table.pixels)
      std::copy_n(&(*table.pixels)(row, 0), data.width(), subjects[row].values.begin());
  }
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::vector<double> values = encoder.values_of(i, *columns[i], all_rows(table.rows));
    for (std::size_t row = 0; row < table.rows; ++row) subjects[row].values[i] = values[row];
  }
  return subjects;
}

Dataset inputs_of(std::span<const Subject> subjects) {
  Dataset data;
  data.inputs.resize({subjects.size(), subjects.front().inputs.size()});
  for (std::size_t row = 0; row < subjects.size(); ++row)
    std::ranges::copy(subjects[row].inputs, &data.inputs(row, 0));
  return data;
}

Subject subject_at(const Dataset& data, std::size_t row, std::span<const Feature> features) {
  Subject subject{std::vector<float>(data.width()), {}};
  data.read_inputs(row, subject.inputs.data());
  const InputLayout layout(features, {});
  for (std::size_t i = 0; i < features.size(); ++i)
    subject.values.push_back(decode(layout.blocks_of(i), subject.inputs.data()));
  return subject;
}

std::vector<Subject> background_of(const Encoder& encoder) {
  if (encoder.preprocessing().background.empty())
    throw Error(
        Failure::usage, "the model has no profile of its training rows to compare a row with",
        "pass --background FILE with some of them, or train it again with this version of vnet");
  std::vector<Subject> subjects;
  for (const std::vector<double>& values : encoder.preprocessing().background)
    subjects.push_back(subject_of(values, encoder));
  return subjects;
}

std::vector<Subject> read_background(const Source& source, const Encoder& encoder,
                                     const DataSpec& data, Notes& notes) {
  constexpr std::size_t most_rows = 64;
  ScoringReader reader(source, encoder, data, {}, notes);
  std::vector<Subject> sample;
  Random random(0);
  std::uint32_t seen = 0;
  for (Block block; reader.take(block);) {
    std::ignore = reader.finish(block);
    for (Subject& subject : subjects_of(block.table, reader.encoder())) {
      // Reservoir sampling.
      const std::size_t place = seen++ < most_rows ? sample.size() : random.below(seen);
      if (place >= most_rows) continue;
      sample.resize(std::max(sample.size(), place + 1));
      sample[place] = std::move(subject);
    }
  }
  if (sample.empty()) throw no_rows(reader.heading().source);
  for (Subject& subject : sample) {
    if (encoder.preprocessing().has_text())
      subject = subject_of(subject.values, encoder);  // This empties its texts.
  }
  return sample;
}

}  // namespace vnet
