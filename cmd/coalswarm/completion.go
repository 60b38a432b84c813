package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/likelihood"
)

// completeValues lets a shell complete the flags that take one of a few words.
func completeValues(root *cobra.Command) {
	for _, command := range root.Commands() {
		models, formats := modelfile.Names(), align.Formats()
		if command.Name() == "aml" {
			models, formats = append(models, "theta", "im", "normal"), []string{"vcf-variants", "vcf-all-sites"}
		}
		if command.Name() == "report" { // its --format is that of figures
			formats = chart.Formats
		}
		for flag, complete := range map[string]cobra.CompletionFunc{
			"model":     modelOrFile(models),
			"null":      modelOrFile(models),
			"format":    oneOf(formats...),
			"optimizer": oneOf(config.OptimizerNames()...),
			"genome":    oneOf(config.RealisticGenome, config.IdealGenome),
			"grid":      oneOf(string(likelihood.GridAuto), string(likelihood.GridEpochs), string(likelihood.GridPaper)),
		} {
			_ = command.RegisterFlagCompletionFunc(flag, complete) // fails if the verb lacks the flag
		}
	}
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// modelOrFile leaves the shell to complete a path if no name fits.
func modelOrFile(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (matches []string, directive cobra.ShellCompDirective) {
		for _, name := range names {
			name = strings.TrimSuffix(name, "K")
			if strings.HasPrefix(name, typed) {
				matches = append(matches, name)
			}
		}
		if slices.ContainsFunc(matches, func(name string) bool { return strings.HasSuffix(name, ":") }) {
			directive = cobra.ShellCompDirectiveNoSpace // K comes next
		}
		return matches, directive
	}
}
