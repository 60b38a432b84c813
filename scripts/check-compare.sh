#!/usr/bin/env bash
# Checks the size and power of `compare` at the 5% level, on genomes from scrm.
# It may reject at most 8 of 60 isolation data sets of 10 Mbp, and must reject at
# least 9 of 10 data sets of 100 Mbp with gene flow. Takes about 7 minutes of CPU.
set -euo pipefail
export LC_ALL=C
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
coalswarm=${COALSWARM:-$work/coalswarm}
[[ ${COALSWARM:-} ]] || go build -C "$(dirname "$0")/.." -o "$coalswarm" ./cmd/coalswarm

# rejections NAME DATA_SETS CHROMOSOMES SIMULATIONS SCRM_ARGS... prints a line for each
# test on standard error, and the number that reject. Chromosomes have 10 Mbp, at coal_rate
# 1000 and recomb_rate 0.4; scrm's unit of time is then 0.002 substitutions per site.
# A test that --stop-after 4 ends would not have rejected, so that only saves time.
rejections() {
	for seed in $(seq "$2"); do
		scrm 2 "$3" -t 20000 -r 8000 10000000 -l 50000 -p 12 -seed "$seed" -I 2 1 1 "${@:5}" >"$work/data.ms"
		"$coalswarm" compare "$work/data.ms" --null isolation --model iim --simulations "$4" --stop-after 4 \
			--seed "$seed" --json --out "$work/$1$seed" >"$work/result.json" 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
		awk -F '[:,] *' -v name="$1 $seed" '
			/^  "/ { gsub(/[" ]/, "", $1); value[$1] = $2 }
			END {
				printf "%-13s ratio %8.2f  p %.3f after %d simulations\n", name, value["likelihood_ratio"], value["p_value"], value["simulations"] >"/dev/stderr"
				print value["rejected"]
			}' "$work/result.json"
	done | awk '$1 == "true" { count++ } END { print count + 0 }'
}

wrong=$(rejections isolation 60 1 39 -ej 0.5 2 1)
right=$(rejections iim 10 10 19 -eM 0.5 0.5 -ej 2.5 2 1 -eM 2.5 0)
echo "true isolation: $wrong of 60 rejected (at most 8 allowed)"
echo "gene flow:      $right of 10 rejected (at least 9 needed)"
((wrong <= 8 && right >= 9))
