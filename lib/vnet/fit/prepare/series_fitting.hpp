#pragma once

#include <memory>
#include <vector>

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/series/replay.hpp"
#include "vnet/fit/prepare/series_plan.hpp"

namespace vnet {

/// The past of a table's series, as each of its rows must see it. A training row is seen from an
/// origin some steps before it, and a held-out row from the end of the training rows.
class SeriesFitting {
 public:
  struct Job {
    const Table& table;
    const Partition& partition;
    std::uint64_t seed;
    std::size_t threads;
  };

  /// A training row once more, from another origin.
  struct Copy {
    std::uint32_t of_row;
    bool can_validate;  ///< One that poses as a row of an unknown series cannot.
  };

  /// The table is no series.
  SeriesFitting() = default;
  /// Fits a panel, and gives it to the preprocessing if the network is to have a past.
  SeriesFitting(Preprocessing& preprocessing, const SeriesPlan& plan, const Job& job);
  /// Carries an earlier model's panel on through the table, and gives it to the preprocessing.
  SeriesFitting(Preprocessing& preprocessing, const Panel& earlier, const Job& job);

  explicit operator bool() const { return start_ != nullptr; }

  /// Takes the table's rows as the encoder gave them, and replaces their past, their targets, their
  /// weights and their naive forecasts. Returns the copies, which it has put after those rows.
  std::vector<Copy> restate(Dataset& data, const Preprocessing& preprocessing,
                            const Split& split) const;

 private:
  void ask_about_held_out_rows(const Job& job, bool has_past);
  void ask_about_training_rows(const Job& job);
  void fit_mixture(std::size_t target);
  void hand_over(Preprocessing& preprocessing) const;

  std::shared_ptr<Panel> start_;  // Its summaries are those from before the table's rows.
  SeriesRows rows_;
  RowList training_, observed_;
  // The table's rows have their own questions first, and the copies' follow.
  std::vector<Question> questions_;
  std::size_t own_questions_ = 0;
  // The rows before this one are held out, and keep the past that the saved model will have.
  std::size_t first_restated_ = 0;
  std::size_t threads_ = 1;
};

}  // namespace vnet
