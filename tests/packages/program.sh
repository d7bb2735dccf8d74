#!/usr/bin/env bash
# usage: program.sh FOLDER COMMAND...
# Uses vnet, which COMMAND starts, as its manual does: on any system, under a path with spaces and
# non-Latin letters. It leaves in FOLDER only files whose bytes every system must agree on.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
program=("${@:2}")
vnet() { "${program[@]}" "$@"; }
fails_with() {
  local code=0
  vnet "${@:3}" 2>error || code=$?
  [[ $code == "$1" && $(<error) == *"$2"* ]] || { cat error && return 1; }
}
rm -rf "$1"
mkdir -p "$1/мои модели 模型"
cd "$1/мои модели 模型"
cp -R "$source"/{configs,data} "$source/tests/fixtures/format-3" "$source/tests/fixtures/libreoffice.xlsx" .
exec 3>&1 4>&2 >../log 2>&1
trap '[[ $? == 0 ]] || tail -20 ../log >&4' EXIT
export VNET_SEED=4000000001

# The first guide, block by block.
guide=$source/docs/getting-started.md
sed -n '\|^// digits.json|,/^```/p' "$guide" | sed '$d' >digits.json
# shellcheck disable=SC2016 # these are a block's fences
eval "$(sed -n '/^```sh/,/^```/p' "$guide" | grep -v '^```\|^\./dev')"

# The configs that need no download, and the default on a table.
for config in configs/{diabetes,iris,mlp,penguins}.json format-3/{claims,series}.json; do
  vnet train --config "$config" --output "$(basename "$config" .json) é.safetensors"
done
cp data/diabetes.csv 'диабет 糖尿病.csv'
vnet train --data 'диабет 糖尿病.csv' --target -1 --output 'модель 模型.safetensors'
model=(--weights 'модель 模型.safetensors')
vnet predict "${model[@]}" --data '?иабет *.csv' --interval 0.9 --output 'прогноз.csv'
vnet export "${model[@]}" --output model.h
vnet shrink "${model[@]}" --data data/diabetes.csv --size 8K --output small.safetensors
fails_with 3 'нет 无.csv' predict "${model[@]}" --data 'нет 无.csv'

# Pipes pass every byte unchanged.
gzip -n -c data/diabetes.csv | vnet predict "${model[@]}" --data - --interval 0.9 | cmp - 'прогноз.csv'

# A checkpoint is replaced while it is open.
digits=(train --config configs/mlp.json --set require=null --checkpoint run.checkpoint)
vnet "${digits[@]}" --epochs 2 --output resumed.safetensors
vnet "${digits[@]}" --epochs 4 --output resumed.safetensors --resume
vnet "${digits[@]}" --epochs 4 --output whole.safetensors
cmp resumed.safetensors whole.safetensors

# The modules, and an error within one.
vnet eval --config configs/iris.json --weights 'iris é.safetensors' --backend blas --require 'accuracy>0.8'
cp libreoffice.xlsx 'книга.xlsx'
vnet train --data 'книга.xlsx' --set data.sheet=Orders --target -1 --fast --output workbook.safetensors
head -c 900 libreoffice.xlsx >cut.xlsx
fails_with 3 damaged check --data cut.xlsx --target -1

# No draft is left. Reports, checkpoints and the log hold times.
[[ -z $(find . -name '.*.tmp') ]]
rm report.html run.checkpoint* ../log
echo "${program[*]} follows the first guide, and trains, predicts and exports" >&3
