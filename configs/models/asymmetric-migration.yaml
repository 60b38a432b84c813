description: Gene flow ever since the split, at its own rate in each direction. Needs the pairs within both populations.
populations: [A, B]
parameters: [split_time, coal_rate_a, coal_rate_b, coal_rate_ancestor, recomb_rate, migration_a_to_b, migration_b_to_a]
history: # from the present backwards
  - duration: split_time
    coal_rate: {A: coal_rate_a, B: coal_rate_b}
    migration: # arrows point the way that genes flow, forwards in time
      A -> B: migration_a_to_b
      B -> A: migration_b_to_a
  - merge: {ancestor: [A, B]}
  - coal_rate: coal_rate_ancestor
