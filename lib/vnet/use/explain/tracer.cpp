#include "vnet/use/explain/tracer.hpp"

#include <algorithm>
#include <bit>

namespace vnet {
namespace {

class RowTracer final : public Tracer {
 public:
  RowTracer(Runner& runner, std::size_t member, std::span<const Subject> background,
            const Players& players)
      : scorer_(&runner.scorer_of(member)),
        features_(runner.model().preprocessing.features),
        layout_(runner.model().preprocessing),
        background_(background),
        players_(&players) {}

  void aim_at(const Subject& subject) override { subject_ = &subject; }

 private:
  void start(const Walk& walk) override {
    row_ = background_[walk.start];
    has_joined_.assign(features_.size(), false);
  }

  std::span<const float> turn(const Walk& walk, std::uint32_t player, bool joins) override {
    const Subject& source = joins ? *subject_ : background_[walk.start];
    const auto take = [&](std::size_t first, std::size_t end) {
      std::copy_n(source.inputs.data() + first, end - first, row_.inputs.data() + first);
    };
    const std::span<const std::size_t> changed = (*players_)[walk.players[player]];
    for (const std::size_t i : changed) {
      take(layout_.start_of(i), layout_.start_of(i + 1));
      row_.values[i] = source.values[i];
      has_joined_[i] = joins;
    }
    for (const PlacedBlock& joint : layout_.joint_blocks()) {
      const std::span read = joint.joint_features;
      if (std::ranges::find_first_of(read, changed) == read.end()) continue;
      if (std::ranges::all_of(read, [&](std::size_t i) { return has_joined_[i] == joins; })) {
        take(joint.first, joint.first + joint.width);
      } else {
        std::fill_n(&row_.inputs[joint.first], joint.width, 0.0F);
        encode_blocks({&joint, 1}, features_, row_.values, {}, row_.inputs.data());
      }
    }
    return row_.inputs;
  }

  Scorer& scorer() override { return *scorer_; }

  Scorer* scorer_;
  std::span<const Feature> features_;
  InputLayout layout_;
  std::span<const Subject> background_;
  const Players* players_;
  const Subject* subject_ = nullptr;
  Subject row_;
  std::vector<bool> has_joined_;  // Whether each feature now has the subject's value.
};

}  // namespace

void Tracer::trace(std::span<const Walk> walks, const std::function<void(const Array&)>& take) {
  std::size_t waiting = 0;
  const auto score = [&] { take(scorer().outputs(batch_, all_rows(std::exchange(waiting, 0)))); };
  for (const Walk& walk : walks) {
    start(walk);
    std::vector<std::uint8_t> has_joined(walk.players.size());
    for (const auto [player, is_scored] : walk.turns) {
      const std::span<const float> row = turn(walk, player, (has_joined[player] ^= 1) != 0);
      if (!is_scored) continue;
      if (batch_.inputs.size() == 0) {
        constexpr std::size_t floats_in_cache = 128 << 10;
        const std::size_t rows = std::clamp<std::size_t>(floats_in_cache / row.size(), 32, 256);
        batch_.inputs.resize({std::bit_floor(rows), row.size()});
      }
      std::ranges::copy(row, batch_.inputs.data() + waiting * row.size());
      if (++waiting == batch_.inputs.shape(0)) score();
    }
  }
  if (waiting > 0) score();
}

std::unique_ptr<Tracer> trace_whole_rows(Runner& runner, std::size_t member,
                                         std::span<const Subject> background,
                                         const Players& players) {
  return std::make_unique<RowTracer>(runner, member, background, players);
}

}  // namespace vnet
