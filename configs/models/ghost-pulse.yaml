description: After A and B split, B gets a pulse of ancestry from an unsampled population that left their ancestor earlier.
populations: [A, B]
unsampled: [ghost]
parameters:
  - pulse_time
  - split_to_pulse
  - ghost_to_split
  - ghost_share: {bounds: [0.0001, 0.5]}
  - coal_rate
  - recomb_rate
derived:
  split_time: pulse_time + split_to_pulse
  ghost_split_time: pulse_time + split_to_pulse + ghost_to_split
history: # from the present backwards
  - duration: pulse_time
    coal_rate: coal_rate
  - pulse: {ghost -> B: ghost_share}
  - duration: split_to_pulse
  - merge: [A, B]
  - duration: ghost_to_split
  - merge: [A, ghost]
  - coal_rate: coal_rate
