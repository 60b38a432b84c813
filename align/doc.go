// Package align turns genome data into what a pairwise coalescent HMM observes:
// for each site, whether two haplotypes are the same, different or missing.
//
// [Load] reads VCF, BCF, whole-genome and FASTA alignments and the other [Formats],
// compressed or not, into a [Dataset]. That has a [Track] for each pair of
// haplotypes, which holds per-contig tallies and the blocks to be scored. A
// [Block] is one Markov chain, stored as the gaps between its differences and
// masked runs, so memory follows their number and not the genome's length. Of several
// diploids it also keeps the [Genotypes], and its [Phasing] says whether pairs between them are used.
//
// Readers mask sites and never delete them, since recombination acts on
// distance. What is unknown is missing, never same. A file that could be
// misread is refused, with its name, the line and the cause.
//
// [AppendBlocks] and [DecodeBlocks] give blocks a binary form, for hashing and
// for sending to workers. [WritePacked] saves a whole Dataset for Load to read again.
package align

// The design, for those who change it. Load takes each file through four stages:
//
//  1. format.go recognises it and picks a reader, one of the read_*.go files.
//     The larger grammars are in packages of their own, such as internal/format/vcf.
//     VCFs of different samples go through as one file (read_vcf_joint.go).
//  2. The reader offers its haplotypes as a catalogue, and pair.go and design.go pick the pairs.
//  3. The reader feeds each pair's sites to a trackBuilder, which masks, cuts
//     and counts them. Aligned letters go there through bases.go and runs.go.
//     share.go takes out the masked runs that many pairs have in common, and mask.go reads them back.
//     recorder.go keeps the genotypes.
//  4. join.go adds up the files. It completes what a VCF of variants leaves unsaid
//     (unrecorded.go, unseen.go), and judges the whole (copies.go, hemizygous.go, samples.go, phase.go).
