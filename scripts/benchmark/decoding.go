package main

func (b *bench) decodeEight(run route, flags ...string) usage {
	folder := b.path("eight-ideal")
	if !exists(folder + "/result.json") {
		b.verb("fit", b.packed(eight), "--model", eight.model, "--genome", "ideal", "--correct=false", "--out", b.emptied("eight-ideal"))
	}
	return run(append([]string{"decode", folder, "--window", "1kb", "--out", b.emptied("decoded")}, flags...)...)
}

// decodingSpeed is the CPU time for a pair and a Gbp.
func (b *bench) decodingSpeed(flags ...string) figure {
	const pairs = 28
	defer b.emptied("decoded")
	u := b.decodeEight(b.verb, flags...)
	chromosomes, length := b.size(eight)
	return figure{u.cpu / pairs / (float64(chromosomes) * float64(length) / 1e9), u.String()}
}
