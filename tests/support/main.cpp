#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // No test draws a seed of its own. This is one that vnet might have drawn.
  setenv("VNET_SEED", "4000000001", 0);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return doctest::Context(argc, argv).run();
}
