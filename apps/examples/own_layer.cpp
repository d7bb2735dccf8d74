// A layer of your own: named in a config, trained, saved and loaded like any other.
// Run it in the data folder, with the path of the model to write.

#include <iostream>

#include "vnet/vnet.hpp"

namespace {

/// Multiplies each input by a volume that it learns.
class Volume final : public vnet::ArrayLayer {
 public:
  explicit Volume(float start) : start_(start) {}
  [[nodiscard]] std::string type() const override { return "Volume"; }

 protected:
  std::size_t configure(const vnet::Site& site) override {
    volume_ = &declare(site, "volume", {site.inputs}, start_);
    return site.inputs;
  }

  vnet::Array compute(const vnet::Array& inputs, vnet::Mode /*mode*/) override {
    return inputs * volume_->value;
  }

  vnet::Array differentiate(const vnet::Array& inputs, const vnet::Array& dvalues) override {
    volume_->gradient = xt::sum(inputs * dvalues, {0});
    return dvalues * volume_->value;
  }

 private:
  float start_;
  vnet::Parameter* volume_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  vnet::register_layer("Volume", {{"start", vnet::shape::number(), "The first volume.", 1.0}},
                       [](const vnet::LayerSpec& spec) {
                         return std::make_unique<Volume>(static_cast<float>(spec.number("start")));
                       });

  const std::string file = argc > 1 ? argv[1] : "volume.safetensors";
  vnet::train_model(R"({
    "seed": 1,
    "data": {"train": "iris.csv", "target": "species"},
    "layers": [{"type": "Volume", "start": 0}, {"type": "Linear", "out_features": 3}],
    "optimizer": {"type": "Adam", "learning_rate": 0.05}
  })")
      .save(file);

  const vnet::Model model = vnet::Model::load(file);
  const bool moved = xt::all(xt::abs(model.tensors().at("0.volume")) > 0);
  std::cout << (moved ? "the volumes were learned; " : "the volumes are still zero; ")
            << "the first row is " << model.classes()[0] << " with probability "
            << model.predict_file("iris.csv")(0, 0) << '\n';
}
