package demography

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Genome says how a real genome departs from the ideal one, in which every base has the same
// rates and every call is right. The zero value is the ideal genome. Lengths are in bases.
type Genome struct {
	// Rates switch along the genome among the [Genome.Classes]. Each spread is the standard
	// deviation of the logarithm of the mutation rate, or of Ne. ClassLength is their correlation length, in called bases.
	MutationSpread float64 `json:"mutation_spread,omitempty"`
	SizeSpread     float64 `json:"size_spread,omitempty"`
	ClassLength    float64 `json:"class_length,omitempty"`
	// ClassTilt weighs the likelihood of each window by exp(ClassTilt * Level). It describes no genome:
	// the slope of the log-likelihood in it is the sum of the windows' posterior mean levels.
	ClassTilt float64 `json:"class_tilt,omitempty"`

	// Hotspots are points that carry HotspotShare of all recombination.
	// Each is worth an exponential number of average bases, with the mean HotspotHeat.
	HotspotShare float64 `json:"hotspot_share,omitempty"`
	HotspotHeat  float64 `json:"hotspot_heat,omitempty"`

	// Outliers, such as collapsed paralogues, are stretches that hold OutlierShare of the
	// bases, and in which every pair has OutlierExcess more differences per base.
	OutlierShare  float64 `json:"outlier_share,omitempty"`
	OutlierLength float64 `json:"outlier_length,omitempty"`
	OutlierExcess float64 `json:"outlier_excess,omitempty"`

	// Identical stretches, from inbreeding or unmasked gaps, hold IdenticalShare
	// of the bases and keep IdenticalResidue of their differences.
	IdenticalShare   float64 `json:"identical_share,omitempty"`
	IdenticalLength  float64 `json:"identical_length,omitempty"`
	IdenticalResidue float64 `json:"identical_residue,omitempty"`

	// FalseHets is the rate of false heterozygotes per base and diploid, and MissedHets
	// the share of true ones that are called homozygous.
	FalseHets  float64 `json:"false_hets,omitempty"`
	MissedHets float64 `json:"missed_hets,omitempty"`

	// These act only on a triple, whose sites show whether a base has mutated twice. TransitionBias is the rate of a
	// transition over that of one transversion. Further mutations, whose own such ratio is FastBias, make FastShare of the sites mutate
	// FastRate times as fast as the rest, as at CpG. TipB and TipC are how far the second and third haplotype have come since the outgroup
	// parted from them, over how far the first has. Each ratio is 1 if it is not set.
	TransitionBias float64 `json:"transition_bias,omitempty"`
	FastShare      float64 `json:"fast_share,omitempty"`
	FastRate       float64 `json:"fast_rate,omitempty"`
	FastBias       float64 `json:"fast_bias,omitempty"`
	TipB           float64 `json:"tip_b,omitempty"`
	TipC           float64 `json:"tip_c,omitempty"`

	// ClusteredShare is the share of mutations that bring a second one a few bases away.
	// It is only simulated: the likelihood skips such neighbours by its dead time.
	ClusteredShare float64 `json:"clustered_share,omitempty"`
	// MutationField holds the variances of independent Ornstein-Uhlenbeck processes, with the correlation
	// lengths [FieldLengths], whose sum is added to the logarithm of the mutation rate. It is only simulated.
	MutationField [len(FieldLengths)]float64 `json:"mutation_field,omitzero"`
}

// FieldLengths are the correlation lengths of [Genome.MutationField].
var FieldLengths = [...]float64{1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6}

// Nuisance is a named number of a [Genome].
type Nuisance struct {
	Name, Meaning string
	// Most is its greatest value. The least is 0.
	Most float64
	// In finds it in a genome.
	In func(*Genome) *float64
}

// Nuisances lists the numbers of a genome that a user can set.
func Nuisances() []Nuisance { return slices.Clone(nuisances) }

const longestStretch = 1e10

