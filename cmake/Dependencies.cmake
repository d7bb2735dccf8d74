# CMake looks for packages beside each folder on the PATH. One package from a conda environment would put
# all of that environment's headers, such as its iconv.h, before those of the system's libraries. So an
# environment counts only if the compiler is conda's, or if CMAKE_PREFIX_PATH names it.
function(vnet_pass_over_conda)
  cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST named)
  list(APPEND named ${CMAKE_PREFIX_PATH})
  list(TRANSFORM named REPLACE "/$" "")
  foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH prefix)
    if(EXISTS "${prefix}/conda-meta" AND NOT EXISTS "${compiler_folder}/../conda-meta" AND NOT prefix IN_LIST named)
      message(STATUS "${CMAKE_CXX_COMPILER} is not conda's, so ${prefix} is passed over. Install the packages of "
                     "cmake/debian-packages.txt on the system, or those of cmake/conda-packages.txt there.")
      list(APPEND CMAKE_IGNORE_PREFIX_PATH ${prefix})
      list(APPEND CMAKE_IGNORE_PATH ${folder})  # for its pkg-config
    endif()
  endforeach()
  set(CMAKE_IGNORE_PREFIX_PATH ${CMAKE_IGNORE_PREFIX_PATH} PARENT_SCOPE)
  set(CMAKE_IGNORE_PATH ${CMAKE_IGNORE_PATH} PARENT_SCOPE)
endfunction()
vnet_pass_over_conda()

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

# The compiled fmt serves only where the C++ runtime is the one that it was built for.
set(VNET_FMT_TARGET fmt::fmt)
if(SKBUILD OR WIN32 OR CMAKE_CXX_FLAGS MATCHES "-stdlib=")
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
