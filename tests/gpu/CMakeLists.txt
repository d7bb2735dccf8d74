# The same tests run twice: on a GPU, skipped if there is none, and on a stand-in for one.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vnet-gpu-tests ${sources})
vnet_compile_by_folder(vnet-gpu-tests)
target_include_directories(vnet-gpu-tests SYSTEM PRIVATE $<TARGET_PROPERTY:vnet-cuda-host,INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>)
target_link_libraries(vnet-gpu-tests PRIVATE vnet-test-support)

# It has the module's name, so a process that has loaded it looks for no other.
add_library(vnet-stand-in SHARED stand_in/products.cpp stand_in/runtime.cpp)
target_link_libraries(vnet-stand-in PRIVATE vnet-cuda-host)
target_compile_options(vnet-stand-in PRIVATE -O1)
target_link_options(vnet-stand-in PRIVATE LINKER:--no-undefined)
set_target_properties(vnet-stand-in PROPERTIES
  OUTPUT_NAME vnet-cuda LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
add_dependencies(tests vnet-gpu-tests vnet-stand-in)

add_test(NAME gpu/real COMMAND vnet-gpu-tests --test-suite-exclude=stand-in)
set_tests_properties(gpu/real PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME gpu/stand_in COMMAND vnet-gpu-tests)
set_tests_properties(gpu/stand_in PROPERTIES ENVIRONMENT VNET_STAND_IN=$<TARGET_FILE:vnet-stand-in>)
