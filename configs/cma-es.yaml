# Covariance matrix adaptation: coalswarm fit configs/cma-es.yaml
# Every setting is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
optimizer: cma-es
cma_es:
  population_size: 0          # 0 means 4 + 3 ln(parameters); each restart doubles it
  initial_sigma: 0.2          # as a share of each range
  max_restarts: 5
  max_iterations: 10000       # 0 means no limit
  min_spread: 1e-5            # converged when the points lie this close together,
  stall_iterations: 50        # or when this many iterations in a row
  stall_tolerance: 0.01       # gain no more than this
