// Calls that a program makes wrongly, and that no config can express.

#include "vnet/core/module.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/vnet.hpp"

#include "messages/refusals.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

/// Declares the width of its input, and gives the width that it is told to.
class Ones final : public ArrayLayer {
 public:
  explicit Ones(std::size_t width) : width_(width) {}
  [[nodiscard]] std::string type() const override { return "Ones"; }

 protected:
  std::size_t configure(const Site& site) override { return site.inputs; }
  Array compute(const Array& inputs, Mode /*mode*/) override {
    return Array({inputs.shape(0), width_}, 1.0F);
  }
  Array differentiate(const Array& inputs, const Array& /*dvalues*/) override {
    return Array(inputs.shape(), 0.0F);
  }

 private:
  std::size_t width_;
};

TEST_CASE("a layer refuses options and inputs that it cannot work with") {
  const Array row{{1, 2}};
  check_refused(Failure::usage, {"alpha is negative", "at least 0"},
                [&] { LeakyReLU(-1).forward(row); });
  check_refused(Failure::usage, {"rate is not a share", "below 1"},
                [&] { Dropout(1).forward(row); });
  check_refused(Failure::usage, {"has no n_neurons", "Identity"},
                [&] { DenseLayer(DenseLayer::Options{}).forward(row); });
  check_refused(Failure::usage, {"no values", "at least one feature"},
                [] { ReLU().forward(Array::from_shape({1, 0})); });
  check_refused(Failure::usage, {"DenseLayer has no weights", "state the fan-in"},
                [] { DenseLayer({.n_neurons = 2}).weights(); });
  check_refused(Failure::usage, {"a row from Ones has 3 values, but needs 2", "configure"},
                [&] { Ones(3).forward(row); });
}

TEST_CASE("a network is put together before it runs, and trained in batches of some size") {
  const Array row{{1, 2}};
  Sequential network;
  network.add(Linear({.out_features = 2}));
  check_refused(Failure::usage, {"batch_size", "at least 1"},
                [&] { Trainer({.batch_size = 0}).fit(network, row, row); });
  network.forward(row);
  check_refused(Failure::usage, {"has already run", "add all layers before"},
                [&] { network.add(ReLU()); });
}

TEST_CASE("a weight that overflows in the very last step is a divergence") {
  Sequential network;
  network.add(Linear({.out_features = 1}));
  const Trainer trainer({.loss = {.type = LossKind::mean_squared_error},
                         .optimizer = {.learning_rate = 1e35},
                         .epochs = 1});
  check_refused(Failure::diverged, {"at step 1", "0.bias is no longer finite", "learning_rate"},
                [&] { trainer.fit(network, {{1}}, {{1e10F}}); });
}

TEST_CASE("a layer's maker can ask only for keys that have a value") {
  check_refused(Failure::usage, {"Ones has no value for \"width\"", "with a default"},
                [] { std::ignore = LayerSpec{"Ones"}.whole("width"); });
}

TEST_CASE_FIXTURE(Scratch, "a registered layer cannot be exported") {
  register_layer("Ones", {}, [](const LayerSpec&) { return std::make_unique<Ones>(2); });
  const Model model = model_for(clean_table(), {one_layer(2), "layers.1=Ones"});
  check_refused(Failure::usage, {"\"Ones\" is not built in", "vnet::Predictor"},
                [&] { std::ignore = export_c_header(model, "model"); });
}

TEST_CASE_FIXTURE(Scratch,
                  "a predictor reads dates in the format that the model was trained with") {
  const Predictor predictor(model_for(table_with({"01.02.2024", "03.04.2023", "05.06.2022"}),
                                      {one_layer(2), "data.date_format=%d.%m.%Y"}));
  CHECK(predictor.code("x", "01.02.1970") == 31);
  CHECK(predictor.code("x", "1970-02-01") == 31);
  check_refused(Failure::usage, {"\"01.13.1970\" in column \"x\"", "as in training"},
                [&] { std::ignore = predictor.code("x", "01.13.1970"); });
}

TEST_CASE("a module that is not installed is named") {
  check_refused(Failure::resources, {"the absent module is not available", "libvnet-absent.so"},
                [] { std::ignore = load_module_entry("absent", "entry"); });
}

}  // namespace
}  // namespace vnet::test
