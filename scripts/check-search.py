#!/usr/bin/env python3
"""Measures how often the default search finds the best optimum of `epochs:K`.

    scripts/check-search.py 1 2 3 --sets 5

Each data set has 100 Mbp for each of the pairs 11, 12 and 22, under its own unequal
rates. It is fitted from two seeds, and once more starting at the truth. A run
succeeds if it ends within 1 log-likelihood unit of the best of the three, and
nine in ten must. COALSWARM names a binary to test in place of a fresh build.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SEEDS = (1, 2)


def draw_truth(k, seed):
    draws = random.Random(f"{k} {seed}")
    typical = {"isolation_period": 0.001, "migration_period": 0.004, "recomb_rate": 0.4}
    typical |= {f"coal_rate_{i + 1}": 1000 for i in range(3 * k)} | {f"migration_rate_{i + 1}": 250 for i in range(k)}
    return ",".join(f"{name}={value * 2 ** draws.uniform(-1, 1):.3g}" for name, value in typical.items())


def shortfalls(coalswarm, k, seed, work):
    model, truth, data = ["--model", f"epochs:{k}", "--quiet"], draw_truth(k, seed), []
    for pair, haplotypes in (("11", "2,0"), ("12", "1,1"), ("22", "0,2")):
        path = work / f"{k}-{seed}-{pair}.multihetsep.txt"
        subprocess.run([coalswarm, "simulate", *model, "--set", truth, "--length", "100Mb", "--haplotypes", haplotypes,
                        "--seed", f"{seed}{pair}", "-o", path], check=True)
        data += ["--pair-files", f"{pair}={path}"]

    def fit(*flags):
        # One grid for all, so that their log-likelihoods can be compared.
        command = [coalswarm, "fit", *model, *data, "--states", "24", "--correct=false", "--json", "--out", tempfile.mkdtemp(dir=work), *flags]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["log_likelihood"]

    found = [fit("--seed", str(search_seed)) for search_seed in SEEDS]
    best = max(*found, fit("--set", truth, "--seed", "0"))
    return [best - value for value in found]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("k", type=int, nargs="+")
    parser.add_argument("--sets", type=int, default=5, help="for each K")
    parser.add_argument("--seed", type=int, default=1, help="of the first data set")
    args, behind = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as work:
        coalswarm = os.environ.get("COALSWARM") or Path(work) / "coalswarm"
        if "COALSWARM" not in os.environ:
            subprocess.run(["go", "build", "-o", coalswarm, "./cmd/coalswarm"], cwd=Path(__file__).parent.parent, check=True)
        for k in args.k:
            for seed in range(args.seed, args.seed + args.sets):
                behind += shortfalls(coalswarm, k, seed, Path(work))
                print(f"epochs:{k}, data set {seed}: behind by", *(f"{b:.2f}" for b in behind[-len(SEEDS):]), flush=True)
    succeeded = sum(b <= 1 for b in behind)
    print(f"{succeeded} of {len(behind)} runs ended within 1 of the best.")
    sys.exit(succeeded < 0.9 * len(behind))


if __name__ == "__main__":
    main()
