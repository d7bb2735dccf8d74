file(GLOB_RECURSE sources CONFIGURE_DEPENDS vnet/*.cpp)
list(FILTER sources EXCLUDE REGEX "/compute/blas/")

add_library(vnet STATIC ${sources})
add_library(vnet::vnet ALIAS vnet)
vnet_compile_by_folder(vnet)
target_compile_features(vnet PUBLIC cxx_std_20)
target_include_directories(vnet PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(vnet SYSTEM PRIVATE ${VNET_HIGHWAY_INCLUDE_DIR} ${VNET_PCG_INCLUDE_DIR})
target_link_libraries(vnet
  PUBLIC xtensor nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt FastFloat::fast_float PkgConfig::utf8proc PkgConfig::xxhash ZLIB::ZLIB
          Threads::Threads ${CMAKE_DL_LIBS})

# Loaded only for --backend blas, because OpenBLAS is slow to load and starts threads as it does.
add_library(vnet-blas MODULE vnet/compute/blas/blas_backend.cpp)
target_include_directories(vnet-blas PRIVATE .  ${VNET_PCG_INCLUDE_DIR})
target_link_libraries(vnet-blas PRIVATE xtensor xtensor-blas)
set_target_properties(vnet-blas PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(vnet vnet-blas)
set_source_files_properties(vnet/core/module.cpp PROPERTIES
  COMPILE_DEFINITIONS VNET_MODULE_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
