#include <fmt/format.h>

#include "vnet/model/objective/prediction.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/point_groups.hpp"
#include "vnet/use/explain/explainer.hpp"

namespace vnet {

namespace {

// In eight shades, from the lowest value to the highest.
std::string picture(std::span<const double> values, std::size_t side) {
  constexpr std::size_t shades = 8;
  const auto [lowest, highest] = std::ranges::minmax(values);
  std::array<std::string, shades> paths;
  for (std::size_t i = 0; i < values.size() && highest > lowest; ++i) {
    const auto shade = static_cast<std::size_t>(
        std::lround((values[i] - lowest) / (highest - lowest) * (shades - 1)));
    paths.at(shade) += fmt::format("M{} {}h1", i % side, i / side);
  }
  std::string svg =
      fmt::format(R"(<svg class="picture" viewBox="0 -.5 {0} {0}" role="img">)", side);
  for (std::size_t shade = 1; shade < shades; ++shade)
    svg += fmt::format(R"(<path stroke-opacity="{:.2f}" d="{}"/>)",
                       static_cast<double>(shade) / (shades - 1), paths.at(shade));
  return svg + "</svg>";
}

std::string pixel_card(const std::vector<Feature>& features, const Importances& importances,
                       std::size_t side) {
  const std::map<std::string, double> harms(importances.by_column.begin(),
                                            importances.by_column.end());
  std::vector<double> values;
  values.reserve(features.size());
  for (const Feature& feature : features)
    values.push_back(std::sqrt(std::max(harms.at(feature.name), 0.0)));
  return html::card(
      "Importance of the pixels", picture(values, side),
      "The stronger its colour, the more the error rises when a pixel is shuffled between images.");
}

// An image is a whole row, so each picture is the mean of several.
std::string mistakes_card(Runner& runner, const Chunk& rows, std::size_t side) {
  constexpr std::size_t most_shown = 12;
  const ModelData& model = runner.model();
  const RowList sample = even_sample(rows.rows, 10'000);
  const Predictions predictions = runner.predict(*rows.data, sample);
  const std::vector<std::string>& classes = model.preprocessing.targets.classes;
  using Confusion = std::pair<std::size_t, std::size_t>;  // the actual class, and the predicted one
  std::map<Confusion, RowList> by_confusion;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const auto guess =
        decide(model.targets(), {&predictions(i, 0), predictions.shape(1)}, model.threshold);
    const std::size_t actual = stratum_of(model.targets(), row_of(rows.data->truth, sample[i]));
    if (guess && *guess != actual && actual < classes.size())
      by_confusion[{actual, *guess}].push_back(sample[i]);
  }
  std::vector<std::pair<Confusion, RowList>> mistakes(by_confusion.begin(), by_confusion.end());
  std::ranges::stable_sort(mistakes, std::greater{},
                           [](const auto& one) { return one.second.size(); });
  std::string figures;
  for (const auto& [confusion, images] :
       std::span(mistakes).first(std::min(mistakes.size(), most_shown))) {
    if (images.size() < fewest_rows_in_a_mark) break;
    std::vector<double> sums(side * side);
    for (const std::uint32_t row : images)
      std::ranges::transform(sums, subject_at(*rows.data, row, model.preprocessing.features).values,
                             sums.begin(), std::plus{});
    figures += fmt::format("<div>{}{} as {}, {} times</div>", picture(sums, side),
                           html::name(classes[confusion.first], 12),
                           html::name(classes[confusion.second], 12), images.size());
  }
  return figures.empty()
             ? ""
             : html::card("Commonest mistakes", R"(<div class="gallery">)" + figures + "</div>",
                          "The mean of the images of one class that the model took for another.");
}

}  // namespace

std::string image_cards(Runner& runner, const Rows& rows, const Importances& importances) {
  const std::vector<Feature>& features = runner.model().preprocessing.features;
  const auto side = static_cast<std::size_t>(std::lround(std::sqrt(features.size())));
  if (!runner.model().preprocessing.takes_images || side * side != features.size() ||
      importances.by_column.empty())
    return "";
  return pixel_card(features, importances, side) + mistakes_card(runner, rows->sample(), side);
}

}  // namespace vnet
