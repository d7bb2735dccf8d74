# The packages that provide these are listed in cmake/debian-packages.txt.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(xtensor REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

set(BLA_VENDOR OpenBLAS)
find_package(xtensor-blas REQUIRED)

# Headers only. Linking libhwy would add milliseconds to every start.
find_path(VNET_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(VNET_PCG_INCLUDE_DIR pcg_random.hpp REQUIRED)
