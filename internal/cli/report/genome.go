package report

import "github.com/coalswarm/coalswarm/internal/cli/result"

// genomeSection lists the nuisance parameters, and says what fitting them did.
func genomeSection(rows []result.NuisanceRow, effects []string) section {
	t := table{Of: "nuisances", Header: []string{"Nuisance", "Value", "Meaning"}}
	for _, row := range rows {
		t.Rows = append(t.Rows, []cell{{row.Name, row.Feature}, {row.Value, row.Remark}, {Text: row.Meaning}})
	}
	return section{
		Title: "The genome", Tables: []table{t}, Notes: effects,
		Text: []string{"These nuisance parameters are no part of the history. They keep uneven rates and artefacts from passing for it."},
	}
}
