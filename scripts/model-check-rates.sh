#!/usr/bin/env bash
# Simulates data, fits a model to them and counts how often the model check passes.
# A true model must pass 90% of the time. It takes about three minutes of CPU;
# a whole number as the argument multiplies the data sets.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/.."
multiple=${1:-1}
real=(../shared/data/multihetsep/*.chr2[12].multihetsep.txt.gz)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
coalswarm=$work/coalswarm
go build -o "$coalswarm" ./cmd/coalswarm

isolation=(--model isolation --set 'split_time=0.0002,coal_rate=2500,recomb_rate=0.4')
iim=(--model iim --set 'isolation_period=0.0002,migration_period=0.0005,coal_rate=2500,recomb_rate=0.4,migration_rate=500')

# Each maker takes a seed first, and writes $work/data.
ours() { "$coalswarm" simulate --quiet --seed "$@" --output-format packed -o - >"$work/data"; }
# The same isolation history, on 10 Mbp, from another simulator.
theirs() { scrm 2 1 -t 8000 -r 3200 10000000 -I 2 1 1 -ej 0.25 2 1 -l 50000 -p 10 -seed "$1" >"$work/data"; }

# row LABEL COUNT LEAST_PERCENT 'FIT FLAGS' MAKER ARGUMENTS...
status=0
row() {
	local label=$1 count=$(($2 * multiple)) least=$3 flags=$4 maker=$5 passed=0
	shift 5
	for ((seed = 1; seed <= count; seed++)); do
		"$maker" "$((1000 + seed))" "$@"
		rm -rf "$work/fit"
		# shellcheck disable=SC2086 # the flags are several words
		"$coalswarm" fit --quiet --seed "$seed" --out "$work/fit" $flags "$work/data" >"$work/out" 2>&1 || (($? == 3))
		if grep -q 'check passed' "$work/out"; then passed=$((passed + 1)); fi
	done
	printf '| %s | %d of %d |\n' "$label" "$passed" "$count"
	((100 * passed >= least * count)) || status=1
}

row 'isolation, 65 kb' 60 90 '--model isolation' ours "${isolation[@]}" --length 65kb
row 'isolation, 1 Mbp' 50 90 '--model isolation' ours "${isolation[@]}" --length 1Mb
row 'isolation, 10 Mbp from scrm' 20 90 '--model isolation' theirs
row 'isolation, 10 Mbp in blocks of 10 kb' 20 90 '--model isolation --block-size 10kb' ours "${isolation[@]}" --length 10Mb
row 'iim, 5 Mbp, six pairs among four haplotypes' 15 90 '--model iim' ours "${iim[@]}" --length 5Mb --haplotypes 2,2
if [[ -f ${real[0]} ]]; then
	row 'isolation, under the mask of human chromosomes 21 and 22' 20 90 '--model isolation' ours "${isolation[@]}" --pair 0,4 "${real[@]}"
fi
row 'isolation, 1 Gbp' 12 90 '--model isolation' ours "${isolation[@]}" --length 100Mb --chromosomes 10
row 'a false model: isolation on 100 Mbp from iim' 10 0 '--model isolation' ours "${iim[@]}" --length 100Mb
exit "$status"
