# Genetic algorithm: coalswarm fit configs/ga.yaml
# Every setting of the optimiser is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
genome: ideal                 # the likelihood of Cheng and Mailund
optimizer: ga
ga:
  population_size: 100
  elite_count: 1
  initialisation: uniform     # or gaussian
  initial_sigma: 0.1          # for gaussian initialisation
  selection: tournament       # or roulette, stochastic_universal, truncation
  selection_ratio: 0.75
  tournament_ratio: 0.1
  crossover: one_point        # or two_point, uniform
  mutation: gaussian          # or uniform, boundary
  mutation_rate: 0.15
  mutation_mean: 0
  mutation_sigma: 0.01
  max_iterations: 500         # 0 means no limit
  min_spread: 1e-5            # converged when the points lie this close together,
  stall_iterations: 50        # or when this many iterations in a row
  stall_tolerance: 0.01       # gain no more than this
