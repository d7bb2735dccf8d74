// Whole runs against results in double precision from VanillaNets and PyTorch.

#include <fmt/format.h>

#include "vnet/core/digest.hpp"
#include "vnet/model/model.hpp"

#include "support/networks.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

void check_case(const Path& folder, const std::string& backend, const std::string& launcher = "") {
  INFO(folder.filename(), " on ", backend, " ", launcher);
  const auto expected = nlohmann::json::parse(contents(folder / "expected.json"));
  const auto run =
      succeed(launcher +
              fmt::format("vnet train --config '{}/config.json' --backend {} --output m --json",
                          folder.string(), backend))
          .json();
  const auto near = [](const nlohmann::json& value) {
    return doctest::Approx(value.get<double>()).epsilon(1e-4).scale(0);
  };
  REQUIRE(run["history"].size() == expected["epoch_loss"].size());
  for (std::size_t i = 0; i < run["history"].size(); ++i)
    CHECK(run["history"][i]["loss"].get<double>() == near(expected["epoch_loss"][i]));
  CHECK(run["metrics"]["train_loss"].get<double>() == near(expected["final_loss"]));

  const Model model = Model::load("m");
  CHECK(model.tensors().size() == expected["tensors"].size());
  for (const auto& [name, tensor] : expected["tensors"].items()) {
    const Tensor& found = model.tensors().at(name);
    CHECK(std::ranges::equal(found.shape(), tensor["shape"].get<std::vector<std::size_t>>()));
    CHECK(distance(values_of(found), tensor["values"].get<std::vector<float>>()) < 2e-4);
  }
}

TEST_CASE_FIXTURE(Scratch, "the reference cases match on both back ends") {
  std::size_t cases = 0;
  for (const std::string set : {"parity", "pytorch"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_path("tests/fixtures/" + set))) {
      if (!entry.is_directory()) continue;
      for (const char* backend : {"cpu", "blas"}) check_case(entry.path(), backend);
      ++cases;
    }
  }
  CHECK(cases == 11);
}

#if !defined(VNET_SANITIZED) && \
    !defined(VNET_EMULATED)  // where starting so many would take minutes
TEST_CASE_FIXTURE(Scratch, "the reference cases match on two and three ranks") {
  int cases = 0;
  for (const std::string set : {"parity", "pytorch"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_path("tests/fixtures/" + set))) {
      if (!entry.is_directory()) continue;
      for (const int ranks : {2, 3}) check_case(entry.path(), "cpu", mpirun(ranks));
      ++cases;
    }
  }
  CHECK(cases == 11);
}
#endif

TEST_CASE_FIXTURE(Scratch, "a model file has the bytes that every other machine writes") {
  for (const std::string how :
       {"vnet train --threads 1", "vnet train --threads 8", "VNET_SIMD=avx2 vnet train"}) {
    succeed(how +
            R"( --config "$SOURCE/configs/penguins.json" --set train.batch_size=128 --output m)");
    CHECK(Digest().add(contents("m")).hex() == "1c1e1efdb03abecb");
  }
}

TEST_CASE_FIXTURE(Scratch, "a CPU with no tuned kernels trains on OpenBLAS") {
  CHECK(succeed(R"(VNET_SIMD=none vnet train --config "$SOURCE/configs/iris.json" --json)")
            .json()["simd"] == "openblas");
}

}  // namespace
}  // namespace vnet::test
