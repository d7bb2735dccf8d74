cmake_minimum_required(VERSION 3.22)

# The hot loops are vectorised by hand, so -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ftree-vectorize -DNDEBUG" CACHE STRING "Flags of a release build")
project(vnet VERSION 0.1.0 DESCRIPTION "Trains multi-layer perceptrons" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # for the Python extension
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
set(VNET_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/vnet)

include(cmake/CompilerOptions.cmake)
include(cmake/Dependencies.cmake)
include(cmake/UnityBuild.cmake)

add_subdirectory(lib)
if(SKBUILD)
  add_subdirectory(apps)
elseif(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(apps)
  include(cmake/Install.cmake)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
else()
  add_subdirectory(apps EXCLUDE_FROM_ALL)
endif()
