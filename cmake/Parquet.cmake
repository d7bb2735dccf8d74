# The module that reads Parquet. Debian 12 has no Arrow, so it is built only when asked for.
set(VNET_ARROW_PREFIX "" CACHE PATH "Where Apache Arrow's libparquet is installed, such as /usr")
set(runtime_links ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libstdc++.so.6 ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libgcc_s.so.1)
if(NOT VNET_ARROW_PREFIX)
  file(REMOVE ${runtime_links} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libvnet-parquet.so)
  return()
endif()

foreach(name arrow parquet)
  find_library(${name}_library ${name} PATHS ${VNET_ARROW_PREFIX}/lib ${VNET_ARROW_PREFIX}/lib/${CMAKE_LIBRARY_ARCHITECTURE}
    NO_DEFAULT_PATH NO_CACHE REQUIRED)
endforeach()
vnet_add_module(parquet SOURCES vnet/data/io/parquet/arrow/file.cpp LIBRARIES ${arrow_library} ${parquet_library})
target_include_directories(vnet-parquet SYSTEM PRIVATE ${VNET_ARROW_PREFIX}/include)
cmake_path(GET arrow_library PARENT_PATH arrow_folder)
set_target_properties(vnet-parquet PROPERTIES INSTALL_RPATH ${arrow_folder})

# An Arrow from conda-forge needs its own, newer C++ runtime, and a process has only one. Links on the
# program's run path choose that one, and no other library from there.
foreach(link IN LISTS runtime_links)
  cmake_path(GET link FILENAME name)
  if(EXISTS ${VNET_ARROW_PREFIX}/lib/${name})
    file(CREATE_LINK ${VNET_ARROW_PREFIX}/lib/${name} ${link} SYMBOLIC)
    set_property(GLOBAL APPEND PROPERTY VNET_PARQUET_RUNTIME ${link})
  endif()
endforeach()
