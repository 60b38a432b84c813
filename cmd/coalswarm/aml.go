package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cli/amlrun"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/sim/program"
)

// amlVerb holds the settings that only this verb has.
type amlVerb struct {
	settings amlrun.Settings
	programs program.Set
}

func amlCommand() *cobra.Command {
	a := &amlVerb{}
	command := verbWith(&cobra.Command{
		Use:   "aml RUN.yaml [DATA...] | aml DATA...",
		Short: "Estimate by simulation: approximate maximum likelihood",
		Long: `Estimate the parameters of a model that can only be simulated, by maximising the
likelihood of summaries of the data. The summaries are computed from VCF or ms
files, or typed with --observed. A run file holds the same settings as the flags,
and flags win. Results go to --out. Ctrl-C saves the best point so far, and
--resume continues from there.

The model is any that fit takes, with --fix or --bounds for recomb_rate; your
own program (--simulator); or one of these, in the units of ms:
  theta    one population: theta, rho
  im       isolation with migration: theta, migration, size_ratio, split, rho
  normal   a test problem: mu1 to mu10, with the summaries s1 to s10

Summaries (add a population's number for its own, as in theta_W1):
  totals over the loci    S, sfs, folded_sfs, joint_sfs, folded_joint_sfs, F_ST
  means per locus         theta_W, pi, dxy, tajima_D`,
		Example: `  coalswarm aml configs/aml/theta.yaml --observed S=23
  coalswarm aml configs/aml/im.yaml --method kw --simulations 100000
  coalswarm aml --model im --pop north=A,B,C --pop south=D,E,F --include callable.bed \
      --locus-length 5kb --bounds theta=0.5:50 --summaries folded_joint_sfs calls.vcf.gz
  coalswarm aml --simulator mine --program mine='python3 mine.py' --bounds theta=1:50 --observed S=23`,
	}, a.settings.AddFlags, a.run, append([]string{
		config.ValueFlags, config.UnitFlags, config.OutputFlags, config.ClusterFlags,
		"free", "bounds", "pop", "pop-table", "locus-length", "bootstrap", "resume", "seed",
	}, config.FlagsOfVCFOptions...)...)
	flags := command.Flags()
	config.Regroup(flags, config.MainFlags, "observed", "summaries", "haplotypes", "simulations", "pop", "model", "bounds", "out")
	bootstrap := flags.Lookup("bootstrap")
	bootstrap.DefValue = "200"
	_ = bootstrap.Value.Set(bootstrap.DefValue) // it is a number
	for name, usage := range map[string]string{
		"model":        "the `MODEL`: theta, im, normal, or any that fit takes",
		"bounds":       "ranges to search, as `name=low:high,...`; on the log scale if low is above 0 (default: from the data)",
		"pop":          "a population, as `NAME=A,B,...`: VCF samples, or ms columns from 0 (repeatable)",
		"locus-length": "bases in a locus; a VCF is cut into unlinked loci of this `LENGTH` (default: a locus for each contig)",
		"format":       "the `FORMAT` vcf-variants or vcf-all-sites, if a VCF's first records mislead",
		"bootstrap":    "number `N` of data sets to refit for intervals, or 0 for none",
		"set":          "in a model that fit takes, values for --fix to hold, as `name=value,...`",
	} {
		flags.Lookup(name).Usage = usage
	}
	addProgramFlag(flags, &a.programs) // only now, so that it is no key of a run file
	return command
}

func addProgramFlag(flags *pflag.FlagSet, programs *program.Set) {
	flags.Var(programs, "program", "let this process run a simulator of your own, as `NAME=COMMAND` (repeatable)")
}

func (a *amlVerb) run(ctx context.Context, v *invocation) error {
	a.settings.Seed, a.settings.Bootstrap = v.Seed, v.Bootstrap
	if err := errors.Join(a.settings.Validate(), a.checkPrograms(v)); err != nil {
		return usageError(err)
	}
	v.Programs = a.programs
	defer a.programs.Close()
	return runLifecycle(ctx, v, func() (*runPlan[amlrun.Result], error) {
		job, err := amlrun.Prepare(ctx, v.Run, a.settings)
		if err != nil {
			return nil, err
		}
		return &runPlan[amlrun.Result]{
			label: "aml " + job.Name(), settings: job.Record, inputs: job.Inputs(), retrace: job.Retrace,
			work:      func(ctx context.Context, s runServices) (*amlrun.Result, error) { return v.aml(ctx, job, s) },
			files:     (*amlrun.Result).Files,
			draw:      drawAML,
			print:     v.printAML,
			whole:     func(r *amlrun.Result) bool { return r.Whole() && r.Result != nil && len(r.Modes) > 0 },
			shortfall: amlShortfall,
		}, nil
	})
}

// checkPrograms catches at once what would otherwise fail on a worker.
func (a *amlVerb) checkPrograms(v *invocation) error {
	remote := !v.scoresHere()
	name := a.settings.Simulator
	switch {
	case a.settings.Timeout < 0:
		return errors.New("--timeout must not be negative")
	case remote && len(a.programs) > 0:
		return errors.New("no simulation runs in this process, and commands are never sent; give --program to each worker")
	case !remote && name != "" && a.programs[strings.ToLower(name)] == nil:
		return fmt.Errorf("the simulator %.40q needs its command, which only the command line can give: --program NAME=COMMAND", name)
	}
	return nil
}

var errInterrupted = resumable{errors.New("interrupted")}

func (v *invocation) aml(ctx context.Context, job *amlrun.Job, s runServices) (*amlrun.Result, error) {
	runner, err := s.workers.Runner(job.Request)
	if err != nil {
		return nil, err
	}
	result, err := job.Run(ctx, runner, s.journal, func(p aml.Progress) {
		v.progress(p.Phase, p.Done, p.Planned, "simulations", p.Done, "of", p.Planned)
	})
	if errors.Is(err, context.Canceled) {
		return nil, errInterrupted
	}
	return result, err
}

func drawAML(result *amlrun.Result) ([]runfolder.File, error) {
	if result.Interrupted {
		return nil, nil
	}
	return report.OfAML(result)
}

func (v *invocation) printAML(result *amlrun.Result) error {
	err := v.printResult(result)
	for _, warning := range result.Warnings {
		v.log.Warn(warning)
	}
	return err
}

func amlShortfall(r *amlrun.Result) error {
	switch {
	case r.Interrupted:
		return errInterrupted
	case !r.Converged:
		return errors.New("no run converged, so try more --simulations")
	}
	return nil
}
