package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/likelihood"
)

// The values of --genome.
const (
	RealisticGenome = "realistic"
	IdealGenome     = "ideal"
)

// The nuisances that have flags of their own, and that even an ideal genome may have.
const (
	falseHets  = "false_hets"
	missedHets = "missed_hets"
)

// GenomeSettings say how the genome departs from one with even rates and faultless calls.
type GenomeSettings struct {
	// Genome is empty until the user or [Run.SettleGenome] sets it. It is empty in the
	// results of releases that knew only the ideal genome, and then means that.
	Genome     string      `json:"genome,omitempty"`
	Nuisances  Assignments `json:"nuisances,omitzero"`
	FalseHets  float64     `json:"false_hets,omitempty"`
	MissedHets float64     `json:"missed_hets,omitempty"`
}

func (g *GenomeSettings) addFlags(f *pflag.FlagSet) {
	var names []string
	for _, n := range demography.Nuisances() {
		names = append(names, n.Name)
	}
	group(f, GenomeFlags, func() {
		f.Var((*keyword)(&g.Genome), "genome", "the `KIND` of genome: realistic, with uneven rates, clustered differences and paralogues, "+
			"or ideal (default: realistic for fit and compare, unless --grid paper; ideal for loglik and simulate)")
		f.Var(&g.Nuisances, "nuisances", "values of a realistic genome's parameters, which are then not fitted, as `name=value,...`. The names are "+strings.Join(names, ", "))
		f.Float64Var(&g.FalseHets, "false-hets", 0, "the `RATE` of false heterozygotes per called base, such as 1e-5")
		f.Float64Var(&g.MissedHets, "missed-hets", 0, "the `SHARE` of true heterozygotes that are called homozygous, such as 0.02")
	}, NuisanceFlags)
}

// SettleGenome decides the genome, unless the user has: by what other settings imply, or else as the verb's default.
func (r *Run) SettleGenome(byDefault string) {
	switch {
	case r.Genome != "":
	case r.Grid == likelihood.GridPaper:
		r.Genome = IdealGenome
	case len(r.realisticNuisances()) > 0:
		r.Genome = RealisticGenome
	default:
		r.Genome = byDefault
	}
}

// Realistic reports whether the genome is that, by the user's word or as settled.
func (g *GenomeSettings) Realistic() bool { return g.Genome == RealisticGenome }

// GenomeOptions translates valid settings for package fit.
func (g *GenomeSettings) GenomeOptions() fit.GenomeOptions {
	opts := fit.GenomeOptions{Ideal: !g.Realistic(), Stated: g.StatedOver(demography.Genome{})}
	for _, item := range g.realisticNuisances() {
		if nuisance, value, err := readNuisance(item); err == nil && value == 0 {
			opts.Absent = append(opts.Absent, nuisance.Name)
		}
	}
	return opts
}

// StatedOver returns a genome with the values that valid settings state put in place of its own.
func (g *GenomeSettings) StatedOver(genome demography.Genome) demography.Genome {
	for _, item := range g.Nuisances {
		if nuisance, value, err := readNuisance(item); err == nil {
			*nuisance.In(&genome) = value
		}
	}
	if g.FalseHets != 0 {
		genome.FalseHets = g.FalseHets
	}
	if g.MissedHets != 0 {
		genome.MissedHets = g.MissedHets
	}
	return genome
}

// realisticNuisances lists those that an ideal genome cannot have.
func (g *GenomeSettings) realisticNuisances() (items Assignments) {
	for _, item := range g.Nuisances {
		if nuisance, err := demography.FindNuisance(item.Name); err == nil && nuisance.Name != falseHets && nuisance.Name != missedHets {
			items = append(items, item)
		}
	}
	return items
}

func (r *Run) validateGenome() error {
	problems := []error{r.validateCallingError(falseHets, r.FalseHets), r.validateCallingError(missedHets, r.MissedHets)}
	for _, item := range r.Nuisances {
		if _, _, err := readNuisance(item); err != nil {
			problems = append(problems, fmt.Errorf("--nuisances: %w", err))
		}
	}
	return errors.Join(append(problems, r.validateGenomeKind())...)
}

func (r *Run) validateGenomeKind() error {
	paper, stated := r.Grid == likelihood.GridPaper, r.realisticNuisances()
	switch {
	case r.Genome != "" && r.Genome != RealisticGenome && r.Genome != IdealGenome:
		return fmt.Errorf("--genome is %s or %s, not %.40q", RealisticGenome, IdealGenome, r.Genome)
	case paper && r.Realistic():
		return errors.New("--grid paper is IMCoalHMM's likelihood, whose genome is ideal; drop --genome realistic, or give --grid auto")
	case len(stated) > 0 && paper:
		return fmt.Errorf("--nuisances: %s needs a realistic genome, and that of --grid paper is ideal", stated[0].Name)
	case len(stated) > 0 && r.Genome == IdealGenome:
		return fmt.Errorf("--nuisances: an ideal genome has no %s; give --genome realistic", stated[0].Name)
	}
	return nil
}

func (g *GenomeSettings) validateCallingError(name string, value float64) error {
	flag := "--" + strings.ReplaceAll(name, "_", "-")
	if _, twice := g.Nuisances.Find(name); twice && value != 0 {
		return fmt.Errorf("%s is also in --nuisances; give it once", flag)
	}
	nuisance, err := demography.FindNuisance(name)
	if err != nil {
		return err
	}
	return checkNuisance(flag, nuisance, value)
}

func readNuisance(item Assignment) (nuisance demography.Nuisance, value float64, err error) {
	if nuisance, err = demography.FindNuisance(item.Name); err != nil {
		return nuisance, 0, err
	}
	if value, err = item.Number(); err != nil {
		return nuisance, 0, err
	}
	return nuisance, value, checkNuisance(nuisance.Name, nuisance, value)
}

// checkNuisance calls the nuisance by the name that the user gave.
func checkNuisance(called string, nuisance demography.Nuisance, value float64) error {
	if value >= 0 && value <= nuisance.Most {
		return nil
	}
	return fmt.Errorf("%s (%s) must be from 0 to %g, not %g", called, nuisance.Meaning, nuisance.Most, value)
}
