package result

// PosteriorFile is the name of the table of draws from the posterior.
const PosteriorFile = "posterior.tsv"

func (r *Result) drawsTable() *Table {
	table := NewTable(r.Order...)
	for _, draw := range r.Draws {
		table.Row(nil, draw...)
	}
	return table
}
