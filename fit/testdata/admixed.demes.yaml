time_units: generations
demes:
  - name: anc
    epochs: [{start_size: 20000, end_time: 60000}]
  - name: L
    ancestors: [anc]
    epochs: [{start_size: 20000, end_time: 12000}]
  - name: R
    ancestors: [anc]
    epochs: [{start_size: 20000, end_time: 12000}]
  - name: X
    ancestors: [L, R]
    proportions: [0.7, 0.3]
    start_time: 12000
    epochs: [{start_size: 20000}]
