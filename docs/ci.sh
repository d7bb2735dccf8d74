#!/usr/bin/env bash
# Trains a model, and makes it the current one only if it passes the config's gates and is no more
# than 0.01 worse than the current one, by log loss or RMSE.
#
# usage: ci.sh CONFIG FOLDER [more flags for vnet train]
set -euo pipefail
config=$1
folder=$2
mkdir -p "$folder"
candidate=$folder/candidate.safetensors
current=$folder/current.safetensors

# --resume goes on from the checkpoint of a runner that was killed, if FOLDER was kept.
vnet train --config "$config" --output "$candidate" --resume --strict \
  --log "$folder/train.jsonl" --junit "$folder/train.xml" --report "$folder/report.html" "${@:3}"

baseline=()
if [[ -f $current ]]; then
  # A model that needs a column which the file has lost is no longer a rival.
  said=$(vnet eval --config "$config" --weights "$current" --quiet 2>&1 || true)
  [[ $said == *"which the model needs"* ]] || baseline=(--baseline "$current" --tolerance 0.01)
fi
vnet eval --config "$config" --weights "$candidate" --junit "$folder/eval.xml" "${baseline[@]}"

mv "$candidate" "$current"
