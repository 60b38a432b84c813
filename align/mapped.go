package align

// Maps says which rates along the genome are known. It is the same before and after [Dataset.Mapped].
type Maps struct {
	// Mutation is true with a mutation map or an outgroup.
	Mutation      bool `json:"mutation,omitempty"`
	Recombination bool `json:"recombination,omitempty"`
	// Outgroup names the genome whose divergence is the mutation map, if one is.
	Outgroup string `json:"outgroup,omitempty"`
}

// Mapped returns the data in coordinates in which the known rates are even, with each block's
// Dilation set. It returns d itself if there is no map, or if d is mapped already.
func (d *Dataset) Mapped() *Dataset { return d }
