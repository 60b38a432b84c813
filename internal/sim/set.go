package sim

// Set is a set of haplotypes: haplotype i is bit i%64 of word i/64.
type Set []uint64

// toggle adds or removes each member of other.
func (s Set) toggle(other Set) {
	for i, word := range other {
		s[i] ^= word
	}
}

// resize returns a slice of n elements, in the memory of s if that is enough.
func resize[S ~[]E, E any](s S, n int) S {
	if cap(s) < n {
		return make(S, n)
	}
	return s[:n]
}
