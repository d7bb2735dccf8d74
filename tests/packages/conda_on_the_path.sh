#!/usr/bin/env bash
# usage: conda_on_the_path.sh COMPILER
# A build with the system's compiler takes no package from a conda environment, unless it is told to.
set -euo pipefail
source_tree=$(realpath "$(dirname "$0")/../..")
compiler=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p conda/{bin,conda-meta,share/cmake/nlohmann_json}
echo 'message(FATAL_ERROR "taken from conda")' >conda/share/cmake/nlohmann_json/nlohmann_jsonConfig.cmake
configure() {
  PATH=$scratch/conda/bin:$PATH cmake -S "$source_tree" -DVNET_CUDA=OFF -DVNET_MPI=OFF -DCMAKE_CXX_COMPILER="$compiler" "$@" 2>&1
}

configure -B unasked
[[ $(configure -B asked -DCMAKE_PREFIX_PATH="$scratch/conda") == *"taken from conda"* ]]
