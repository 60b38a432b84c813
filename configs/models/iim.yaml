description: Isolation with initial migration. The same as --model iim.
populations: [A, B]
parameters: [isolation_period, migration_period, coal_rate, recomb_rate, migration_rate]
derived:
  split_time: isolation_period + migration_period
history: # from the present backwards
  - duration: isolation_period
    coal_rate: coal_rate
  - duration: migration_period
    migration: {A <-> B: migration_rate}
  - merge: [A, B]
  - coal_rate: coal_rate
