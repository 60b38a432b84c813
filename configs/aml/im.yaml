# Isolation with migration, in the units of ms, with population 2 as the reference:
#   ms 50 1 -t theta -I 2 25 25 migration -n 1 size_ratio -ej split 1 2
# One locus says little. The maximum is near theta 189, migration 4.5, size_ratio 1.7.
model: im
haplotypes: [25, 25]
loci: 1
fix:
  split: 0.5
  rho: 0
bounds:
  theta: [30, 3000]
  migration: [0.1, 20]
  size_ratio: [0.1, 10]
observed:
  theta_W: 384.443
  theta_W1: 383.479
  theta_W2: 322.567
  F_ST: 0.146677
