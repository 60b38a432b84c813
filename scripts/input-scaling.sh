#!/usr/bin/env bash
# Shows that reading takes linear time, and memory that follows the differences:
# one pair from a pipe at each size in Gbp, then 10,000 and 100,000 scaffolds.
# Usage: scripts/input-scaling.sh [GBP...]    (default: 3 30; needs GNU time)
set -eu
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/coalswarm" ./cmd/coalswarm
cd "$work"

# measure LABEL DIFFERENCES ARGUMENT... packs the input, and checks what was read.
measure() {
  local label=$1 differences=$2
  shift 2
  env time -o usage -f '%U %S %M' ./coalswarm prepare --threads 1 -o out.csw "$@" 2>log || { cat log >&2 && exit 1; }
  grep -q "different=$differences " log || { echo "$label: want $differences differences" >&2 && cat log >&2 && exit 1; }
  awk -v label="$label" '{ printf "%-32s %7.2f s of CPU %6d MB\n", label, $1 + $2, $3 / 1024 }' usage
}

# vcf CONTIGS SITES has a heterozygous site at every 1,000th base.
vcf() {
  awk -v contigs="$1" -v sites="$2" 'BEGIN {
    print "##fileformat=VCFv4.2"
    for (c = 1; c <= contigs; c++) printf "##contig=<ID=s%d,length=%d>\n", c, 1000 * sites
    print "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS"
    for (c = 1; c <= contigs; c++) for (s = 1; s <= sites; s++) printf "s%d\t%d\t.\tA\tC\t.\tPASS\t.\tGT\t0/1\n", c, 1000 * s
  }'
}

run=$(printf 'A%.0s' {1..999})
sizes=("$@")
[ $# -gt 0 ] || sizes=(3 30)
for gbp in "${sizes[@]}"; do
  differences=$((gbp * 1000000))
  yes "${run//A/0 }1" | head -n "$differences" | measure "0/1/2, $gbp Gbp" "$differences" -
  vcf $((gbp * 10)) 100000 | measure "VCF, $gbp Gbp" "$differences" --all-callable -
  mv out.csw pair.csw
  measure "packed, $gbp Gbp" "$differences" pair.csw
done

for count in 10000 100000; do
  seq "$count" | awk '{ print "s" $1, 0, 10000 }' >callable.bed
  vcf "$count" 10 | measure "VCF and BED, $count scaffolds" $((count * 10)) --include callable.bed -
  mv out.csw pair.csw
  measure "packed, $count scaffolds" $((count * 10)) pair.csw
  seq "$count" | awk -v run="$run" '{ print "a\ns a.s" $1, 0, 1000, "+", 1000, run "A\ns b.s" $1, 0, 1000, "+", 1000, run "C\n" }' |
    measure "MAF, $count scaffolds" "$count" -
  for base in A C; do
    seq "$count" | awk -v text="$run$base" '{ print ">s" $1 "\n" text }' >"$base.fa"
  done
  measure "FASTA, $count scaffolds" "$count" --pair A,C A.fa C.fa
done
