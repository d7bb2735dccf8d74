# Cross-compiles for Windows on x86-64, with what `./dev windows` has put into the build folder.
# It is Clang, since GCC misaligns AVX values on the stack there (its bug 54412).
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

get_filename_component(build ${CMAKE_CURRENT_LIST_DIR}/../../build ABSOLUTE)
set(target x86_64-w64-mingw32)
set(runtime ${build}/windows-tools/${target}/sysroot/usr)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_RC_COMPILER llvm-windres-22)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${target})
  set(CMAKE_${language}_FLAGS_INIT "--sysroot=${build}/windows-tools -idirafter ${runtime}/include")
endforeach()
# All is linked in but Windows' own C runtime. The stack is as large as on Linux.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
    "-fuse-ld=lld -B${runtime}/lib -L${runtime}/lib -static -pthread -Wl,--stack,8388608")
endforeach()

set(CMAKE_FIND_ROOT_PATH ${build}/windows-libraries ${build}/windows-tools)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_LIBDIR} ${build}/windows-libraries/lib/pkgconfig)

# The DLLs that go wherever vnet goes, and the licences of all that it carries.
file(GLOB VNET_RUNTIME_LIBRARIES ${build}/windows-libraries/bin/*.dll)
set(VNET_LICENCES ${build}/windows-libraries/licences)
