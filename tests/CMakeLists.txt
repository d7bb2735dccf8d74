find_package(doctest REQUIRED)

# The tests' own code is not worth optimising, and compiles twice as fast without.
add_compile_options(-O0)
# With Clang 22, doctest 2.5 would name test cases by their lines, which clash within a folder.
add_compile_definitions(DOCTEST_COUNTER=__COUNTER__)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
if(WIN32)
  list(FILTER support_sources EXCLUDE REGEX /spawn.cpp)
else()
  list(FILTER support_sources EXCLUDE REGEX /wine.cpp)
endif()
add_library(vnet-test-support STATIC ${support_sources})
vnet_compile_by_folder(vnet-test-support)
target_include_directories(vnet-test-support PUBLIC .)
target_link_libraries(vnet-test-support PUBLIC vnet::vnet doctest::doctest ${VNET_FMT_TARGET} ZLIB::ZLIB)
set(program $<TARGET_FILE:vnet-program>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  file(GENERATE OUTPUT emulated/vnet
    CONTENT "#!/bin/sh\nexec ${CMAKE_CROSSCOMPILING_EMULATOR} '${program}' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/emulated/vnet)
  target_compile_definitions(vnet-test-support PUBLIC VNET_EMULATED)
endif()
target_compile_definitions(vnet-test-support PUBLIC
  VNET_SOURCE_DIR="${PROJECT_SOURCE_DIR}" VNET_PROGRAM="${program}")
if(VNET_SANITIZE)
  target_compile_definitions(vnet-test-support PUBLIC VNET_SANITIZED)
endif()

add_custom_target(tests)
add_dependencies(tests vnet-program example-layer_by_hand example-own_layer example-predict_row)

vnet_precompile_headers(vnet-test-support <doctest/doctest.h>)

# One executable for each folder, and one ctest entry for each file's suite.
foreach(folder core spec engine data model use fit threads program messages c)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(vnet-${folder}-tests ${sources})
  vnet_compile_by_folder(vnet-${folder}-tests)
  target_link_libraries(vnet-${folder}-tests PRIVATE vnet-test-support)
  if(VNET_UNITY)
    target_precompile_headers(vnet-${folder}-tests REUSE_FROM vnet-test-support)
  endif()
  add_dependencies(tests vnet-${folder}-tests)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME ${folder}/${name} COMMAND vnet-${folder}-tests --source-file=*/${name}.cpp)
    set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
endforeach()

target_link_libraries(vnet-c-tests PRIVATE vnet-c)

if(VNET_SANITIZE)
  get_property(all_tests DIRECTORY PROPERTY TESTS)
  set_tests_properties(${all_tests} PROPERTIES TIMEOUT 900)
endif()

if(TARGET vnet-cuda-host)
  add_subdirectory(gpu)
endif()

if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_tests_properties(engine/parity PROPERTIES TIMEOUT 1200)
endif()

add_test(NAME examples/layer_by_hand COMMAND example-layer_by_hand)
set_tests_properties(examples/layer_by_hand PROPERTIES PASS_REGULAR_EXPRESSION "xor: 0 1 1 0")
add_test(NAME examples/own_layer COMMAND example-own_layer ${CMAKE_CURRENT_BINARY_DIR}/volume.safetensors
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/data)
set_tests_properties(examples/own_layer PROPERTIES
  PASS_REGULAR_EXPRESSION "were learned; the first row is setosa with probability 0.9")

# An instrumented library does not link into a plain program.
if(NOT VNET_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "--coverage")
  add_test(NAME packages/installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/installed.sh ${PROJECT_BINARY_DIR})
endif()

# The readers under fuzzing are also compiled into the tests of data, which replay the seeds.
add_library(vnet-fuzz-readers STATIC fuzz/readers.cpp)
target_link_libraries(vnet-fuzz-readers PUBLIC vnet::vnet ZLIB::ZLIB)
target_link_libraries(vnet-data-tests PRIVATE vnet-fuzz-readers)
if(VNET_SANITIZE MATCHES "fuzzer")
  add_custom_target(fuzzers)
  foreach(reader csv jsonl npy zip xlsx idx config model)
    add_executable(fuzz-${reader} fuzz/entry.cpp)
    target_compile_definitions(fuzz-${reader} PRIVATE VNET_READER=read_${reader})
    target_link_libraries(fuzz-${reader} PRIVATE vnet-fuzz-readers)
    target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${reader})
  endforeach()
else()
  add_library(vnet-fuzz-entry OBJECT fuzz/entry.cpp)  # so that the linter knows its flags
  target_compile_definitions(vnet-fuzz-entry PRIVATE VNET_READER=read_csv)
endif()

cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
if(NOT EXISTS ${compiler_folder}/../conda-meta AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING AND NOT VNET_SANITIZE)
  add_test(NAME packages/conda_on_the_path COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages/conda_on_the_path.sh ${CMAKE_CXX_COMPILER})
endif()
