#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
  // No test draws a seed of its own. This is one that vnet might have drawn.
  static std::string seed = "VNET_SEED=4000000001";
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread runs yet
  if (std::getenv("VNET_SEED") == nullptr) putenv(seed.data());
  return doctest::Context(argc, argv).run();
}
