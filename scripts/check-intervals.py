#!/usr/bin/env python3
"""Measures the bias and coverage of `coalswarm fit` on genomes from scrm.

    scripts/check-intervals.py isolation --megabases 100 --sets 100 --masks chr*.multihetsep.txt.gz
    scripts/check-intervals.py iim --megabases 1000 --sets 10

With --masks, every second data set is masked like those multihetsep files. It
prints a Markdown table, and fails unless every estimate is unbiased within 1% or
3.5 standard errors and, given 100 sets, coverage is 92-98% with none under 86%.
COALSWARM names a binary to test in place of a fresh build.
"""

import argparse
import gzip
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

CHROMOSOME = 25_000_000
# scrm's unit of time, in substitutions per site, when coal_rate is 1000.
THETA = 0.002
GENE_FLOW = "-eM 0.5 0.5 -ej 2.5 2 1 -eM 2.5 0"
SHARED = {"isolation_period": 0.001, "migration_period": 0.004, "recomb_rate": 0.4}
# For each model: haplotypes from each population, scrm's events, and the truth.
MODELS = {
    "isolation": (1, "-ej 0.5 2 1", {"split_time": 0.001, "coal_rate": 1000, "recomb_rate": 0.4}),
    "iim": (1, GENE_FLOW, {**SHARED, "coal_rate": 1000, "migration_rate": 250}),
    "epochs:1": (2, f"-eN 0 0.625 -eN 0.5 1.25 {GENE_FLOW} -eN 2.5 0.8",
                 {**SHARED, "coal_rate_1": 1600, "coal_rate_2": 800, "coal_rate_3": 1250, "migration_rate_1": 250}),
}


def simulate(model, chromosomes, seed, out):
    """Writes multihetsep. scrm's mutations are infinite-sites, so each is made a
    random change of its base: those that share a site then follow Jukes-Cantor."""
    each, events, _ = MODELS[model]
    command = (f"scrm {2 * each} {chromosomes} -t {THETA * CHROMOSOME} -r {0.4 * THETA * CHROMOSOME} {CHROMOSOME} "
               f"-l 50000 -I 2 {each} {each} {events} -seed {seed} -p 12 -SC abs -transpose-segsites")
    changes, contig, last = random.Random(seed), 0, 0
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True) as scrm:
        rows = (line.split() for line in itertools.dropwhile(lambda line: line != "//\n", scrm.stdout))
        rows = (row for row in rows if row and (row[0] == "//" or row[0][0].isdigit()))
        for site, hits in itertools.groupby(rows, lambda row: 0 if row[0] == "//" else int(float(row[0])) + 1):
            if site == 0:
                contig, last = contig + 1, 0
                continue
            bases = [0] * (2 * each)
            for hit in hits:
                change = changes.randrange(1, 4)
                bases = [base ^ change if carried == "1" else base for base, carried in zip(bases, hit[2:])]
            out.write(f"{contig}\t{site}\t{site - last}\t{''.join('ACGT'[base] for base in bases)}\n")
            last = site
    if scrm.returncode:
        sys.exit("scrm failed")


def write_mask(paths, chromosomes, out):
    """Lays the called runs of real chromosomes, from their first, over the simulated ones."""
    for contig, path in zip(range(1, chromosomes + 1), itertools.cycle(paths)):
        origin = None
        with gzip.open(path, "rt") as lines:
            for line in lines:
                end, called = map(int, line.split()[1:3])
                origin = end - called if origin is None else origin
                if end - origin > CHROMOSOME:
                    break
                out.write(f"{contig}\t{end - called - origin}\t{end - origin}\n")


def fit_all(args, work):
    coalswarm = os.environ.get("COALSWARM") or work / "coalswarm"
    if coalswarm == work / "coalswarm":
        subprocess.run(["go", "build", "-o", coalswarm, "./cmd/coalswarm"], cwd=Path(__file__).parent.parent, check=True)
    chromosomes, data, mask = max(args.megabases * 10**6 // CHROMOSOME, 1), work / "data.txt", work / "mask.bed"
    with open(mask, "w") as out:
        write_mask(args.masks, chromosomes, out)
    for seed in range(args.seed, args.seed + args.sets):
        with open(data, "w") as out:
            simulate(args.model, chromosomes, seed, out)
        command = [coalswarm, "fit", data, "--model", args.model, "--seed", str(seed), "--out", work / str(seed), "--json", "--quiet"]
        command += ["--pop", "a=0,1", "--pop", "b=2,3"] if MODELS[args.model][0] == 2 else []
        command += ["--include", mask] if args.masks and seed % 2 else []
        yield json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["parameters"]
        print(f"{seed - args.seed + 1} of {args.sets}", end="\r", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--megabases", type=int, default=100)
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="of the first data set")
    parser.add_argument("--masks", nargs="+", default=[])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        fits = list(fit_all(args, Path(work)))

    print("| Parameter | Bias of `mle` | Bias of `estimate` | Its standard error | Coverage |\n|---|---|---|---|---|")
    unbiased, coverages = True, []
    for name, truth in MODELS[args.model][2].items():
        estimates = [fit[name] for fit in fits]
        errors = [e["estimate"] / truth - 1 for e in estimates]
        bias, standard_error = statistics.mean(errors), statistics.stdev(errors) / math.sqrt(len(errors))
        unbiased &= abs(bias) <= max(0.01, 3.5 * standard_error)
        coverages.append(statistics.mean(e["low"] <= truth <= e["high"] for e in estimates))
        mle_bias = statistics.mean(e["mle"] / truth - 1 for e in estimates)
        print(f"| `{name}` | {mle_bias:+.1%} | {bias:+.1%} | {standard_error:.1%} | {coverages[-1]:.0%} |")
    pooled = statistics.mean(coverages)
    print(f"\nPooled coverage: {pooled:.1%} over {args.sets} data sets.")
    sys.exit(not unbiased or args.sets >= 100 and not (0.92 <= pooled <= 0.98 and min(coverages) >= 0.86))


if __name__ == "__main__":
    main()
