# The cuda module, if nvcc is found. One file needs nvcc, which is too little to enable the language.
option(VNET_CUDA "Build the module for NVIDIA GPUs, if nvcc is found" ON)
set(VNET_CUDA_TARGETS
  "-gencode=arch=compute_75,code=compute_75;-gencode=arch=compute_80,code=sm_80;-gencode=arch=compute_90,code=sm_90"
  CACHE STRING "What nvcc compiles for; the driver compiles the first for any other GPU")
if(VNET_CUDA AND NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cublasLt)
  return()
endif()

# All but the launches, which the tests' stand-in for a GPU replaces.
file(GLOB cuda_sources CONFIGURE_DEPENDS vnet/engine/compute/cuda/*.cpp)
add_library(vnet-cuda-host OBJECT ${cuda_sources})
vnet_compile_by_folder(vnet-cuda-host)
target_include_directories(vnet-cuda-host PUBLIC .)
target_include_directories(vnet-cuda-host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(vnet-cuda-host PUBLIC fmt::fmt)
set_target_properties(vnet-cuda-host PROPERTIES CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
if(VNET_SANITIZE)  # NVIDIA's libraries are not built for it
  return()
endif()

add_custom_command(OUTPUT launch.o DEPENDS vnet/engine/compute/cuda/launch.cu DEPFILE launch.d COMMAND_EXPAND_LISTS
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 --expt-relaxed-constexpr ${VNET_CUDA_TARGETS}
          -ccbin ${CMAKE_CXX_COMPILER} -Xcompiler=-fPIC,-fvisibility=hidden
          $<$<BOOL:${VNET_WERROR}>:-Werror=all-warnings> -I${CMAKE_CURRENT_SOURCE_DIR} -MD -MF launch.d
          -c ${CMAKE_CURRENT_SOURCE_DIR}/vnet/engine/compute/cuda/launch.cu -o launch.o)
vnet_add_module(cuda SOURCES ${CMAKE_CURRENT_BINARY_DIR}/launch.o
  LIBRARIES vnet-cuda-host CUDA::cudart_static CUDA::cublasLt)
set_target_properties(vnet-cuda PROPERTIES INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR} LINKER_LANGUAGE CXX)
