#!/usr/bin/env bash
# usage: wheel.sh FOLDER SOURCE
# Builds a wheel that carries its libraries, from a checkout or a git URL. Run it in a conda
# environment, whose compilers on Linux target glibc 2.17.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python - "$scratch/licences" <<'PYTHON'
import json, os, pathlib, shutil, sys

carried = """bzip2 cli11 fast_float fmt libexpat libcxx libgcc libgfortran5 libhwy libiconv liblzma libopenblas libutf8proc
    libzip libzlib llvm-openmp nlohmann_json openssl xtensor xtensor-blas xtl xxhash zstd""".split()
for file in pathlib.Path(os.environ["CONDA_PREFIX"], "conda-meta").glob("*.json"):
    package = json.loads(file.read_text())
    licences = pathlib.Path(package["extracted_package_dir"], "info", "licenses")
    if package["name"] in carried and licences.is_dir():
        shutil.copytree(licences, pathlib.Path(sys.argv[1], package["name"]))
PYTHON

# The C++ runtime of a system with that glibc is too old.
[[ $(uname) != Linux ]] || export LDFLAGS="${LDFLAGS:-} -static-libstdc++ -Wl,--exclude-libs,ALL"
pip wheel --quiet --no-build-isolation --no-deps --no-index \
  --config-settings "cmake.define.VNET_LICENCES=$scratch/licences" --config-settings cmake.define.VNET_CUDA=OFF \
  --wheel-dir "$scratch" "$2"
rm -f "$1"/vnet-*.whl
if [[ $(uname) == Linux ]]; then
  LD_LIBRARY_PATH=$CONDA_PREFIX/lib auditwheel repair --plat "manylinux_2_17_$(uname -m)" --wheel-dir "$1" "$scratch"/vnet-*-py3-none-*.whl
else
  delocate-wheel --wheel-dir "$1" "$scratch"/vnet-*-py3-none-*.whl
fi
