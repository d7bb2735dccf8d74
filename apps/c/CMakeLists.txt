# The C interface, as the shared library `vnet`. It exports nothing but what vnet/vnet.h declares.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vnet-c SHARED ${sources})
vnet_compile_by_folder(vnet-c)
target_compile_definitions(vnet-c PRIVATE VNET_VERSION="${PROJECT_VERSION}")
target_include_directories(vnet-c INTERFACE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(vnet-c PRIVATE vnet-commands ${VNET_FMT_TARGET} nlohmann_json::nlohmann_json)
set_target_properties(vnet-c PROPERTIES OUTPUT_NAME vnet PREFIX lib DEFINE_SYMBOL VNET_BUILDING_C)

# The modules lie beside it in a build folder and in a wheel, and in vnet/ in an installation.
if(APPLE)
  target_link_options(vnet-c PRIVATE "LINKER:-exported_symbol,_vnet_*")
  set_target_properties(vnet-c PROPERTIES INSTALL_RPATH "@loader_path/vnet;@loader_path")
elseif(NOT WIN32)
  target_link_options(vnet-c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(vnet-c PROPERTIES INSTALL_RPATH "$ORIGIN/vnet;$ORIGIN")
endif()
set_target_properties(vnet-c PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
if(NOT SKBUILD)  # a wheel cannot hold links
  set_target_properties(vnet-c PROPERTIES SOVERSION 0)
endif()
