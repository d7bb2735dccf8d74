# cmake/debian-packages.txt and cmake/conda-packages.txt list the packages that provide these.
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
find_package(BLAS REQUIRED)
find_package(xtensor-blas REQUIRED)

# Headers only. Linking libhwy would add milliseconds to every start.
find_path(VNET_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

option(VNET_ONNX "Build the module that writes ONNX" ON)
if(VNET_ONNX)
  # Newer protobufs need their own CMake files, to bring in Abseil; Debian 12's has none.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf REQUIRED)
  endif()
  find_package(ONNX REQUIRED)
  set(VNET_ONNX_TARGET $<IF:$<TARGET_EXISTS:ONNX::onnx_proto>,ONNX::onnx_proto,onnx_proto>)
endif()

option(VNET_MPI "Build the module for several ranks, if MPI is found" ON)
if(VNET_MPI AND NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
