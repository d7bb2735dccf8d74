option(VNET_UNITY "Compile each folder as one unit" ON)

# xtensor's and nlohmann's headers take seconds to compile, so a clean build is three times faster
# when each folder includes them once. File-local names must therefore differ within a folder.
function(vnet_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${VNET_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # Highway includes kernels.cpp several times, and only command_line.cpp needs CLI11.
    if(NOT source MATCHES "/(kernels|command_line|main)\\.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    else()
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

# Even once a folder, those headers would be half of a build.
function(vnet_precompile_headers target)
  if(VNET_UNITY)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib/vnet/core/array.hpp
      <nlohmann/json.hpp> <fmt/format.h> <chrono> <filesystem> <functional> <set> <span> ${ARGN})
  endif()
endfunction()
