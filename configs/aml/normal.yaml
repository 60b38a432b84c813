# Ten normal means, mu1 to mu10, each sought from -5 to 5. With x1 to x10 the
# sample means of 100 draws of unit variance, the summaries are as follows.
# The maximum is at 0.12, -0.05, 0.08, -0.15, 0.02, 0.1, -0.07, 0.04, 0.1395, -0.1095,
# or with the last two exchanged, so the runs may find two modes.
model: normal
observed:
  s1: 0.12      # x1
  s2: 0.03      # x2 + x3
  s3: -0.13     # x2 - x3
  s4: -0.13     # x4 + x5
  s5: 0.12      # x5 + x6
  s6: -0.05     # x6 + x4
  s7: -0.07     # x7
  s8: -0.03     # x7 + x8
  s9: 0.03      # x9 + x10
  s10: -0.0154  # x9 * x10
