#!/usr/bin/env bash
# usage: windows.sh ARCHIVE LINUX_PROGRAM
# Under Wine, the archive's vnet.exe must write what the program for Linux writes, and stop in order.
set -euo pipefail
tests=$(realpath "$(dirname "$0")")
archive=$(realpath "$1")
linux=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/Program Files é"
cd "$scratch/Program Files é"
cmake -E tar -x "$archive"
windows=$(realpath ./*/bin/vnet.exe)
cd ..

"$tests/program.sh" linux "$linux" &
"$tests/program.sh" windows wine "$windows"
wait $!
diff -r linux windows
echo "both wrote the same bytes in $(find windows -name '*.safetensors' -not -path '*/format-3/*' | wc -l) models"

# Wine turns SIGINT into Ctrl-C. Without job control, bash would start it with that ignored.
set -m
wine "$windows" train --config "$tests/../../configs/mlp.json" --epochs 1000000 --log log --output m 2>error &
until [[ -s log ]] || ! kill -0 $!; do sleep 0.1; done
kill -INT $!
code=0
wait $! || code=$?
[[ $code == 130 && -s m.checkpoint && ! -e m ]] || { echo "Ctrl-C gave $code" && cat error && exit 1; }
echo "Ctrl-C writes a checkpoint"
