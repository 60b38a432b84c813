package compare

import (
	"fmt"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// conclude gives the verdict. A test that was cut short has none, since the
// moment of stopping may have depended on how it was going.
func (r *Result) conclude() {
	r.Converged = r.Converged && !r.CutShort()
	r.Rejected = r.PValue <= Level && !r.CutShort() && !r.BelowLimit()
	null, alternative := r.Names()
	addsFlow := r.addsFlow()
	var advice string
	switch {
	case r.CutShort():
		r.Verdict = fmt.Sprintf("No verdict: the test was cut short (%s) with p = %.3g so far.", r.Stop, r.PValue)
	case !r.Decided():
		r.Verdict = fmt.Sprintf("No verdict: p = %.3g, but a test at the 5%% level needs --simulations 19 or more.", r.PValue)
	case r.BelowLimit():
		r.Verdict = fmt.Sprintf("The null, %s, is not rejected in favour of %s: the gain cannot be told from variation in the mutation rate.",
			null, alternative)
		advice = fmt.Sprintf("Such variation can give a ratio of up to %.2g per 1,000 differences, whatever the p-value, and these data have %.2g."+
			" This does not rule out weak gene flow.", r.Genome.Limit, r.Genome.PerThousand)
	case r.Rejected:
		r.Verdict = fmt.Sprintf("The null, %s, is rejected in favour of %s at the 5%% level (p = %.3g).",
			null, alternative, r.PValue)
		advice = "This does not prove that " + alternative + " is true."
		if addsFlow {
			advice = "This does not prove gene flow."
		}
		advice += " " + r.otherCauses()
	default:
		r.Verdict = fmt.Sprintf("The null, %s, is not rejected in favour of %s at the 5%% level (p = %.3g).",
			null, alternative, r.PValue)
		advice = "This does not prove the null: the data may be too few to show a difference."
		if addsFlow {
			advice = "This does not rule out gene flow that was too weak or too brief for these data to show."
		}
	}
	r.Verdict = strings.TrimSpace(r.Verdict + " " + advice)
	if r.Triples != nil {
		r.Verdict += " " + r.besideD()
	} else if r.PairsWithin == 0 && len(r.Alternative.Separations) > 0 {
		r.Verdict += " With no pair within a population, gene flow and ancestral size change cannot be told apart."
	}
}

// besideD sets Patterson's D beside the verdict. It needs no model, but uses less of the data.
func (r *Result) besideD() string {
	d := fmt.Sprintf("Patterson's D is %.3f (Z = %.1f)", r.Triples.PattersonsD.Value, r.Triples.Z())
	switch {
	case !r.Triples.IsAsymmetric() && r.Rejected:
		return d + ", which by itself shows no gene flow; it has less power, and assumes less."
	case !r.Triples.IsAsymmetric():
		return d + ", which shows no gene flow."
	case r.Triples.Z() < 0 && r.Alternative.Model == config.Introgression:
		return d + ", which shows gene flow that this model lacks: exchange the samples of A and B, and test again."
	}
	return d + ", which shows gene flow between two that are not sisters, or a structured ancestor."
}

// otherCauses names what else would reject the null.
func (r *Result) otherCauses() string {
	rates := "in the mutation or recombination rate along the genome"
	if r.Genome != nil {
		rates = "in the rates that the fit cannot resolve"
	}
	if r.freesSizes() {
		return "Variation " + rates + ", and selection, can give the same result." +
			" So can a sharp change of size, if the ratio is barely above the simulated ones."
	}
	return "A change in the ancestral population's size, variation " + rates + ", and selection can each give the same result."
}

func (r *Result) addsFlow() bool { return r.Alternative.GeneFlow && !r.Null.GeneFlow }

// Decided reports whether the test has a verdict.
func (r *Result) Decided() bool {
	return !r.CutShort() && (r.Settings.Simulations >= leastSimulations || r.BelowLimit())
}

func (r *Result) freesSizes() bool {
	return r.Settings.Run != nil && r.Settings.FreeSizes != nil && *r.Settings.FreeSizes
}

// Names tells the models apart even if they differ only in what is fixed.
func (r *Result) Names() (null, alternative string) {
	null = textio.Printable(r.Null.Model)
	if len(r.Settings.NullFix) > 0 {
		null += " with " + strings.ReplaceAll(r.Settings.NullFix.String()+",", "=,", ",")
	}
	return strings.TrimSuffix(null, ","), textio.Printable(r.Alternative.Model)
}
