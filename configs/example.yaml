# Fit a clean split to 10 Mbp of simulated data: coalswarm fit configs/example.yaml
#
# The true values are split_time 0.001, coal_rate 1000 and recomb_rate 0.4, which
# are 2.32 million years, an Ne of 40,000 and 5e-9 per generation at the rates below.
# The data are the segregating sites of
#   scrm 2 10 -t 2000 -r 800 1000000 -l 50000 -p 12 -seed 1 -I 2 1 1 -ej 0.5 2 1
data: example.multihetsep.txt.gz
model: isolation
mu: 1.25e-8
generation_time: 29
