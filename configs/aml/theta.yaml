# The scaled mutation rate from the number of segregating sites: `ms 20 1 -t theta`.
# The exact maximum-likelihood estimate is 6.843; Watterson's is 6.48.
model: theta
haplotypes: 20
bounds:
  theta: [0.1, 100]
observed:
  S: 23
