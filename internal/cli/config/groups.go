package config

import (
	"slices"

	"github.com/spf13/pflag"
)

// groupAnnotation holds the groups of a flag. The first is its heading in the help, and any of them selects it.
const groupAnnotation = "group"

// Groups of flags that are headings.
const (
	// MainFlags are the few that most users of a verb need. Each verb chooses its own, with [Regroup].
	MainFlags = "Main flags"
	// OwnFlags is the heading of a flag that is in no group.
	OwnFlags        = "Flags of this verb"
	InputFlags      = "Input flags"
	MaskFlags       = "Mask flags"
	VCFFlags        = "VCF flags"
	ModelFlags      = "Model flags"
	UnitFlags       = "Unit flags"
	GenomeFlags     = "Genome flags"
	LikelihoodFlags = "Likelihood flags"
	InferenceFlags  = "Inference flags"
	SearchFlags     = "Search flags"
	OutputFlags     = "Output flags"
	GeneralFlags    = "General flags"
	ClusterFlags    = "Cluster flags"
)

// headings is their order in the help.
var headings = []string{
	MainFlags, OwnFlags, InputFlags, MaskFlags, VCFFlags, ModelFlags, UnitFlags, GenomeFlags,
	LikelihoodFlags, InferenceFlags, SearchFlags, OutputFlags, GeneralFlags, ClusterFlags,
}

// Groups that only select.
const (
	// DataFlags are all that say how data are read, under whatever heading.
	DataFlags = "data flags"
	// ValueFlags is the part of ModelFlags for verbs that search for nothing.
	ValueFlags = "value flags"
	// NuisanceFlags is the part of GenomeFlags that names no maps.
	NuisanceFlags = "nuisance flags"
	// ConnectionFlags and WorkerFlags are parts of ClusterFlags, for verbs that coordinate nothing.
	ConnectionFlags = "connection flags"
	WorkerFlags     = "worker flags"
)

// Select adds to a verb's flags those of all that have one of the names, or
// belong to a group that has.
func Select(verb, all *pflag.FlagSet, names ...string) {
	all.VisitAll(func(flag *pflag.Flag) {
		if slices.ContainsFunc(names, func(name string) bool {
			return name == flag.Name || slices.Contains(flag.Annotations[groupAnnotation], name)
		}) {
			verb.AddFlag(flag)
		}
	})
}

// Regroup moves some of a verb's flags under another heading.
func Regroup(verb *pflag.FlagSet, heading string, names ...string) {
	for _, name := range names {
		setGroups(verb.Lookup(name), heading)
	}
}

// Section is the flags under one heading.
type Section struct {
	Heading string
	Flags   []*pflag.Flag
}

// Sections sorts flags under their headings, and leaves out those that have none.
func Sections(flags *pflag.FlagSet) (sections []Section) {
	members := map[string][]*pflag.Flag{}
	flags.VisitAll(func(flag *pflag.Flag) {
		heading := OwnFlags
		if groups := flag.Annotations[groupAnnotation]; groups != nil {
			heading = groups[0]
		}
		members[heading] = append(members[heading], flag)
	})
	for _, heading := range headings {
		if members[heading] != nil {
			sections = append(sections, Section{heading, members[heading]})
		}
	}
	return sections
}

// group puts the flags that define adds under a heading, and into any further groups.
func group(f *pflag.FlagSet, heading string, define func(), further ...string) {
	earlier := map[string]bool{}
	f.VisitAll(func(flag *pflag.Flag) { earlier[flag.Name] = true })
	define()
	f.VisitAll(func(flag *pflag.Flag) {
		if !earlier[flag.Name] {
			setGroups(flag, append([]string{heading}, further...)...)
		}
	})
}

func setGroups(flag *pflag.Flag, groups ...string) {
	flag.Annotations = map[string][]string{groupAnnotation: groups}
}
