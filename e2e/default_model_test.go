package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTheDataChooseTheModel(t *testing.T) {
	vcf := simulated(t, "two.vcf", "--length", "1Mb", "--chromosomes", "4", "--haplotypes", "2,2")
	_, header, _ := strings.Cut(readFile(t, vcf), "\tFORMAT\t")
	header, _, _ = strings.Cut(header, "\n")
	samples := strings.Fields(header)
	fit := func(flags ...string) outcome {
		return run(t, append([]string{"fit", vcf, "--all-callable", "--replicas", "4"}, flags...)...)
	}

	two := fit("--pop", "East="+samples[0], "--pop", "West="+samples[1]).expect(t, 0)
	two.prints(t, "Model separation:31", "of West")
	near(t, "the separation", two.result(t).Parameters["separation_time"].Estimate, 0.001, 0.3)

	for _, flags := range [][]string{{"--pair", samples[0]}, {"--pop", "East=" + samples[0]}} {
		one := fit(flags...).expect(t, 0)
		if !strings.Contains(one.stdout, "Model size-history:31") {
			t.Fatalf("%v gives\n%s", flags, one.stdout)
		}
		r, values := one.result(t), []string{}
		for name, p := range r.Parameters {
			if !p.Derived {
				values = append(values, name+"="+strconv.FormatFloat(p.MLE, 'g', -1, 64))
			}
		}
		loglik := []string{"loglik", vcf, "--all-callable", "--model", "size-history", "--set", strings.Join(values, ",")}
		again := succeed(t, slices.Concat(loglik, flags, fittedGenome(t, r))...)
		near(t, "loglik at the MLE", again.numbers(t)[0], r.LogLikelihood, 1e-9)
	}

	succeed(t, "fit", exampleData, "--correct=false").prints(t, "Model size-history:31")
	fit("--pop", "East="+samples[0], "--pop", "West="+samples[1], "--fix", "migration_rate_1=0").expect(t, 1, "move during the fit")
	fit("--pair", samples[0]+":0,"+samples[1]+":0").expect(t, 2, "--model is required")
	fit("--pop", "East="+samples[0]+":0", "--pop", "West="+samples[1]+":0").expect(t, 1, "needs pairs within each population", "--model isolation")
}
