#!/usr/bin/env bash
# usage: libraries.sh BUILD_FOLDER
# Gathers the libraries that vnet links on Windows in BUILD_FOLDER/windows-libraries. The small ones
# are compiled from Debian's sources. Expat, iconv and OpenBLAS are conda-forge's DLLs.
set -euo pipefail
toolchain=$(realpath "$(dirname "$0")/toolchain.cmake")
build=$(realpath "$1")
prefix=$build/windows-libraries
conda=$build/windows-runtime/Library
[[ ! -d $prefix/licences ]] || exit 0 # they come last
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p lists/partial sources licences "$prefix"/{bin,include,lib/pkgconfig}

# The machine's own sources of packages, as lists of our own, so that its settings stay as they are.
# shellcheck disable=SC2016 # apt fills these in
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/sources"
  -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User=root)
"${apt[@]}" update
"${apt[@]}" source libzip utf8proc xxhash zlib >/dev/null

# libzip passes pointers in ways that Clang has since come to refuse.
export CFLAGS="-w -Wno-incompatible-pointer-types -Wno-incompatible-function-pointer-types"

# with_cmake FOLDER [OPTIONS]
with_cmake() {
  cmake -S "$1" -B "$1/windows" -G Ninja --toolchain "$toolchain" --install-prefix "$prefix" -DCMAKE_BUILD_TYPE=Release \
    -DBUILD_SHARED_LIBS=OFF "${@:2}" --log-level=ERROR -Wno-dev -Wno-deprecated >/dev/null
  cmake --build "$1/windows" --target install >log || { cat log && return 1; }
}

# Debian leaves files out of zlib that its own CMake project needs for Windows.
zlib=$(echo zlib-*/)
cat >"$zlib/CMakeLists.txt" <<'CMAKE'
cmake_minimum_required(VERSION 3.22)
project(zlib C)
file(GLOB sources *.c)
add_library(z ${sources})
install(TARGETS z)
install(FILES zlib.h zconf.h TYPE INCLUDE)
CMAKE
with_cmake "$zlib"
with_cmake libzip-*/ -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF -DENABLE_{WINDOWS_CRYPTO,BZIP2,LZMA}=OFF
with_cmake utf8proc-*/
with_cmake xxhash-*/cmake_unofficial -DXXHASH_BUILD_XXHSUM=OFF
sed -i "s|^prefix=.*|prefix=$prefix|" "$prefix/lib/pkgconfig/libxxhash.pc"
for folder in {libzip,utf8proc,xxhash,zlib}-*/; do
  install -D -m 644 "$folder/debian/copyright" "licences/${folder%%-*}/copyright"
done

cp "$conda"/bin/{charset,iconv,libexpat,openblas,vcruntime140}.dll "$prefix/bin"
cp "$conda"/include/{expat,expat_external,iconv}.h "$prefix/include"
for name in iconv libexpat openblas; do
  { echo EXPORTS && llvm-readobj-22 --coff-exports "$prefix/bin/$name.dll" | sed -n 's/^ *Name: //p'; } >exports.def
  llvm-dlltool-22 -m i386:x86-64 -D "$name.dll" -d exports.def -l "$prefix/lib/lib${name#lib}.dll.a"
done

for record in "$build"/windows-runtime/conda-meta/{libexpat,libiconv,libopenblas,vc14_runtime}-*.json \
  "$build"/windows-tools/conda-meta/{cli11,fast_float,fmt,libhwy,nlohmann_json,xtensor,xtl,*devel_win-64,mingw-w64}-*.json; do
  package=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
  [[ ! -d $package/info/licenses ]] || cp -r "$package/info/licenses" "licences/$(basename "$record" .json)"
done
mv licences "$prefix"
