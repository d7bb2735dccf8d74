#include "vnet/use/explain/explanation.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/use/predict/row_stream.hpp"

namespace vnet {

namespace {

RowList largest_first(std::span<const double> effects) {
  RowList order = all_rows(effects.size());
  std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t i) {
    return std::isnan(effects[i]) ? 0 : std::abs(effects[i]);
  });
  return order;
}

// `column` is null for pixels.
std::string shown_value(const Feature& feature, double value, const Column* column,
                        std::size_t row) {
  constexpr std::size_t longest_text = 60;
  if (column != nullptr && !column->mark(row).empty())
    return std::string(column->cells.texts()[column->cells[row].index()]);
  if (column != nullptr && column->is_missing(row)) return "(missing)";
  if (column == nullptr || feature.is_numeric()) return value_text(feature, value);
  return feature.is_text() ? shortened(column->text(row), longest_text)
                           : std::string(column->text(row));
}

// A vector has too many values to show.
std::string shown_list(std::span<const Feature> parts, std::span<const double> values) {
  if (parts.front().part.is_element()) return std::isnan(values.front()) ? "(missing)" : "(vector)";
  std::vector<std::string> tags;
  for (const Feature& tag : parts) {
    if (values[tag.part.index] == 1) tags.push_back(tag.part.list->tags[tag.part.index]);
  }
  return join(tags, "|");
}

class ExplanationFormat {
 public:
  ExplanationFormat(const ModelData& model, const ExplanationJob& job,
                    std::vector<std::string> kept)
      : features_(model.preprocessing.features),
        columns_(input_columns(features_)),
        top_(std::min(job.top, columns_.size())),
        sign_(sign_of(job.direction)),
        prediction_(model.targets(), job.rows.style),
        format_(std::move(kept), names(), job.rows.style.rows) {}

  [[nodiscard]] RowText header() const { return format_.header(); }

  void append(const Explanation& explanation, const Subject& subject, const Block& block,
              std::size_t index, RowText& out) const {
    RowFormat::Row row = format_.start_row(block.copied, index, out);
    prediction_.append(explanation.prediction, row);
    row.number(explanation.base);
    row.number(explanation.output);
    if (top_ == 0) {
      for (const double effect : explanation.effects) row.number(effect);
      return;
    }
    RowList order = largest_first(explanation.effects);
    std::erase_if(
        order, [&](std::uint32_t i) { return sign_ != 0 && sign_ * explanation.effects[i] <= 0; });
    order.resize(std::min(order.size(), top_));
    for (const std::uint32_t i : order) {
      const auto& [name, first, count] = columns_[i];
      row.text(name);
      row.text(features_[first].part
                   ? shown_list(std::span(features_).subspan(first, count),
                                std::span(subject.values).subspan(first, count))
                   : shown_value(features_[first], subject.values[first],
                                 block.table.pixels ? nullptr : &block.table.columns[first],
                                 index));
      row.number(explanation.effects[i], true);
    }
    for (std::size_t cell = 3 * order.size(); cell < 3 * top_; ++cell) row.gap();
  }

 private:
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all = prediction_.names();
    all.insert(all.end(), {"base", "output"});
    for (std::size_t i = 1; i <= top_; ++i) {
      for (const char* name : {"reason_", "value_", "effect_"})
        all.push_back(name + std::to_string(i));
    }
    for (std::size_t i = 0; i < columns_.size() && top_ == 0; ++i)
      all.push_back("effect_" + columns_[i].name);
    return all;
  }

  const std::vector<Feature>& features_;
  std::vector<InputColumn> columns_;
  std::size_t top_;
  int sign_;
  PredictionFormat prediction_;
  RowFormat format_;
};

RowText summary_of(std::span<const double> sums, std::size_t rows, const ModelData& model,
                   const ExplanationJob& job) {
  const RowFormat format({}, std::array<std::string, 2>{"column", "mean_absolute_effect"},
                         job.rows.style.rows);
  RowText out = format.header();
  const std::vector<InputColumn> columns = input_columns(model.preprocessing.features);
  RowList order = largest_first(sums);
  if (job.top > 0) order.resize(std::min(order.size(), job.top));
  for (const std::uint32_t i : rows > 0 ? order : RowList()) {
    RowFormat::Row row(format, out);
    row.text(columns[i].name);
    row.number(sums[i] / static_cast<double>(rows), true);
  }
  return out;
}

}  // namespace

ExplainerPool::ExplainerPool(Inference& inference, const std::optional<Source>& background,
                             const DataSpec& data, ExplainOptions options, Notes& notes,
                             std::size_t threads)
    : inference_(&inference),
      background_(background ? read_background(*background, inference.encoder(), data, notes)
                             : background_of(inference.encoder())),
      options_(std::move(options)),
      workers_(inference.workers(threads)) {
  workers_.front() = std::make_unique<Worker>(*this);
}

void ExplainerPool::explain(
    std::span<const Subject> subjects,
    const std::function<void(std::size_t, std::span<const Explanation>)>& take) {
  const std::size_t slice_rows = 32 * workers_.size();
  for (std::size_t first = 0; first < subjects.size(); first += slice_rows) {
    std::vector<Explanation> explanations(std::min(slice_rows, subjects.size() - first));
    parallel_for(workers_.size(), explanations.size(), [&](std::size_t i, std::size_t worker) {
      if (!workers_[worker]) workers_[worker] = std::make_unique<Worker>(*this);
      explanations[i] = workers_[worker]->explainer.explain(subjects[first + i]);
    });
    take(first, explanations);
  }
}

std::size_t explain(const ModelData& model, const ExplanationJob& job, const Device& device,
                    const std::function<void(std::string_view)>& write, Notes& notes) {
  Inference inference(model, device);
  ExplainerPool pool(inference, job.background, job.rows.data, job.options, notes);
  RowStream stream(inference, job.rows, notes);
  ScoringReader& reader = stream.reader();
  const ExplanationFormat format(model, job, reader.copied_names());

  // The header waits for the first rows, so that a file refused at once leaves no output.
  RowText out = job.is_summary ? RowText() : format.header();
  std::vector<double> sums(input_columns(model.preprocessing.features).size());
  UnusualValues unusual;
  double share_done = 0;
  const auto explain_rows = [&](const Block& block) {
    const std::vector<Subject> subjects = subjects_of(block.table, reader.encoder());
    pool.explain(subjects, [&](std::size_t row, std::span<const Explanation> explanations) {
      for (const Explanation& explanation : explanations) {
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += std::abs(explanation.effects[i]);
        if (!job.is_summary) format.append(explanation, subjects[row], block, row, out);
        ++row;
      }
      write(std::exchange(out.text, {}));
      // One block can take minutes.
      if (const std::optional<double> taken = reader.progress(); taken && notes.progress)
        notes.progress("rows",
                       std::lerp(share_done, *taken,
                                 static_cast<double>(row) / static_cast<double>(subjects.size())));
    });
    share_done = reader.progress().value_or(0);
  };
  std::size_t refused = 0;
  for (Block block; reader.take(block);) {
    refused += stream.answer(block, unusual, out, explain_rows);
    write(std::exchange(out.text, {}));
  }
  if (job.is_summary) out = summary_of(sums, unusual.rows, model, job);
  write(out.text);

  stream.conclude(unusual, refused, out.escaped, notes);
  return unusual.rows;
}

}  // namespace vnet
