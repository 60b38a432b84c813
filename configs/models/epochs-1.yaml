description: The 3-epoch model of Cheng and Mailund (2015). The same as --model epochs:1.
populations: [A, B]
parameters: [
  isolation_period, migration_period, recomb_rate,
  coal_rate_1,
  coal_rate_2,
  coal_rate_3,
  migration_rate_1,
]
derived:
  split_time: isolation_period + migration_period
history: # from the present backwards
  - {duration: isolation_period, coal_rate: coal_rate_1}
  - {duration: migration_period, coal_rate: coal_rate_2, migration: {A <-> B: migration_rate_1}}
  - merge: [A, B]
  - {coal_rate: coal_rate_3}
