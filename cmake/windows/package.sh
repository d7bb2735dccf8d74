#!/usr/bin/env bash
# usage: package.sh BUILD_FOLDER OUTPUT_FOLDER PYTHON
# Makes the archive and the wheel for Windows from one build. PYTHON must have scikit-build-core.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
output=$(realpath "$2")
python=$(realpath -s "$3")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
rm -f "$output"/vnet-*win*

name=vnet-$(sed -n 's/^CMAKE_PROJECT_VERSION:.*=//p' "$build/CMakeCache.txt")
root=$name-windows-x86_64
cmake --install "$build" --component program --strip --prefix "$root" >/dev/null
cmake -E tar -cf "$output/$root.zip" --format=zip "$root"

# The wheel is the Python files with those same DLLs.
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --no-index --config-settings wheel.cmake=false "$source"
"$python" -m wheel unpack "$name"-*.whl >/dev/null
cp "$root"/bin/*.dll "$name/vnet"
cp -r "$root/share/doc/vnet/licences" "$name/$name.dist-info/licenses"
sed -i 's/^Tag:.*/Tag: py3-none-win_amd64/; s/^Root-Is-Purelib:.*/Root-Is-Purelib: false/' "$name/$name.dist-info/WHEEL"
"$python" -m wheel pack --dest-dir "$output" "$name" >/dev/null
