#!/usr/bin/env python3
"""A simulator for `coalswarm aml --program`: segregating sites among 20 haplotypes."""
import math
import random
import sys

for line in sys.stdin:
    request = dict(field.split("=") for field in line.split())
    generator, theta = random.Random(int(request["seed"])), float(request["theta"])
    # While k lineages remain, the number of mutations is geometric.
    sites = sum(int(generator.expovariate(math.log1p((k - 1) / theta))) for k in range(2, 21))
    print(f"seed={request['seed']} S={sites}", flush=True)
