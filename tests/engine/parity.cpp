// Whole runs against results in double precision from VanillaNets and PyTorch.

#include "vnet/core/digest.hpp"

#include "support/process.hpp"
#include "support/references.hpp"

namespace vnet::test {
namespace {

TEST_CASE_FIXTURE(Scratch, "the reference cases match on both back ends") {
  for (const Path& folder : reference_cases()) {
    for (const char* backend : {"cpu", "blas"}) check_reference_case(folder, backend);
  }
}

// Elsewhere, starting so many would take minutes.
#if !defined(VNET_SANITIZED) && !defined(VNET_EMULATED)
TEST_CASE_FIXTURE(Scratch, "the reference cases match on two and three ranks") {
  for (const Path& folder : reference_cases()) {
    for (const int ranks : {2, 3}) check_reference_case(folder, "cpu", mpirun(ranks));
  }
}
#endif

TEST_CASE_FIXTURE(Scratch, "a model file has the bytes that every other machine writes") {
  for (const std::string how :
       {"vnet train --threads 1", "vnet train --threads 8", "VNET_SIMD=avx2 vnet train"}) {
    succeed(how +
            R"( --config "$SOURCE/configs/penguins.json" --set train.batch_size=128 --output m)");
    CHECK(Digest().add(contents("m")).hex() == "86f87ad1414e8022");
#if defined(VNET_EMULATED) || defined(VNET_SANITIZED)
    break;  // each takes long there
#endif
  }
}

TEST_CASE_FIXTURE(Scratch, "a CPU with no tuned kernels trains on OpenBLAS") {
  CHECK(succeed(R"(VNET_SIMD=none vnet train --config "$SOURCE/configs/iris.json" --json)")
            .json()["simd"] == "openblas");
}

}  // namespace
}  // namespace vnet::test
