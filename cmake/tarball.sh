#!/usr/bin/env bash
# usage: tarball.sh BUILD_FOLDER OUTPUT_FOLDER
# The program with every library that it needs, apart from the C library's own, and their licences.
set -euo pipefail
name=$("$1/vnet" --version | tr ' ' -)-linux-$(uname -m)
root=$2/$name
rm -rf "$root"
cmake --install "$1" --component program --strip --prefix "$root" >/dev/null

modules=$(dirname "$(find "$root" -name libvnet-blas.so)")
mkdir "$root/share/doc/vnet/licences"
ldd "$root/bin/vnet" "$modules"/*.so | awk '$2 == "=>" { print $3 }' | sort -u | while read -r library; do
  real=$(realpath "$library")
  package=$({ dpkg-query -S "$real" || dpkg-query -S "${real#/usr}"; } 2>/dev/null | cut -d: -f1)
  [[ $package != libc6 ]] || continue
  cp "$real" "$modules/${library##*/}"
  cp "/usr/share/doc/$package/copyright" "$root/share/doc/vnet/licences/$package"
done
tar -C "$2" --owner=0 --group=0 -czf "$root.tar.gz" "$name"
rm -rf "$root"
