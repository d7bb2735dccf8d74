#include "vnet/data/series/mixture.hpp"

#include <numeric>

#include "vnet/core/math.hpp"
#include "vnet/data/series/least_squares.hpp"

namespace vnet {
namespace {

constexpr std::size_t lead_factor = 4;

// The horizon is among them. A trend levels off after three lengths of the past.
std::vector<double> leads_for(const Smoothing& smoothing) {
  const std::size_t horizon = smoothing.horizon;
  const double reach = std::max(3 * smoothing.clock.last, 2 * static_cast<double>(horizon));
  std::vector<double> leads{0, 1, reach};
  for (std::size_t steps = horizon; steps > 2; steps = (steps + lead_factor / 2) / lead_factor)
    leads.push_back(static_cast<double>(steps));
  for (std::size_t steps = horizon; steps < static_cast<std::size_t>(reach); steps *= lead_factor)
    leads.push_back(static_cast<double>(steps));
  std::ranges::sort(leads);
  leads.erase(std::unique(leads.begin(), leads.end()), leads.end());
  return leads;
}

// The further ahead, the more the slower levels count.
std::vector<double> usual_weights(double steps, const Smoothing& smoothing) {
  std::vector<double> weights;
  for (const double half_life : smoothing.half_life) {
    const double distance = math::log(half_life / (0.6 * math::pow(steps, 0.75))) / 1.5;
    weights.push_back(math::exp(-distance * distance / 2));
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= 2 * sum;
  weights.push_back(1);
  for (std::size_t i = 0; i < smoothing.seasons.size(); ++i)
    weights.insert(weights.end(), {1, 0.2});
  return weights;
}

// The examples near one lead, each with its share in that lead.
class LeadFit {
 public:
  void add(const Mixture::Example& example, double share) {
    if (share <= 0) return;
    examples_.emplace_back(&example, share * example.weight);
    count_ += share;
    weight_ += share * example.weight;
  }

  [[nodiscard]] bool has_enough() const { return count_ >= Summary::fewest_steps && weight_ > 0; }

  // A mean absolute error, scaled to be the deviation of a normal distribution.
  [[nodiscard]] double spread(std::span<const double> weights) const {
    double sum = 0;
    for (const auto& [example, weight] : examples_)
      sum += weight * std::abs(error(*example, weights));
    return std::max(1.25 * sum / weight_, 0.01);
  }

  // One step of Huber's robust regression, with a ridge that pulls towards the given weights. The
  // examples are worth only as much as `independent` ones, since they overlap and share shocks.
  void improve(std::span<double> weights, double independent) const {
    constexpr double ridge = 4;
    constexpr double most_leverage = 9;
    const double typical = spread(weights);
    double usual_size = 0;
    for (const auto& [example, weight] : examples_)
      usual_size += weight * size_of(*example) / weight_;
    LeastSquares sums(weights.size());
    std::array<double, most_terms> terms{};
    for (const auto& [example, weight] : examples_) {
      const double miss = error(*example, weights);
      const double damping = std::max(std::abs(miss) / typical, 1.0) *
                             std::max(1.0, size_of(*example) / (most_leverage * usual_size));
      std::ranges::copy(example->terms, terms.begin());
      sums.add(terms, miss, weight / weight_ * std::min(count_, independent) / damping);
    }
    std::ranges::transform(weights, sums.solve(ridge * typical * typical), weights.begin(),
                           std::plus{});
  }

 private:
  static double error(const Mixture::Example& example, std::span<const double> weights) {
    return example.change -
           std::inner_product(weights.begin(), weights.end(), example.terms.begin(), 0.0);
  }
  static double size_of(const Mixture::Example& example) {
    return std::inner_product(example.terms.begin(), example.terms.end(), example.terms.begin(),
                              0.0);
  }

  std::vector<std::pair<const Mixture::Example*, double>> examples_;
  double count_ = 0, weight_ = 0;
};

}  // namespace

Mixture::Mixture(const Smoothing& smoothing)
    : width(lead::weights + trend_term + 1 + 2 * smoothing.seasons.size()) {
  for (const double steps : leads_for(smoothing)) {
    const double ahead = std::max(steps, 1.0);
    table.insert(table.end(),
                 {steps, 1, math::log(ahead / static_cast<double>(smoothing.horizon)) / 2, 1});
    std::ranges::copy(usual_weights(ahead, smoothing), std::back_inserter(table));
  }
  copy_to_the_past(smoothing.horizon);
}

// A step within the past is known about as well as one at the horizon.
void Mixture::copy_to_the_past(std::size_t horizon) {
  std::ranges::copy(row(place_of(static_cast<double>(horizon)).first), table.begin());
  table[lead::steps] = table[lead::is_ahead] = 0;
}

std::pair<std::size_t, double> Mixture::place_of(double steps) const {
  std::size_t index = 0;
  while (index + 2 < leads() && at(index + 1, lead::steps) <= steps) ++index;
  const double from = at(index, lead::steps);
  return {index, std::clamp((steps - from) / (at(index + 1, lead::steps) - from), 0.0, 1.0)};
}

void Mixture::fit(std::span<const Example> examples, const Smoothing& smoothing) {
  constexpr double carried_share = 0.3;
  std::vector<LeadFit> fits(leads());
  for (const Example& example : examples) {
    const auto [index, share] = place_of(example.lead);
    fits[index].add(example, 1 - share);
    fits[index + 1].add(example, share);
  }
  std::vector<double> carried(terms());
  for (std::size_t i = 1; i < leads(); ++i) {
    const std::span weights = row(i).subspan(lead::weights);
    const double steps = at(i, lead::steps);
    const double before = i > 1 ? at(i - 1, lead::spread) : 0;
    if (!fits[i].has_enough()) {
      if (i == 1) continue;
      // Beyond all examples the weights stay, and the errors grow as those of a random walk.
      std::ranges::copy(row(i - 1).subspan(lead::weights), weights.begin());
      row(i)[lead::spread] = before * std::sqrt(steps / at(i - 1, lead::steps));
      continue;
    }
    const std::vector<double> usual(weights.begin(), weights.end());
    for (std::size_t j = 0; j < terms(); ++j) weights[j] += carried_share * carried[j];
    fits[i].improve(weights, smoothing.clock.last / std::max(steps / 2, 1.0));
    std::ranges::transform(weights, usual, carried.begin(), std::minus{});
    row(i)[lead::spread] = std::max(fits[i].spread(weights), before);
  }
  copy_to_the_past(smoothing.horizon);
}

Projection Mixture::project(const Outlook& outlook, double step, const Smoothing& smoothing) const {
  const auto& figures = outlook.figures;
  const auto own = [this,
                    place = place_of(step - figures[of_outlook::origin])](std::size_t column) {
    const double low = at(place.first, column);
    return low + place.second * (at(place.first + 1, column) - low);
  };
  const double period = std::clamp(step / smoothing.period - 0.5, 0.0, past_periods - 1.0);
  const std::size_t earlier = std::min(static_cast<std::size_t>(period), past_periods - 2);
  const double low = figures[of_outlook::periods + earlier];
  const double in_the_past =
      (1 - own(lead::is_ahead)) * (low + (period - static_cast<double>(earlier)) *
                                             (figures[of_outlook::periods + earlier + 1] - low));

  Projection projection{.lead_input = own(lead::input)};
  auto& values = projection.terms;
  for (std::size_t i = 0; i < half_lives; ++i)
    values[i] = own(lead::is_ahead) * figures[of_outlook::departures + i];
  values[trend_term] = own(lead::steps) * figures[of_outlook::slope];
  const double unit = figures[of_outlook::unit];
  const auto growth_by = [&](double rise) {
    return std::clamp(1 + figures[of_outlook::growth] * rise, Projection::least_growth,
                      Projection::most_growth);
  };
  const double growth = growth_by(in_the_past + unit * values[trend_term]);
  for (std::size_t i = 0; i < 2 * smoothing.seasons.size(); ++i)
    values[trend_term + 1 + i] =
        growth * outlook.effects[2 * smoothing.clock.place_of(i / 2, step) + i % 2];
  double sum = 0;
  for (std::size_t i = 0; i < terms(); ++i) sum += own(lead::weights + i) * values[i];
  projection.baseline = figures[of_outlook::level] + in_the_past + unit * sum;
  projection.spread = unit * own(lead::spread) * std::sqrt(growth_by(in_the_past + unit * sum));
  return projection;
}

}  // namespace vnet
