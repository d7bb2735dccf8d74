# cmake/debian-packages.txt and cmake/conda-packages.txt list the packages that provide these.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(xtensor REQUIRED)
find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
find_package(Iconv REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# A wheel then needs no library that was built for a newer C++ runtime than the user's.
set(VNET_FMT_TARGET fmt::fmt)
if(SKBUILD)
  set(VNET_FMT_TARGET fmt::fmt-header-only)
endif()

set(BLA_VENDOR OpenBLAS)
find_package(BLAS REQUIRED)
find_package(xtensor-blas REQUIRED)

# Headers only. Linking libhwy would add milliseconds to every start.
find_path(VNET_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

option(VNET_MPI "Build the module for several ranks, if MPI is found" ON)
if(VNET_MPI AND NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
