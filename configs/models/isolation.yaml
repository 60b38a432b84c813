description: A clean split of one population into two of its own size. The same as --model isolation.
populations: [A, B]
parameters: [split_time, coal_rate, recomb_rate]
history: # from the present backwards
  - duration: split_time
    coal_rate: coal_rate
  - merge: [A, B]
  - coal_rate: coal_rate
