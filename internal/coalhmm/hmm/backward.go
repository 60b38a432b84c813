package hmm

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// spanBytes keeps the rows of one span in the second-level cache.
	spanBytes = 256 << 10
	// A mixture has more chains and matrices. Each span loads and stores the slopes of them all, so a whole round is better.
	windowSpanBytes = 768 << 10
)

// span is the part of a program that one call of a kernel takes.
type span struct {
	steps []step
	ops   []op
}

// segment is as many spans as the tape holds.
type segment[T number] struct {
	spans []span
	// states is where the forward pass stood before the first.
	states []T
}

// backwardPass finds the derivatives of each chain's log-likelihood with
// respect to an eigenbasis's tables.
type backwardPass[T number] struct {
	pass[T]
	tables *tables[T]
	// matrixSlopes has, for each matrix in use, a square of the tables' width for each chain.
	matrixSlopes [mostMatrices][]T
	// endSlopes has a row for each chain. After the pass, the slopes for the start are in states.
	endSlopes []T
	lists     [MaxChains * int(mostMatrices)][]uint32
	// statesOnly leaves out the slopes of the matrices.
	statesOnly bool

	// The memory of project.
	projecting pass[float64]
	projected  []float64
	byPanel    []float64 // the same for some chains, a panel at a time
}

// forget lets go of the model, the program and the tape.
func (b *backwardPass[T]) forget() {
	b.tables, b.powers, b.matrices, b.steps, b.ops, b.tape = nil, nil, nil, nil, nil, nil
}

func (b *backwardPass[T]) matrixSlope(chain int, id matrixID) []T {
	size := b.tables.width * b.tables.width
	return b.matrixSlopes[id][chain*size:][:size]
}

func (t *tables[T]) spanSteps(s shape) int {
	bytes := spanBytes
	if s.windowed {
		bytes = windowSpanBytes
	}
	return max(bytes/(2*lanes*t.rowBytes()), 96)
}

// begin clears the slopes of a program's chains.
func (b *backwardPass[T]) begin(t *tables[T], transposed []T, p *Program) {
	t.lend(&b.pass, transposed)
	b.tables, b.digitValues = t, t.digitValues
	b.scaled = resize(b.scaled, t.spanSteps(p.shape)*lanes*t.width)
	b.states, b.tallies = zeros(b.states, 2*MaxChains*t.width), zeros(b.tallies, 2*p.Chains()*t.width)
	b.endSlopes = zeros(b.endSlopes, p.Chains()*t.width)
	for id := range t.form.matrices() {
		if p.uses(id) {
			b.matrixSlopes[id] = zeros(b.matrixSlopes[id], p.Chains()*t.width*t.width)
		}
	}
}

// differentiate runs a program both ways, and writes its log-likelihoods to out.
func (b *backwardPass[T]) differentiate(t *tables[T], transposed []T, p *Program, out []float64) {
	b.begin(t, transposed, p)
	spanSteps := t.spanSteps(p.shape)
	segmentSteps := tapeBytes / (lanes * b.rowBytes) / spanSteps * spanSteps
	wholeTape, release := takeTape[T](min(segmentSteps*lanes, len(p.ops)) * t.width)
	defer release()

	f := t.begin(p)
	defer t.forwardPasses.put(f)
	var segments []segment[T]
	for steps := range slices.Chunk(p.steps, segmentSteps) {
		s, tape := segment[T]{}, wholeTape
		if last := (len(segments)+1)*segmentSteps >= len(p.steps); !last {
			s.states, tape = slices.Clone(f.states), nil
		}
		s.spans = t.record(f, steps, spanSteps, tape)
		segments = append(segments, s)
	}
	t.finish(p, f, out)
	b.turn(p, f)

	for i, s := range slices.Backward(segments) {
		if s.states != nil {
			copy(f.states, s.states)
			f.ops = s.spans[0].ops[:cap(s.spans[0].ops)]
			t.record(f, p.steps[i*segmentSteps:][:segmentSteps], spanSteps, wholeTape)
		}
		b.retrace(s.spans, wholeTape)
	}
}

// record takes steps forward, onto a tape unless that is nil.
func (t *tables[T]) record(f *forwardPass[T], steps []step, spanSteps int, tape []T) (spans []span) {
	f.tape = tape
	for f.steps = range slices.Chunk(steps, spanSteps) {
		used := t.run(&f.pass)
		spans = append(spans, span{f.steps, f.ops[:used]})
		f.ops, f.tape = f.ops[used:], f.tape[min(used*t.width, len(f.tape)):]
	}
	return spans
}

// turn starts each chain's backward state where its forward state ended.
func (b *backwardPass[T]) turn(p *Program, f *forwardPass[T]) {
	end := b.tables.end
	for chain := range p.Chains() {
		final := f.finalState(p, chain)
		perLikelihood := 1 / floats.Dot(final, end)
		state, posterior, endSlopes := b.row(b.states, chain), b.row(b.states, chain+MaxChains), b.row(b.endSlopes, chain)
		for i := range end {
			state[i] = T(perLikelihood * end[i])
			posterior[i] = state[i] * T(final[i])
			endSlopes[i] = T(perLikelihood * final[i])
		}
	}
}

// retrace goes back over the spans that are on a tape.
func (b *backwardPass[T]) retrace(spans []span, tape []T) {
	rows := 0
	for _, s := range spans {
		rows += len(s.ops)
	}
	for _, s := range slices.Backward(spans) {
		rows -= len(s.ops)
		b.job, b.steps, b.ops, b.tape = backward, s.steps, s.ops, tape[rows*b.tables.width:]
		b.tables.run(&b.pass)
		if b.statesOnly {
			continue
		}
		b.job = outer
		b.sort(s)
		for i, list := range b.listsInUse() {
			if id := matrixID(i / MaxChains); len(list) > 0 && id != identity {
				b.items, b.products = list, b.matrixSlope(i%MaxChains, id)
				b.tables.run(&b.pass)
			}
		}
	}
}

func (b *backwardPass[T]) listsInUse() [][]uint32 {
	return b.lists[:MaxChains*int(b.tables.form.matrices())]
}

// sort lists a span's ops by matrix and chain. Each list runs from the last op
// to the first, so that the order of the sums does not depend on the spans.
func (b *backwardPass[T]) sort(s span) {
	for i := range b.listsInUse() {
		b.lists[i] = b.lists[i][:0]
	}
	index, rowBytes := len(s.ops), b.rowBytes
	for _, step := range slices.Backward(s.steps) {
		lists := (*[MaxChains][]uint32)(b.lists[MaxChains*int(step.matrix()):])
		for range step.ops() {
			index--
			list := &lists[s.ops[index].chain()]
			*list = append(*list, uint32(index*rowBytes))
		}
	}
}
