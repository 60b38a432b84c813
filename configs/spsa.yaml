# Simultaneous perturbation: coalswarm fit configs/spsa.yaml
# Every setting is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
optimizer: spsa
set: {split_time: 0.002, coal_rate: 600, recomb_rate: 0.25} # the start
spsa:
  perturbations: 0            # directions in a step; 0 means one for each parameter
  perturbation_size: 0.01
  max_step: 0.05
  adaptation_rate: 0.7
  max_iterations: 5000        # 0 means no limit
  min_spread: 1e-5            # converged when the points lie this close together,
  stall_iterations: 60        # or when this many iterations in a row
  stall_tolerance: 0.001      # gain no more than this