var nuisances = []Nuisance{
	{"mutation_spread", "standard deviation of the log mutation rate", 3, func(g *Genome) *float64 { return &g.MutationSpread }},
	{"size_spread", "standard deviation of log Ne", 3, func(g *Genome) *float64 { return &g.SizeSpread }},
	{"class_length", "bases over which those two are correlated", longestStretch, func(g *Genome) *float64 { return &g.ClassLength }},
	{"hotspot_share", "share of recombination in hotspots", 0.99, func(g *Genome) *float64 { return &g.HotspotShare }},
	{"hotspot_heat", "average bases that a hotspot is worth", longestStretch, func(g *Genome) *float64 { return &g.HotspotHeat }},
	{"outlier_share", "share of bases in outlying stretches, such as paralogues", 0.2, func(g *Genome) *float64 { return &g.OutlierShare }},
	{"outlier_length", "mean bases in an outlying stretch", longestStretch, func(g *Genome) *float64 { return &g.OutlierLength }},
	{"outlier_excess", "extra differences per base there", 0.5, func(g *Genome) *float64 { return &g.OutlierExcess }},
	{"identical_share", "share of bases in long identical stretches", 0.75, func(g *Genome) *float64 { return &g.IdenticalShare }},
	{"identical_length", "mean bases in an identical stretch", longestStretch, func(g *Genome) *float64 { return &g.IdenticalLength }},
	{"identical_residue", "share of its differences that such a stretch keeps", 0.5, func(g *Genome) *float64 { return &g.IdenticalResidue }},
	{"false_hets", "false heterozygotes per base", 0.1, func(g *Genome) *float64 { return &g.FalseHets }},
	{"missed_hets", "share of heterozygotes called homozygous", 0.99, func(g *Genome) *float64 { return &g.MissedHets }},
	{"clustered_share", "share of mutations with a second one close by", 0.5, func(g *Genome) *float64 { return &g.ClusteredShare }},
	{"transition_bias", "with an outgroup: a transition's rate over a transversion's", 1000, func(g *Genome) *float64 { return &g.TransitionBias }},
	{"fast_share", "with an outgroup: share of fast sites, such as CpG", 0.5, func(g *Genome) *float64 { return &g.FastShare }},
	{"fast_rate", "how many times as fast the fast sites, such as CpG, mutate", 1000, func(g *Genome) *float64 { return &g.FastRate }},
	{"fast_bias", "the transition_bias of their further mutations", 1000, func(g *Genome) *float64 { return &g.FastBias }},
	{"tip_b", "with an outgroup: the second species' mutations since it, over the first's", 10, func(g *Genome) *float64 { return &g.TipB }},
	{"tip_c", "the same for the third", 10, func(g *Genome) *float64 { return &g.TipC }},
}

// FindNuisance looks one up by name, in any letter case.
func FindNuisance(name string) (Nuisance, error) {
	var names []string
	for _, n := range nuisances {
		if strings.EqualFold(n.Name, name) {
			return n, nil
		}
		names = append(names, n.Name)
	}
	return Nuisance{}, fmt.Errorf("there is no nuisance %q; they are %s", name, strings.Join(names, ", "))
}

// leastLength keeps the chance of leaving a stretch at one base far below 1.
const leastLength = 10

// Validate reports the first thing that makes g malformed.
func (g Genome) Validate() error {
	for _, n := range nuisances {
		if err := within(n.Name, *n.In(&g), 0, n.Most); err != nil {
			return err
		}
	}
	for _, variance := range g.MutationField {
		if err := within("a variance of the mutation field", variance, 0, 1); err != nil {
			return err
		}
	}
	switch {
	case g.HasClasses() && g.ClassLength < leastLength:
		return fmt.Errorf("rates that vary need a class_length of %d bases or more", leastLength)
	case g.HotspotShare > 0 && g.HotspotHeat < leastLength:
		return fmt.Errorf("hotspots need a hotspot_heat of %d bases or more", leastLength)
	case g.OutlierShare > 0 && g.OutlierLength < leastLength:
		return fmt.Errorf("outliers need an outlier_length of %d bases or more", leastLength)
	case g.OutlierShare > 0 && g.OutlierExcess == 0:
		return errors.New("outliers need an outlier_excess above 0")
	case g.FastShare > 0 && g.FastRate < 1:
		return errors.New("fast sites need a fast_rate of 1 or more")
	case g.IdenticalShare > 0 && g.IdenticalLength < leastLength:
		return fmt.Errorf("identical stretches need an identical_length of %d bases or more", leastLength)
	}
	return within("the tilt of the classes", math.Abs(g.ClassTilt), 0, 1)
}

// Autozygous is the share of an individual's genome in runs of homozygosity,
// if it has some multiple of the mean share of identical stretches.
func (g Genome) Autozygous(multiple float64) float64 {
	const most = 0.99
	return min(multiple*g.IdenticalShare, most)
}

// PerSite returns the history for data in which one site stands for so many bases, or for a
// fraction of one. It changes the recombination rate and the lengths of stretches and hotspots.
func (d Demography) PerSite(bases float64) Demography {
	d.RecombRate *= bases
	d.Genome.HotspotHeat /= bases
	d.Genome.OutlierLength /= bases
	d.Genome.IdenticalLength /= bases
	return d
}
