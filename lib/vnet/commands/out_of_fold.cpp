#include "vnet/commands/model_files.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/fit/finish/finish.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/use/predict/prediction_format.hpp"
#include "vnet/use/predict/row_file.hpp"

namespace vnet::commands {

void require_all_folds(const Prepared& prepared) {
  const Spec& spec = prepared.spec;
  if (prepared.recipe.has_trials || std::string_view(fold_prefix(spec)) == "fold_") return;
  throw Error(Failure::usage,
              "--out-of-fold needs a network for each fold, so that every row has one that did not "
              "train on it",
              "pass --set ensemble=" + std::to_string(fold_count(spec)));
}

void write_out_of_fold(const Path& file, const Trained& trained) {
  const ModelData& model = trained.model.data();
  constexpr std::size_t bytes_for_a_value = 32;  // It is held as a number and as text.
  require_memory(static_cast<double>(trained.prepared->rows.train.size() * model.targets().width() *
                                     bytes_for_a_value),
                 "--out-of-fold");
  const std::vector<OutOfFold::Row> rows = trained.out_of_fold->rows();
  const PredictionStyle style{.rows = {format_named_by(file).value_or(RowStyle::Format::csv)},
                              .probabilities = model.targets().task() == Task::classification,
                              .threshold = model.threshold};
  const PredictionFormat columns(model.targets(), style);
  // Without all of the file's rows, the order alone would not say which is which.
  const bool is_numbered = rows.size() < trained.prepared->file_rows;
  std::vector<std::string> names = columns.names();
  if (is_numbered) names.insert(names.begin(), "row");
  const RowFormat format({}, names, style.rows);

  RowText text = format.header();
  for (const auto& [number, prediction] : rows) {
    RowFormat::Row row(format, text);
    if (is_numbered) row.cell({std::to_string(number + 1)});
    columns.append(prediction, row);
  }
  RowFile output(file, model.targets());
  output.write(text.text);
  output.commit();
}

}  // namespace vnet::commands
