description: The tree ((A, B), C), and a pulse of ancestry from C into B after A and B split.
populations: [A, B, C]
parameters:
  - pulse_time
  - split_to_pulse
  - between_splits
  - pulse_share: {bounds: [0.0001, 0.5]}
  - coal_rate_ab
  - coal_rate_root
  - recomb_rate
derived:
  split_time: pulse_time + split_to_pulse
  root_split_time: pulse_time + split_to_pulse + between_splits
history: # from the present backwards
  - duration: pulse_time
    coal_rate: coal_rate_ab # one haplotype from each tells little about today's sizes
  - pulse: {C -> B: pulse_share}
  - duration: split_to_pulse
  - merge: {AB: [A, B]}
  - duration: between_splits
  - merge: {root: [AB, C]}
  - coal_rate: coal_rate_root
