description: A split, a period of isolation, and then gene flow up to the present.
populations: [A, B]
parameters: [contact_period, isolation_period, coal_rate, recomb_rate, migration_rate]
derived:
  split_time: contact_period + isolation_period
history: # from the present backwards
  - duration: contact_period
    coal_rate: coal_rate
    migration: {A <-> B: migration_rate}
  - duration: isolation_period
  - merge: [A, B]
  - coal_rate: coal_rate
