#!/usr/bin/env python3
"""Check `coalswarm aml` against known maxima, and its intervals against known truth.

Usage: scripts/aml-accuracy.py COALSWARM [rmse|coverage]

It prints the table in docs/approximate-ml.md and fails if a target is missed.
Both parts together take about six minutes of CPU.
"""
import json
import math
import pathlib
import random
import subprocess
import sys
import tempfile

CONFIGS = pathlib.Path(__file__).resolve().parent.parent / "configs" / "aml"
FIRST_MEANS = [0.12, -0.05, 0.08, -0.15, 0.02, 0.1, -0.07, 0.04]


def estimate(config, *flags):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.argv[1], "aml", CONFIGS / config, "--json", "--threads", "1", "--out", folder, *map(str, flags)]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 3):  # a run that did not converge still counts
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def on_log_scale(maximum, errors):
    return lambda values: [math.log(v / m) / e for v, m, e in zip(values, maximum, errors)]


def normal(observed, last_means):
    def errors(values):
        values = values[:8] + sorted(values[8:], reverse=True)  # the last two can be exchanged
        return [(v - m) / 0.1 for v, m in zip(values, FIRST_MEANS + last_means)]

    return "normal.yaml", ["--observed", observed], errors


# A run file, flags, and the errors of an estimate in standard errors. The maxima of
# theta and normal are exact; those of im are by brute force, good to about 0.1.
CASES = {
    "theta, S = 23": ("theta.yaml", [], on_log_scale([6.843129], [0.39853])),
    "theta, S = 3": ("theta.yaml", ["--observed", "S=3"], on_log_scale([0.862031], [0.70])),
    "theta, S = 1 (near a bound)": ("theta.yaml", ["--observed", "S=1"], on_log_scale([0.284083], [1.07])),
    "normal A (close modes)": normal("s9=0.03,s10=-0.0154", [0.1395063, -0.1095063]),
    "normal B (merged modes)": normal("s9=0.04,s10=-0.0012", [0.02, 0.02]),
    "normal C (distant modes)": normal("s9=1,s10=-0.75", [1.5, -0.5]),
    "im, one locus": ("im.yaml", [], on_log_scale([189, 4.5, 1.69], [0.26, 0.89, 0.59])),
    "im, ten loci": (
        "im.yaml",
        ["--loci", 10, "--observed", "theta_W=477.25,theta_W1=397.78,theta_W2=366.397,F_ST=0.215775"],
        on_log_scale([276, 1.54, 1.2], [0.088, 0.32, 0.19]),
    ),
}

# Case, method, simulations, seeds, and the most RMSE allowed.
CHECKS = [
    ("theta, S = 23", "auto", 10_000, 50, 0.05),
    ("theta, S = 3", "auto", 10_000, 50, None),
    ("theta, S = 1 (near a bound)", "auto", 10_000, 50, None),
    ("normal A (close modes)", "auto", 10_000, 50, 0.05),
    ("normal B (merged modes)", "auto", 10_000, 50, None),
    ("normal C (distant modes)", "auto", 10_000, 50, 0.05),
    ("im, one locus", "auto", 10_000, 30, 0.4),
    ("im, ten loci", "auto", 10_000, 10, 0.4),
    ("theta, S = 23", "kw", 100_000, 20, 0.177),
    ("normal A (close modes)", "kw", 100_000, 20, 0.367),
    ("normal B (merged modes)", "kw", 100_000, 20, 0.096),
    ("im, one locus", "kw", 100_000, 8, 0.66),
    ("normal A (close modes)", "spsa", 100_000, 20, 0.67),
    ("im, one locus", "spsa", 100_000, 8, None),
]


def check_rmse():
    print("| Data | Method | Simulations | Seeds | Converged | RMSE | Target |\n|---|---|--:|--:|--:|--:|--:|")
    passed = True
    for case, method, simulations, seeds, target in CHECKS:
        config, flags, errors_of = CASES[case]
        errors, converged = [], 0
        for seed in range(1, seeds + 1):
            result = estimate(config, *flags, "--method", method, "--simulations", simulations, "--bootstrap", 0, "--seed", seed)
            errors += errors_of([result["parameters"][name]["mle"] for name in result["free_parameters"]])
            converged += result["converged"]
        rmse = math.sqrt(sum(e * e for e in errors) / len(errors))
        print(f"| {case} | `{method}` | {simulations:,} | {seeds} | {converged} | {rmse:.3f} | {target or ''} |", flush=True)
        passed &= target is None or rmse <= target
    return passed


def check_coverage(theta=5, haplotypes=20, data_sets=500):
    generator, covered = random.Random(1), 0
    for seed in range(1, data_sets + 1):
        # Independently of coalswarm: while k lineages remain, mutations are geometric.
        sites = sum(int(generator.expovariate(math.log1p((k - 1) / theta))) for k in range(2, haplotypes + 1))
        found = estimate("theta.yaml", "--observed", f"S={sites}", "--seed", seed)["parameters"]["theta"]
        covered += found["low"] <= theta <= found["high"]
    print(f"The 95% interval covered theta = {theta} in {covered} of {data_sets} data sets (target: 92% to 99%).")
    return 0.92 <= covered / data_sets <= 0.99


if __name__ == "__main__":
    parts = {"rmse": check_rmse, "coverage": check_coverage}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    sys.exit(0 if all([parts[name]() for name in sys.argv[2:] or parts]) else "a target was missed")
