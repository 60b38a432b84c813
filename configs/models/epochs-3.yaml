description: The 9-epoch model of Cheng and Mailund (2015). The same as --model epochs:3.
populations: [A, B]
parameters: [
  isolation_period, migration_period, recomb_rate,
  coal_rate_1, coal_rate_2, coal_rate_3,
  coal_rate_4, coal_rate_5, coal_rate_6,
  coal_rate_7, coal_rate_8, coal_rate_9,
  migration_rate_1, migration_rate_2, migration_rate_3,
]
derived:
  split_time: isolation_period + migration_period
history: # from the present backwards
  - {duration: isolation_period / 3, coal_rate: coal_rate_1}
  - {duration: isolation_period / 3, coal_rate: coal_rate_2}
  - {duration: isolation_period / 3, coal_rate: coal_rate_3}
  - {duration: migration_period / 3, coal_rate: coal_rate_4, migration: {A <-> B: migration_rate_1}}
  - {duration: migration_period / 3, coal_rate: coal_rate_5, migration: {A <-> B: migration_rate_2}}
  - {duration: migration_period / 3, coal_rate: coal_rate_6, migration: {A <-> B: migration_rate_3}}
  - merge: [A, B]
  - {duration: ln(3/2) / coal_rate_7, coal_rate: coal_rate_7}
  - {duration: ln(2) / coal_rate_8, coal_rate: coal_rate_8}
  - {coal_rate: coal_rate_9}
