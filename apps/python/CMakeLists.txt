find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_DIR
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 2.12...<4 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(vnet-python NO_EXTRAS ${sources})
vnet_compile_by_folder(vnet-python)
target_compile_definitions(vnet-python PRIVATE VNET_VERSION="${PROJECT_VERSION}")
target_link_libraries(vnet-python PRIVATE vnet-commands  ${VNET_FMT_TARGET} nlohmann_json::nlohmann_json)
set(package ${PROJECT_BINARY_DIR}/python/vnet)
set_target_properties(vnet-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  # The modules lie beside the extension.
  get_property(modules GLOBAL PROPERTY VNET_MODULES)
  set_target_properties(vnet-python PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS vnet-python ${modules} DESTINATION vnet)
  get_property(parquet_runtime GLOBAL PROPERTY VNET_PARQUET_RUNTIME)
  install(FILES ${parquet_runtime} DESTINATION vnet)
  if(VNET_LICENCES)  # of the libraries that the wheel will carry
    install(DIRECTORY ${VNET_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
  endif()
else()
  # With these links, PYTHONPATH=build/python imports the package as it is in the checkout.
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS vnet/*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
