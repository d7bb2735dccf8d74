#!/usr/bin/env bash
# usage: bare_root.sh PACKAGE_FOLDER
# In a minimal Debian: the tarball, the .deb packages, the README's commands on a fresh clone of the
# last commit, and FetchContent. Needs root.
set -euo pipefail
source_tree=$(git rev-parse --show-toplevel)
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

mirror=$(apt-get indextargets --format "\$(REPO_URI)" 'Codename: bookworm' | head -1)
debootstrap --variant=minbase bookworm "$root" "$mirror" >/dev/null
cp -r /etc/apt/apt.conf.d "$root/etc/apt" # any proxy
cp /etc/hosts "$root/etc"
cp "$1"/*.deb "$1"/*.tar.gz "$root/opt"
git clone --quiet "$source_tree" "$root/opt/clone"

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

tar -C /opt -xf /opt/vnet-*.tar.gz
use /opt/vnet-*/
apt-get update -qq
install /opt/vnet_*.deb
use /usr
install /opt/libvnet-dev_*.deb g++ cmake make git
examples
cd /opt/clone
./dev demo
./dev test
examples -DVNET_GIT=file:///opt/clone
SCRIPT
# In a namespace of its own, so that the mounts end with it.
unshare --mount sh -c "mount --rbind /proc '$root/proc' && mount --rbind /dev '$root/dev' &&
  chroot '$root' env -i PATH=/usr/sbin:/usr/bin HOME=/root bash /opt/check"
echo "The packages work in a bare Debian."
