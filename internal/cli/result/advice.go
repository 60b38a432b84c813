package result

import (
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Advice is what to make of a failed model check, or of a spectrum that misfits.
type Advice struct {
	// Causes are the likely ones, the most pressing first.
	Causes []modelcheck.Cause `json:"causes,omitempty"`
	// Command is the one to try next, in the folder where the fit ran. It is empty if the data came from a pipe.
	Command string `json:"command,omitempty"`
}

var causeWords = map[modelcheck.Cause]string{
	modelcheck.SizeChange: "changes of population size that the model lacks, which can move its times far.",
	modelcheck.GeneFlow: "gene flow that the model lacks, since the misfit lies between the populations. " +
		"With no pairs within them, a change in the ancestor's size looks the same.",
	modelcheck.Introgression: "gene flow between two species that are not sisters, since one such pair shares more mutations than the other. " +
		"It makes the two splits too close. The model introgression has it from C into B; if A shares more with C, exchange the samples of A and B.",
	modelcheck.UnevenRates: "rates of mutation or recombination, or selection, that vary between regions. " +
		"Expect an old split to come out too recent and its ancestor too large, recomb_rate too low, and gene flow where there was none. " +
		"Fit regions of like divergence apart, with --include, to see how far the estimates move.",
	modelcheck.Clusters: "too many differences very close together, from miscalls, misalignment or mutations of several bases at once. " +
		"They can make old splits too recent, young ones too old and sizes too large; filter the calls, or mask the clusters with --exclude.",
	modelcheck.Paralogues: "short stretches with far too many differences, such as collapsed paralogues. " +
		"They make ancient sizes too large; mask them with --exclude.",
	modelcheck.IdenticalRuns: "long stretches without a difference, from inbreeding or from gaps that lack a mask. " +
		"They make recent sizes too small and splits too recent; mask them with --exclude.",
}

// sizeOrFlowWords stand for both causes, which the check names together only if it cannot tell them apart.
const sizeOrFlowWords = "gene flow or changes of population size that the model lacks, either of which can move its times far. " +
	"With no pairs between the populations, this check cannot tell which."

// residualWords take the place of causeWords for the causes that a realistic genome allows for.
var residualWords = map[modelcheck.Cause]string{
	modelcheck.UnevenRates: "more variation between regions, in mutation, recombination or selection, than the fit allowed for. " +
		"What remains can still make an old split too recent and its ancestor too large. " +
		"Give --mutation-map, --outgroup or --recombination-map, or fit regions of like divergence apart, with --include.",
	modelcheck.Clusters: "clusters of differences that are too wide to count as one mutation, from miscalls or misalignment. " +
		"They can make old splits too recent and sizes too large; filter the calls, or mask the clusters with --exclude.",
	modelcheck.Paralogues: "short stretches with far too many differences, such as collapsed paralogues, beyond what the fit allowed for. " +
		"They make ancient sizes too large; mask them with --exclude.",
	modelcheck.IdenticalRuns: "long stretches without a difference, from inbreeding or from gaps that lack a mask, beyond what the fit allowed for. " +
		"They make recent sizes too small and splits too recent; mask them with --exclude.",
}

// isOfGenome reports whether a cause is one that a realistic genome allows for.
func isOfGenome(cause modelcheck.Cause) bool { return residualWords[cause] != "" }

// lines words the advice on a fit with some settings.
func (a *Advice) lines(settings *config.Run) (lines []string) {
	opening := "Likely cause: "
	undecided := slices.Contains(a.Causes, modelcheck.SizeChange) && slices.Contains(a.Causes, modelcheck.GeneFlow)
	for _, cause := range a.Causes {
		words, known := causeWords[cause]
		switch {
		case undecided && cause == modelcheck.GeneFlow:
			continue
		case undecided && cause == modelcheck.SizeChange:
			words = sizeOrFlowWords
		}
		if settings.Realistic() && isOfGenome(cause) {
			words = residualWords[cause]
		}
		if settings.Outgroup != "" {
			words = strings.Replace(words, ", --outgroup", "", 1)
		}
		if known {
			lines = append(lines, opening+words)
			opening = "Also likely: "
		}
	}
	if len(lines) == 0 {
		lines = append(lines, "No one cause stands out.")
	}
	if !settings.Realistic() && slices.ContainsFunc(a.Causes, isOfGenome) {
		flag := "--genome ideal"
		if settings.Grid == likelihood.GridPaper {
			flag += " and --grid paper"
		}
		lines = append(lines, "This fit took the genome as ideal. The default allows for uneven rates and artefacts: fit again without "+flag+".")
	}
	if a.Command != "" {
		lines = append(lines, "Try next: "+a.Command)
	}
	return lines
}

// adviseOn returns nil unless the fit failed its check, or its spectrum misfits.
func adviseOn(found *fit.Result, data *align.Dataset, settings *config.Run, misfits bool) *Advice {
	if found.Check == nil || found.Check.Status != modelcheck.Failed && !misfits {
		return nil
	}
	freedom := modelcheck.Freedom{Sizes: hasFreeSizes(found), Tracts: hasFittedTracts(found)}
	for _, e := range found.Estimates {
		freedom.Flow = freedom.Flow || !e.Fixed && (e.Kind == demography.MigrationRate || e.Kind == demography.Proportion)
	}
	a := &Advice{Causes: found.Check.Diagnose(freedom)}
	causes := a.Causes
	// Without pairs between the populations the check can miss their gene flow, which the spectrum shows.
	if misfits && (len(causes) == 0 || causes[0] == modelcheck.SizeChange) {
		causes = append([]modelcheck.Cause{modelcheck.GeneFlow, modelcheck.SizeChange}, causes...)
	}
	for _, cause := range causes {
		for _, next := range remedies(cause, found, data, settings) {
			if canFit(next, data) {
				a.Command = commandLine("fit", next)
				return a
			}
		}
	}
	// It shows each contig's divergence, the outlying windows and the longest runs, from which to make a mask.
	a.Command = commandLine("inspect", onSameData(settings))
	return a
}

func hasFreeSizes(found *fit.Result) bool {
	return slices.ContainsFunc(found.Estimates, func(e fit.Estimate) bool { return e.Smoothed && e.Kind == demography.CoalRate })
}

// hasFittedTracts is true if the residue of the identical stretches lies on its upper bound.
func hasFittedTracts(found *fit.Result) bool {
	const betweenBounds = 0.01
	return found.Genome != nil && slices.ContainsFunc(found.Genome.Nuisances, func(n fit.NuisanceEstimate) bool {
		return n.Name == "identical_residue" && n.AtBound && n.Value > betweenBounds
	})
}

// remedies lists the fits that might do away with a cause, the best first. None is the fit that has just failed.
func remedies(cause modelcheck.Cause, found *fit.Result, data *align.Dataset, settings *config.Run) (fits []*config.Run) {
	smooth, err := config.DefaultModel(data)
	if err != nil || found.Smooth || data.PopulationCount() == demography.MaxPopulations {
		smooth = ""
	}
	switch {
	case isOfGenome(cause) && !settings.Realistic():
		fits = append(fits, withDefaultGenome(settings))
	case cause == modelcheck.SizeChange && !hasFreeSizes(found):
		fits = append(fits, withFreeSizes(settings, found), withModel(settings, smooth))
		// Free sizes alone keep the model's form of split, whose date is then narrow whether or not that form is right.
		if smooth == "separation" {
			slices.Reverse(fits)
		}
	case cause == modelcheck.Introgression && settings.Model == config.ThreePopulations && fit.PattersonsD(data, found.History).Value > 0:
		fits = append(fits, withModel(settings, config.Introgression))
	case cause == modelcheck.GeneFlow:
		fits = append(fits, withModel(settings, smooth))
		if settings.Model == "isolation" {
			iim := withModel(settings, "iim")
			iim.FreeSizes = settings.FreeSizes
			fits = append(fits, iim)
		}
	}
	return fits
}

// onSameData has only the settings of the input.
func onSameData(settings *config.Run) *config.Run {
	next := config.Default()
	next.Data, next.Input = settings.Data, settings.Input
	return next
}

// withModel keeps what was said about the genome and the spectrum, and of what was said about the
// parameters only a fixed recomb_rate, which all models share.
func withModel(settings *config.Run, model string) *config.Run {
	next := onSameData(settings)
	next.Model, next.GenomeSettings = model, settings.GenomeSettings
	if next.Realistic() {
		next.Genome = "" // the default needs no flag
	}
	next.SetScale(settings.Scale())
	next.SpectrumWeight = settings.SpectrumWeight
	if fixed, found := settings.Fix.Find("recomb_rate"); found && fixed.Text != "" {
		next.Fix = config.Assignments{fixed}
	}
	return next
}

// withDefaultGenome keeps the model and all that was said about its parameters.
func withDefaultGenome(settings *config.Run) *config.Run {
	next := withModel(settings, settings.Model)
	next.ModelSettings, next.Genome = settings.ModelSettings, ""
	return next
}

// withFreeSizes keeps all that was said about the parameters, but for the sizes.
func withFreeSizes(settings *config.Run, found *fit.Result) *config.Run {
	next := withModel(settings, settings.Model)
	next.ModelSettings = settings.ModelSettings
	next.FreeSizes, next.Smoothing = new(true), nil
	for _, items := range []*config.Assignments{&next.Set, &next.Fix, &next.Bounds} {
		*items = slices.DeleteFunc(slices.Clone(*items), func(item config.Assignment) bool {
			e := found.Estimate(item.Name)
			return e == nil || e.Kind == demography.CoalRate
		})
	}
	return next
}

// canFit reports whether fit would accept some settings for the data.
func canFit(settings *config.Run, data *align.Dataset) bool {
	if isStream(settings.Model) {
		return false
	}
	model, parameters, err := settings.LoadModel()
	if err == nil {
		_, err = fit.Validate(data, model, fit.Options{Parameters: parameters})
	}
	return err == nil
}
