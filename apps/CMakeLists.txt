# A library, since the C interface has the commands too.
file(GLOB sources CONFIGURE_DEPENDS vnet/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(vnet-commands STATIC ${sources})
set_target_properties(vnet-commands PROPERTIES POSITION_INDEPENDENT_CODE ON)
vnet_compile_by_folder(vnet-commands)
target_compile_definitions(vnet-commands PRIVATE VNET_VERSION="${PROJECT_VERSION}")
target_link_libraries(vnet-commands PUBLIC vnet::vnet PRIVATE CLI11::CLI11 ${VNET_FMT_TARGET})

add_executable(vnet-program vnet/main.cpp)
set_target_properties(vnet-program PROPERTIES OUTPUT_NAME vnet)
target_link_libraries(vnet-program PRIVATE vnet-commands)

add_subdirectory(c)

foreach(example layer_by_hand own_layer predict_row)
  add_executable(example-${example} EXCLUDE_FROM_ALL examples/${example}.cpp)
  target_link_libraries(example-${example} PRIVATE vnet::vnet)
endforeach()

option(VNET_PYTHON_PACKAGE "Build the Python package" OFF)
if(VNET_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
