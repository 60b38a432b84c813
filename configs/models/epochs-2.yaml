description: The 6-epoch model of Cheng and Mailund (2015). The same as --model epochs:2.
populations: [A, B]
parameters: [
  isolation_period, migration_period, recomb_rate,
  coal_rate_1, coal_rate_2,
  coal_rate_3, coal_rate_4,
  coal_rate_5, coal_rate_6,
  migration_rate_1, migration_rate_2,
]
derived:
  split_time: isolation_period + migration_period
history: # from the present backwards
  - {duration: isolation_period / 2, coal_rate: coal_rate_1}
  - {duration: isolation_period / 2, coal_rate: coal_rate_2}
  - {duration: migration_period / 2, coal_rate: coal_rate_3, migration: {A <-> B: migration_rate_1}}
  - {duration: migration_period / 2, coal_rate: coal_rate_4, migration: {A <-> B: migration_rate_2}}
  - merge: [A, B]
  - {duration: ln(2) / coal_rate_5, coal_rate: coal_rate_5}
  - {coal_rate: coal_rate_6}
