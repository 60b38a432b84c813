# The default search: coalswarm fit configs/auto.yaml
# Every setting is shown at its default. docs/optimisers.md gives their ranges.
data: example.multihetsep.txt.gz
model: isolation
optimizer: auto
auto:
  particle_count: 0           # this and the next two grow with the model when 0
  swarm_iterations: 0
  starts: 0                   # ascents from points of the swarm
  restart_steps: 0      # points that restarts may score; 0 chooses from the size of the data
  max_iterations: 300         # steps in each ascent
  tolerance: 1e-3             # an ascent ends when a step is expected to gain less
