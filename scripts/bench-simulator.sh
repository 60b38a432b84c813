#!/usr/bin/env bash
# Times the simulator beside scrm, in CPU time on one thread. It takes about half a minute.
set -euo pipefail
export LC_ALL=C GOMAXPROCS=1 TIMEFORMAT='%U %S'
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/coalswarm" ./cmd/coalswarm
go test -c -o "$work/sim.test" ./internal/sim

# each COUNT COMMAND... prints the command's CPU milliseconds, divided by COUNT.
each() { { time "${@:2}" >/dev/null; } 2>&1 | awk -v count="$1" '{ print 1000 * ($1 + $2) / count }'; }

# benchmark NAME prints the CPU milliseconds for one pass of a Go benchmark.
benchmark() { "$work/sim.test" -test.run '^$' -test.bench "$1\$" | awk '$6 == "cpu-ms/op" { print $5 }'; }

# simulate COUNT ARGS... is each for coalswarm's ms output.
simulate() { each "$1" "$work/coalswarm" simulate --quiet --threads 1 --output-format ms -o - "${@:2}"; }

row() { awk -v name="$1" -v ours="$2" -v scrm="$3" 'BEGIN { printf "%-46s %10.3g %8.3g %7.1fx\n", name, ours, scrm, scrm / ours }'; }

printf '%-46s %10s %8s %8s\n' 'CPU ms per Mbp, with a window of 20 kb' coalswarm scrm ratio
# scrm's unit of time is 0.002 substitutions per site.
genome() { each "$1" scrm "$2" "$1" -t 2000 -r 800 1000000 -l 20000 -seed 1 "${@:3}"; }
isolation=(--model isolation --set 'split_time=0.001,coal_rate=1000,recomb_rate=0.4')
scrm=$(genome 200 2 -I 2 1 1 -ej 0.5 2 1)
row 'isolation pair, in memory' "$(benchmark Replica/isolation)" "$scrm"
row 'isolation pair, ms output' "$(simulate 1000 "${isolation[@]}" --length 1Mb --chromosomes 1000)" "$scrm"
row 'iim pair, in memory' "$(benchmark Replica/iim)" "$(genome 50 2 -I 2 1 1 -eM 0.5 0.5 -eM 2.5 0 -ej 2.5 2 1)"
epochs=$(awk 'BEGIN { for (i = 1; i < 32; i++) printf "-eN %g %g ", 0.05 * (exp(i / 8) - 1), 2 ^ -sin(i) }')
# shellcheck disable=SC2086 # the epochs are many words
row '32-epoch pair, in memory' "$(benchmark Replica/32-epochs)" "$(genome 100 2 $epochs)"
for half in 4 8; do
	scrm=$(genome 30 $((2 * half)) -I 2 "$half" "$half" -ej 0.5 2 1)
	row "$((2 * half)) haplotypes, all pairs in memory" "$(benchmark Replica/^$((2 * half))-haplotypes)" "$scrm"
	row "$((2 * half)) haplotypes, ms output" "$(simulate 200 "${isolation[@]}" --haplotypes "$half,$half" --length 1Mb --chromosomes 200)" "$scrm"
done

printf '\n%s\n' 'CPU ms per locus: 25 + 25 haplotypes, theta = 300, exact'
for case in '0 300 1e-30' '30 300 0.1' '300 30 1'; do
	read -r rho loci rate <<<"$case"
	scrm=$(each "$loci" scrm 50 "$loci" -t 300 -r "$rho" 1000000 -l -1 -I 2 25 25 -m 1 2 2 -m 2 1 2 -ej 0.5 1 2 -seed 1)
	row "rho = $rho, joint spectrum" "$(benchmark "Locus/rho=$rho")" "$scrm"
	# With a million bases, scrm's unit of time is 0.0003 substitutions per site.
	row "rho = $rho, ms output" "$(simulate $((10 * loci)) --model iim --haplotypes 25,25 --length 1Mb --chromosomes $((10 * loci)) \
		--set "isolation_period=0,migration_period=0.00015,coal_rate=6666.667,migration_rate=6666.667,recomb_rate=$rate")" "$scrm"
done
