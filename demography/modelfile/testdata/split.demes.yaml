time_units: generations
demes:
  - {name: ancestor, epochs: [{start_size: 20000, end_time: 80000}]}
  - {name: A, ancestors: [ancestor], epochs: [{start_size: 10000}]}
  - {name: B, ancestors: [ancestor], epochs: [{start_size: 40000}]}
