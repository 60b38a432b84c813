#!/usr/bin/env bash
# Runs the simulator's statistical tests with 20 times the replicates, which is twice
# as many as the msprime reference values rest on. Then fits 1 Gbp of simulated pairs:
# on msprime's, split_time and coal_rate are 1.5-1.8% high and recomb_rate is 18% low.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go test ./internal/sim -count 1 -timeout 30m -args -thorough

go build -o "$work/coalswarm" ./cmd/coalswarm
"$work/coalswarm" simulate --quiet --model isolation --set split_time=0.001,coal_rate=1000,recomb_rate=0.4 \
	--length 100Mb --chromosomes 10 -o "$work/pair.csw"
"$work/coalswarm" fit --quiet --model isolation --correct=false --out "$work/fit" "$work/pair.csw" | awk '
	function check(truth, low, high) {
		bias = 100 * ($2 / truth - 1); ok = bias >= low && bias <= high; passed += ok
		printf "%-12s %+6.1f%%  %s\n", $1, bias, ok ? "ok" : "FAILED"
	}
	$1 == "split_time" { check(0.001, 0.7, 2.6) }
	$1 == "coal_rate" { check(1000, 0.7, 2.6) }
	$1 == "recomb_rate" { check(0.4, -21, -15) }
	END { exit passed != 3 }'
