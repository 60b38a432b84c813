// Package align turns genome data into what a pairwise coalescent HMM observes:
// for each site, whether two haplotypes are the same, different or missing.
//
// [Load] reads VCF, whole-genome and FASTA alignments and the other [Formats],
// compressed or not, into a [Dataset]. That has a [Track] for each pair of
// haplotypes, which holds per-contig tallies and the blocks to be scored. A
// [Block] is one Markov chain, stored as the gaps between its differences and
// masked runs, so memory follows their number and not the genome's length.
//
// Readers mask sites and never delete them, since recombination acts on
// distance. What is unknown is missing, never same. A file that could be
// misread is refused, with its name, the line and the cause.
//
// [AppendBlocks] and [DecodeBlocks] give blocks a binary form, for hashing and
// for sending to workers. [WritePacked] saves a whole Dataset for Load to read again.
package align
