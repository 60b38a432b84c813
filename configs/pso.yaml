# Particle swarm: coalswarm fit configs/pso.yaml
# Every setting of the optimiser is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
genome: ideal                 # the likelihood of Cheng and Mailund
optimizer: pso
pso:
  particle_count: 100
  omega: 0.9                  # share of its velocity that a particle keeps
  phi_particle: 0.3           # pull towards its own best point
  phi_swarm: 0.1              # pull towards the best point of its neighbourhood
  max_initial_velocity: 0.02
  topology: global            # or ring
  max_iterations: 500         # 0 means no limit
  min_spread: 1e-5            # converged when the points lie this close together,
  stall_iterations: 50        # or when this many iterations in a row
  stall_tolerance: 0.01       # gain no more than this
