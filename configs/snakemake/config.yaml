# Paths are relative to the folder in which the workflow runs.

# A VCF or BCF. Without one, the workflow simulates north, south and island.
vcf:
# A table with a sample and its population on each line.
samples:
# A BED file of the callable regions. A VCF of variants alone needs one.
callable:

# Each pair is fitted under each model, and tested for gene flow.
pairs:
  - [north, south]
  - [north, island]
# Built-in models or model files.
models: [isolation, iim]

mu: 1.25e-8
generation_time: 25

# Further flags, written as in a shell.
prepare_flags: ""
fit_flags: ""
compare_flags: ""

# A fit or test stops after this long, such as 2h, and the next run continues it. 0s is no limit.
time_limit: 0s
# The most threads for one job.
threads: 4
