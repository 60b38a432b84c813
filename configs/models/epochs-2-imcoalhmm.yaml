description: IMCoalHMM's epochs model with epoch_factor 2, which has one epoch of isolation.
populations: [A, B]
parameters: [
  isolation_period, migration_period, recomb_rate,
  coal_rate_1,
  coal_rate_2, coal_rate_3,
  coal_rate_4, coal_rate_5,
  migration_rate_1, migration_rate_2,
]
derived:
  split_time: isolation_period + migration_period
history: # from the present backwards
  - {duration: isolation_period, coal_rate: coal_rate_1}
  - {duration: migration_period / 2, coal_rate: coal_rate_2, migration: {A <-> B: migration_rate_1}}
  - {duration: migration_period / 2, coal_rate: coal_rate_3, migration: {A <-> B: migration_rate_2}}
  - merge: [A, B]
  - {duration: ln(2) * 2 / (coal_rate_4 + coal_rate_5), coal_rate: coal_rate_4}
  - {coal_rate: coal_rate_5}
