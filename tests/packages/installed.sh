#!/usr/bin/env bash
# usage: installed.sh BUILD_FOLDER
# Installs into a new prefix and moves that; then uses the program and both libraries from there.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/vnet"
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:.*=//p' "$1/CMakeCache.txt")
cd "$scratch"

vnet/bin/vnet train --config vnet/share/vnet/configs/penguins.json --output model.safetensors --backend blas --epochs 5 -q
vnet/bin/vnet export --weights model.safetensors --output model.onnx
cmake -S vnet/share/vnet/examples -B examples -DCMAKE_PREFIX_PATH="$scratch/vnet" -DCMAKE_CXX_COMPILER="$compiler"
cmake --build examples --target predict_row
[[ $(VNET_SIMD=none examples/predict_row) == Gentoo ]] # without its kernels it must find the blas module

libraries=$(dirname "$(find "$scratch/vnet" -name 'libvnet.so')")
read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs vnet)
"$compiler" -x c -std=c99 -Wall -Wextra -Wpedantic -Werror vnet/share/vnet/examples/train_and_predict.c "${flags[@]}" -o from-c
[[ $(LD_LIBRARY_PATH=$libraries VNET_SIMD=none ./from-c) == *"a heavy parcel by rail is late"* ]]
