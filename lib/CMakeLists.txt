file(GLOB_RECURSE sources CONFIGURE_DEPENDS vnet/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cluster/mpi/|/compute/(blas|cuda)/|/io/archive/module/|/io/parquet/arrow/")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/core/system/(posix|linux|macos)")
elseif(APPLE)
  list(FILTER sources EXCLUDE REGEX "/core/system/(windows|linux)")
else()
  list(FILTER sources EXCLUDE REGEX "/core/system/(windows|macos)")
endif()

add_library(vnet STATIC ${sources})
add_library(vnet::vnet ALIAS vnet)
set_target_properties(vnet PROPERTIES POSITION_INDEPENDENT_CODE ON)  # for the Python extension
vnet_compile_by_folder(vnet)
vnet_precompile_headers(vnet)
target_compile_features(vnet PUBLIC cxx_std_20)
target_include_directories(vnet PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(vnet SYSTEM PRIVATE ${VNET_HIGHWAY_INCLUDE_DIR})
target_link_libraries(vnet
  PUBLIC xtensor $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float> ${VNET_FMT_TARGET} PkgConfig::utf8proc PkgConfig::xxhash
          ZLIB::ZLIB Iconv::Iconv Threads::Threads ${CMAKE_DL_LIBS})

# Modules are found by the run path, which CMake makes from this folder. The older kind of run path
# also serves what a module links, and a dlopen that a sanitizer has wrapped.
target_link_directories(vnet INTERFACE
  $<BUILD_INTERFACE:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}> $<INSTALL_INTERFACE:${VNET_MODULE_DIR}>)
target_link_options(vnet INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)

# A heavy library lives in a module, so that only the runs that use it pay for loading it.
function(vnet_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "SOURCES;LIBRARIES")
  add_library(vnet-${name} MODULE ${module_SOURCES})
  target_include_directories(vnet-${name} PRIVATE .)
  target_link_libraries(vnet-${name} PRIVATE ${module_LIBRARIES})
  set_target_properties(vnet-${name} PROPERTIES CXX_VISIBILITY_PRESET hidden
    INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)  # see cmake/Install.cmake
  add_dependencies(vnet vnet-${name})
  set_property(GLOBAL APPEND PROPERTY VNET_MODULES vnet-${name})
endfunction()

vnet_add_module(blas SOURCES vnet/engine/compute/blas/blas_backend.cpp LIBRARIES xtensor xtensor-blas BLAS::BLAS)
vnet_add_module(archive SOURCES vnet/data/io/archive/module/libraries.cpp LIBRARIES PkgConfig::zip ZLIB::ZLIB EXPAT::EXPAT)
if(MPI_CXX_FOUND)
  vnet_add_module(mpi SOURCES vnet/engine/cluster/mpi/mpi_ranks.cpp vnet/engine/cluster/mpi/sum.cpp LIBRARIES MPI::MPI_CXX)
endif()
include(../cmake/Cuda.cmake)
include(../cmake/Parquet.cmake)
