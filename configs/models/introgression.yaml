description: The tree ((A, B), C), and a pulse of ancestry from C into B after A and B split.
populations: [A, B, C]
parameters:
  - split_time: {kind: time}
  - between_splits
  # The pulse's time over split_time. Data cannot tell a pulse at the split from a larger ancestor.
  - pulse_age: {kind: ratio, start: 0.5, bounds: [0.02, 0.9]}
  - pulse_share: {start: 0.02, bounds: [0.0001, 0.5]}
  - coal_rate_ab
  - coal_rate_root
  - recomb_rate
derived:
  pulse_time: split_time * pulse_age
  root_split_time: split_time + between_splits
history: # from the present backwards
  - duration: split_time * pulse_age
    coal_rate: coal_rate_ab # one haplotype from each tells little about today's sizes
  - pulse: {C -> B: pulse_share}
  - duration: split_time * (1 - pulse_age)
  - merge: {AB: [A, B]}
  - duration: between_splits
    coal_rate: {AB: coal_rate_ab}
  - merge: {root: [AB, C]}
  - coal_rate: coal_rate_root
