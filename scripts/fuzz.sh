#!/usr/bin/env bash
# Runs every fuzz target in turn, on one core.
# Usage: scripts/fuzz.sh [TIME_EACH [PACKAGE...]]    (default: 3m, every package)
set -euo pipefail
cd "$(dirname "$0")/.."

time_each=${1:-3m}
packages=("${@:2}")
for package in $(go list "${packages[@]:-./...}"); do
  for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
    echo "== $package $target"
    go test -run '^$' -fuzz "^$target\$" -fuzztime "$time_each" -fuzzminimizetime 20x -parallel 1 "$package" | tail -n 20
  done
done
