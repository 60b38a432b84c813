description: IMCoalHMM's epochs model with epoch_factor 4, which has one epoch of isolation.
populations: [A, B]
parameters: [
  isolation_period, migration_period, recomb_rate,
  coal_rate_1,
  coal_rate_2, coal_rate_3, coal_rate_4, coal_rate_5,
  coal_rate_6, coal_rate_7, coal_rate_8, coal_rate_9,
  migration_rate_1, migration_rate_2, migration_rate_3, migration_rate_4,
]
derived:
  split_time: isolation_period + migration_period
history: # from the present backwards
  - {duration: isolation_period, coal_rate: coal_rate_1}
  - {duration: migration_period / 4, coal_rate: coal_rate_2, migration: {A <-> B: migration_rate_1}}
  - {duration: migration_period / 4, coal_rate: coal_rate_3, migration: {A <-> B: migration_rate_2}}
  - {duration: migration_period / 4, coal_rate: coal_rate_4, migration: {A <-> B: migration_rate_3}}
  - {duration: migration_period / 4, coal_rate: coal_rate_5, migration: {A <-> B: migration_rate_4}}
  - merge: [A, B]
  - {duration: ln(4/3) * 4 / (coal_rate_6 + coal_rate_7 + coal_rate_8 + coal_rate_9), coal_rate: coal_rate_6}
  - {duration: ln(3/2) * 4 / (coal_rate_6 + coal_rate_7 + coal_rate_8 + coal_rate_9), coal_rate: coal_rate_7}
  - {duration: ln(2) * 4 / (coal_rate_6 + coal_rate_7 + coal_rate_8 + coal_rate_9), coal_rate: coal_rate_8}
  - {coal_rate: coal_rate_9}
