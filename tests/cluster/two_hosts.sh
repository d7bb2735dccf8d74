#!/usr/bin/env bash
# usage: two_hosts.sh VNET
# Two ranks in network namespaces of their own train over TCP; one is killed, and the run resumes.
# Needs root. Nothing outside the two new namespaces is changed.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
  exec unshare --net --uts "$0" --inside "$(realpath "$1")"
fi
vnet=$2
data=$(realpath "$(dirname "$0")/../../data")
cd "$(mktemp -d)"

unshare --net --uts sleep 600 &
other=$!
trap 'kill $other; rm -rf "$PWD"' EXIT
until [[ $(readlink /proc/$other/ns/net) != $(readlink /proc/$$/ns/net) ]]; do sleep 0.05; done
there() { nsenter --target "$other" --net --uts "$@"; }
ip link add near type veth peer name far netns "$other"
sh -ec 'hostname first; ip link set lo up; ip address add 10.0.0.1/24 dev near; ip link set near up'
there sh -ec 'hostname second; ip link set lo up; ip address add 10.0.0.2/24 dev far; ip link set far up'

# In place of ssh, which mpirun calls with a host and a command.
printf '#!/bin/sh\nshift\nexec nsenter --target %s --net --uts sh -c "$*"\n' "$other" >agent
chmod +x agent
train() {
  mpirun --allow-run-as-root --host 10.0.0.1,10.0.0.2 --bind-to none --mca plm_rsh_agent "$PWD/agent" --mca pml ob1 --mca btl tcp,self \
    "$vnet" train --data "$data/digits-images-idx3-ubyte.gz" --labels "$data/digits-labels-idx1-ubyte.gz" --seed 1 \
    --set data.test=0.2 --threads 1 --checkpoint-every 0.2 --resume --require 'accuracy>0.95' --quiet
}

train &
until [[ -f model.safetensors.checkpoint ]]; do
  kill -0 $!
  sleep 0.05
done
pkill -KILL --exact vnet --ns "$other" --nslist net
if wait $!; then
  echo "the run outlived its second rank" >&2
  exit 1
fi
train
ip -s link show near
