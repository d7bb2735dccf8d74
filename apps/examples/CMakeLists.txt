# A project of its own, which uses an installed vnet, or fetches it if VNET_GIT names a repository.
cmake_minimum_required(VERSION 3.22)
project(vnet-examples LANGUAGES CXX)

if(VNET_GIT)
  include(FetchContent)
  FetchContent_Declare(vnet GIT_REPOSITORY ${VNET_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(vnet)
else()
  find_package(vnet REQUIRED)
endif()

foreach(example layer_by_hand own_layer predict_row)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE vnet::vnet)
endforeach()
