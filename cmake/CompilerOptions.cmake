option(VNET_WERROR "Treat compiler warnings as errors" OFF)
set(VNET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

# A parent project that has no build type should still get fast kernels.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)
endif()

# The same bytes on every machine need multiply-adds only where the code writes them.
add_compile_options(-ffp-contract=off -fno-math-errno)
# Position-independent code may still inline its own functions.
add_compile_options($<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 gives it falsely for "text" + std::string
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Hot loops avoid branches with & on purpose, some unrolling is only a wish, and libstdc++ 12's
  # stable_sort calls a function that it has deprecated itself.
  add_compile_options(-Wno-bitwise-instead-of-logical -Wno-pass-failed -Wno-deprecated-declarations)
  # doctest's macros use __COUNTER__.
  add_compile_options(-Wno-unknown-warning-option -Wno-c2y-extensions)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX _WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000002)  # Windows 10, version 1607
endif()
if(VNET_WERROR)
  add_compile_options(-Werror)
endif()
if(VNET_SANITIZE)
  add_compile_options(-fsanitize=${VNET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${VNET_SANITIZE})
endif()
