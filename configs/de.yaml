# Differential evolution: coalswarm fit configs/de.yaml
# Every setting is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
optimizer: de
de:
  population_size: 0          # 0 means ten for each parameter, from 30 to 150
  base: towards_leader        # or random, leader
  leader_ratio: 0.2
  min_weight: 0.5
  max_weight: 1
  crossover_rate: 0.9
  max_iterations: 5000        # 0 means no limit
  min_spread: 1e-5            # converged when the points lie this close together,
  stall_iterations: 50        # or when this many iterations in a row
  stall_tolerance: 0.01       # gain no more than this
