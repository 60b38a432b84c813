description: The tree ((A, B), C) without gene flow, with a size for each population and each ancestor.
populations: [A, B, C]
parameters: [split_time, between_splits, coal_rate_a, coal_rate_b, coal_rate_c, coal_rate_ab, coal_rate_root, recomb_rate]
derived:
  root_split_time: split_time + between_splits
history: # from the present backwards
  - duration: split_time
    coal_rate: {A: coal_rate_a, B: coal_rate_b, C: coal_rate_c}
  - merge: {AB: [A, B]}
  - duration: between_splits
    coal_rate: {AB: coal_rate_ab}
  - merge: {root: [AB, C]}
  - coal_rate: coal_rate_root
