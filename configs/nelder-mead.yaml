# Nelder-Mead simplex: coalswarm fit configs/nelder-mead.yaml
# Every setting of the optimiser is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
genome: ideal                 # the likelihood of Cheng and Mailund
optimizer: nelder-mead
set: {split_time: 0.002, coal_rate: 600, recomb_rate: 0.25} # the start
nelder_mead:
  initial_step: 0.05          # edge of a fresh simplex, as a share of each range
  reflection: 1
  expansion: 2
  contraction: 0.5
  shrinkage: 0.5
  max_restarts: 100
  batch_moves: false          # true saves round trips to workers
  max_iterations: 50000       # 0 means no limit
  min_spread: 1e-5            # converged when the points lie this close together,
  stall_iterations: 50        # or when this many iterations in a row
  stall_tolerance: 0.001      # gain no more than this
