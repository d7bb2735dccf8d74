#!/usr/bin/env bash
# usage: bare_root.sh PACKAGE_FOLDER [PART...]
# Tries these parts, or all, in a minimal Debian. Needs root.
#   packages  the wheel, the tarball and the .deb packages
#   python    the last commit's git URL, in a conda environment and in a virtual one
#   source    the README's commands on a clone of that commit, and FetchContent
set -euo pipefail
source_tree=$(git rev-parse --show-toplevel)
root=$(mktemp -d)
parts=${*:2}
parts=${parts:-packages python source}
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

mirror=$(apt-get indextargets --format "\$(REPO_URI)" 'Codename: bookworm' | head -1)
debootstrap --variant=minbase bookworm "$root" "$mirror" >/dev/null
cp -r /etc/apt/apt.conf.d "$root/etc/apt" # any proxy
cp /etc/hosts "$root/etc"
cp "$1"/*.deb "$1"/*.tar.gz "$1"/*.whl "$root/opt"
git clone --quiet "$source_tree" "$root/opt/clone"

environment() { micromamba create -y -q -p "$root/opt/$1" --relocate-prefix "/opt/$1" -c conda-forge python=3.12 pip scikit-learn "${@:2}"; }
[[ $parts != *packages* ]] || environment plain
if [[ $parts == *python* ]]; then
  environment tools scikit-build-core
  mapfile -t needed < <(grep -v '^#' "$source_tree/cmake/conda-packages.txt")
  environment conda scikit-build-core pytorch-cpu catboost "${needed[@]}"
fi

cat >"$root/opt/check" <<'SCRIPT'
set -eux
use() {
  cd "$(mktemp -d)"
  "$1/bin/vnet" train --config "$1/share/vnet/configs/mlp.json" --quiet
  "$1/bin/vnet" eval --config "$1/share/vnet/configs/mlp.json" --backend blas --json
  for file in mlp.onnx mlp.h; do "$1/bin/vnet" export --weights mlp.safetensors --output $file; done
}
examples() {
  cd "$(mktemp -d)"
  vnet train --config /usr/share/vnet/configs/penguins.json --output model.safetensors --quiet
  cmake -S /usr/share/vnet/examples -B . "$@"
  cmake --build . --parallel "$(nproc)" --target predict_row
  test "$(./predict_row)" = Gentoo
}
install() { DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }

try_python() { /opt/clone/tests/packages/wheel.sh "$@"; }

packages() {
  try_python /opt/plain/bin/python /opt/vnet-*.whl
  tar -C /opt -xf /opt/vnet-*.tar.gz
  use /opt/vnet-*/
  install /opt/vnet_*.deb
  use /usr
  install /opt/libvnet-dev_*.deb g++ cmake make
  examples
}
python() {
  install git
  (
    set +ux
    export CONDA_PREFIX=/opt/conda PATH=/opt/conda/bin:$PATH
    for script in /opt/conda/etc/conda/activate.d/*.sh; do . "$script"; done
    try_python /opt/conda/bin/python git+file:///opt/clone --no-build-isolation
  )
  install $(sed -n 's/^build //p' /opt/clone/cmake/debian-packages.txt)
  try_python /opt/tools/bin/python git+file:///opt/clone --no-build-isolation
}
from_source() {
  install git make
  cd /opt/clone
  ./dev demo
  ./dev test
  test -d /usr/share/vnet || install /opt/vnet_*.deb /opt/libvnet-dev_*.deb
  examples -DVNET_GIT=file:///opt/clone
}
apt-get update -qq
for part; do "${part/source/from_source}"; done
SCRIPT
# In a namespace of its own, so that the mounts end with it.
unshare --mount sh -c "mount --rbind /proc '$root/proc' && mount --rbind /dev '$root/dev' &&
  chroot '$root' env -i PATH=/usr/sbin:/usr/bin HOME=/root bash /opt/check $parts"
echo "In a bare Debian, these work: $parts"
