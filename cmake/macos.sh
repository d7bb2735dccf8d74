#!/usr/bin/env bash
# usage: macos.sh FOLDER
# Builds the wheel and the archive for macOS, each with the libraries that it needs. Run it from the
# checkout, in a conda environment with the build's packages and delocate.
set -euo pipefail
export MACOSX_DEPLOYMENT_TARGET=13.3 # the first whose std::to_chars takes a double
mkdir -p "$1"
cmake/wheel.sh "$1" "$PWD"

cmake -B build/macos -G Ninja -DVNET_MPI=OFF -DVNET_CUDA=OFF
cmake --build build/macos --target vnet-program
name=$(build/macos/vnet --version | tr ' ' -)-macos-$(uname -m)
cmake --install build/macos --component program --prefix "build/$name"
delocate-path --lib-path lib/vnet/libraries "build/$name"
unzip -q -o "$1"/vnet-*.whl '*.dist-info/licenses/*' -d build/macos/wheel
cp -R build/macos/wheel/*/licenses "build/$name/share/doc/vnet/licences"
tar -C build -czf "$1/$name.tar.gz" "$name"
