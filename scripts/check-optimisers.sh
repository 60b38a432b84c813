#!/usr/bin/env bash
# Checks, on data from scrm, that the optimisers reach one optimum:
#   auto, from each seed, within 0.05 log-likelihood units on isolation and iim data;
#   the named optimisers within 1 unit (spsa: 3) on the isolation data, with the
#   same bits through two workers.
#
#   scripts/check-optimisers.sh [MEGABASES [SEEDS]]      default: 10 and 10
#
# COALSWARM names a binary to test in place of a fresh build.
set -euo pipefail
export LC_ALL=C
megabases=${1:-10} seeds=${2:-10}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
coalswarm=${COALSWARM:-$work/coalswarm}
[[ ${COALSWARM:-} ]] || go build -C "$(dirname "$0")/.." -o "$coalswarm" ./cmd/coalswarm

# simulate MODEL SCRM_ARGS... writes multihetsep, at coal_rate 1000 and recomb_rate
# 0.4. scrm's unit of time is then 0.002 substitutions per site.
simulate() {
	scrm 2 "$megabases" -t 2000 -r 800 1000000 -l 50000 -p 12 -seed 1 -I 2 1 1 "${@:2}" | awk '
		$1 == "positions:" {
			contig++; last = 0
			for (i = 2; i <= NF; i++) {
				site = int($i * 1e6) + 1
				if (site <= last) site = last + 1
				print "c" contig "\t" site "\t" site - last "\t01"
				last = site
			}
		}' >"$work/$1.multihetsep.txt"
}

# fit MODEL ARGS... prints the log-likelihood, or "failed" unless the fit converged.
fit() {
	local out
	out=$(mktemp -d "$work/fit.XXXXXX")
	if "$coalswarm" fit --correct=false --quiet --model "$@" --out "$out" "$work/$1.multihetsep.txt" >/dev/null; then
		awk -F '[:,] *' '$1 == "  \"log_likelihood\"" { print $2 }' "$out/result.json"
	else
		echo failed
	fi
}

# fit_on_workers is fit with all the scoring done by two other processes.
fit_on_workers() (
	join=$(mktemp -d "$work/cluster.XXXXXX")/join workers=()
	trap 'kill "${workers[@]}"; wait' EXIT
	for _ in 1 2; do
		"$coalswarm" worker --join "$join" --wait 1m --threads 1 >>"$work/workers.log" 2>&1 &
		workers+=($!)
	done
	fit "$@" --listen 127.0.0.1:0 --join "$join" --local-worker=false
)

passed=0 failed=0
# check NAME VALUE BEST TOLERANCE
check() {
	if awk -v name="$1" -v value="$2" -v best="$3" -v tolerance="$4" 'BEGIN {
		ok = value < 0 && best < 0 && best - value <= tolerance && value - best <= tolerance
		printf "%-36s %16.4f %10.4f  %s\n", name, value, best - value, ok ? "ok" : "FAILED"
		exit !ok
	}'; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

simulate isolation -ej 0.5 2 1                      # split_time 0.001
simulate iim -eM 0.25 0.5 -eM 0.75 0 -ej 0.75 2 1 # periods 0.0005 and 0.001, migration_rate 250

printf '%-36s %16s %10s\n' fit log-likelihood shortfall
for model in iim isolation; do
	values=()
	for ((seed = 1; seed <= seeds; seed++)); do values[seed]=$(fit "$model" --seed "$seed"); done
	best=$(printf '%s\n' "${values[@]}" | sort -g | tail -n 1)
	for seed in "${!values[@]}"; do check "$model, auto, seed $seed" "${values[seed]}" "$best" 0.05; done
done

for optimizer in pso ga cma-es de nelder-mead spsa; do
	args=(isolation --optimizer "$optimizer") tolerance=1
	[[ $optimizer != spsa ]] || tolerance=3
	[[ $optimizer != nelder-mead && $optimizer != spsa ]] || args+=(--set "split_time=0.002,coal_rate=500,recomb_rate=0.8")
	alone=$(fit "${args[@]}")
	check "isolation, $optimizer" "$alone" "$best" "$tolerance"
	check "isolation, $optimizer, on workers" "$(fit_on_workers "${args[@]}")" "$alone" 0
done

echo "$passed passed, $failed failed"
((failed == 0))
