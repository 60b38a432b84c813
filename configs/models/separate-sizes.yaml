description: A clean split, with a size for each population and for their ancestor. Needs the pairs within both populations.
populations: [A, B]
parameters: [split_time, coal_rate_a, coal_rate_b, coal_rate_ancestor, recomb_rate]
history: # from the present backwards
  - duration: split_time
    coal_rate: {A: coal_rate_a, B: coal_rate_b}
  - merge: {ancestor: [A, B]}
  - coal_rate: coal_rate_ancestor
