# The package loads the C interface with ctypes, so building it needs no Python.
add_custom_target(vnet-python DEPENDS vnet-c)

if(SKBUILD)
  # The modules lie beside the library.
  get_property(modules GLOBAL PROPERTY VNET_MODULES)
  install(TARGETS vnet-c ${modules} LIBRARY DESTINATION vnet RUNTIME DESTINATION vnet
    ARCHIVE DESTINATION vnet EXCLUDE_FROM_ALL)
  get_property(parquet_runtime GLOBAL PROPERTY VNET_PARQUET_RUNTIME)
  install(FILES ${parquet_runtime} DESTINATION vnet)
  if(VNET_LICENCES)  # of the libraries that the wheel will carry
    install(DIRECTORY ${VNET_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
  endif()
else()
  # With these links, PYTHONPATH=build/python imports the package as it is in the checkout.
  set(package ${PROJECT_BINARY_DIR}/python/vnet)
  file(REMOVE_RECURSE ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS vnet/*.py)
  foreach(file IN LISTS files ITEMS ${PROJECT_BINARY_DIR}/libvnet${CMAKE_SHARED_LIBRARY_SUFFIX})
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
