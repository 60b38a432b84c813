package hmm

import (
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// tapeBytes limits the tape. A longer program is recorded a segment at a
	// time, which costs a second forward pass.
	tapeBytes = 24 << 20
	// A tape that outgrows shortTapeBytes gets its full size at once, since
	// discarded ones would add to the peak, and pages not yet written do not.
	shortTapeBytes = 2 << 20
	// spanBytes keeps the rows of one span in the second-level cache.
	spanBytes = 256 << 10
)

// digitValues holds the number of sites that each row of the table stands for.
var digitValues = func() []float64 {
	values := make([]float64, 2*rowsPerKind)
	for row := range values {
		for _, place := range places {
			if digit := int64(row%rowsPerKind) - place.firstRow; digit >= 0 && digit < place.values {
				values[row] = float64(digit << place.shift)
			}
		}
	}
	return values
}()

// span is the part of a program that one call of a kernel takes.
type span struct {
	steps []step
	ops   []op
}

// segment is as many spans as the tape holds.
type segment struct {
	spans []span
	// states is where the forward pass stood before the first.
	states []float64
}

// backwardPass finds the derivatives of each chain's log-likelihood with
// respect to an eigenbasis's tables.
type backwardPass struct {
	pass
	basis *eigenbasis
	// matrixSlopes has, for each matrix in use, a square of the basis's width for each chain.
	matrixSlopes [identity][]float64
	// endSlopes has a row for each chain. After the pass, the slopes for the start are in states.
	endSlopes []float64
	wholeTape []float64
	flat      []float64 // the result of adjoint
	lists     [MaxChains * int(matrixCount)][]uint32
	// statesOnly leaves out the slopes of the matrices.
	statesOnly bool
}

// idlePasses keeps a tape for each thread. A sync.Pool would drop them while
// models are being built, and mapping a new one costs as much as using it.
var idlePasses = make(chan *backwardPass, runtime.NumCPU())

func takeBackwardPass() *backwardPass {
	select {
	case b := <-idlePasses:
		return b
	default:
		return new(backwardPass)
	}
}

// forget lets go of the model and the program.
func (b *backwardPass) forget() {
	b.basis, b.powers, b.matrices, b.steps, b.ops = nil, nil, nil, nil, nil
}

func (b *backwardPass) release() {
	b.forget()
	select {
	case idlePasses <- b:
	default:
	}
}

// resize returns an aligned buffer of n numbers, reusing the old one if it can.
func resize(old []float64, n int) []float64 {
	if cap(old) < n {
		return aligned(n + n/8)[:n]
	}
	return old[:n]
}

func zeros(old []float64, n int) []float64 {
	buffer := resize(old, n)
	clear(buffer)
	return buffer
}

func (b *backwardPass) wideRow(array []float64, index int) []float64 {
	return array[index*b.basis.width:][:b.basis.width]
}

func (b *backwardPass) matrixSlope(chain int, id matrixID) []float64 {
	size := b.basis.width * b.basis.width
	return b.matrixSlopes[id][chain*size:][:size]
}

func (e *eigenbasis) spanSteps() int { return max(spanBytes/(2*lanes*8*e.width), 96) }

// begin clears the slopes of a program's chains.
func (b *backwardPass) begin(e *eigenbasis, transposed []float64, p *Program) {
	b.basis, b.powers, b.matrices, b.rows, b.rowBytes = e, e.powers, transposed, len(e.start), 8*e.width
	b.digitValues, b.scaled = digitValues, resize(b.scaled, e.spanSteps()*lanes*e.width)
	b.states, b.tallies = zeros(b.states, 2*MaxChains*e.width), zeros(b.tallies, 2*p.Chains()*e.width)
	b.endSlopes = zeros(b.endSlopes, p.Chains()*e.width)
	for id := range identity {
		if p.uses(id) {
			b.matrixSlopes[id] = zeros(b.matrixSlopes[id], p.Chains()*e.width*e.width)
		}
	}
}

// differentiate runs a program both ways, and writes its log-likelihoods to out.
func (b *backwardPass) differentiate(e *eigenbasis, transposed []float64, p *Program, out []float64) {
	b.begin(e, transposed, p)
	spanSteps := e.spanSteps()
	segmentSteps := tapeBytes / (lanes * b.rowBytes) / spanSteps * spanSteps
	numbers := min(segmentSteps*lanes, len(p.ops)) * e.width
	if numbers > max(cap(b.wholeTape), shortTapeBytes/8) {
		b.wholeTape = aligned(tapeBytes / 8)
	}
	b.wholeTape = resize(b.wholeTape, numbers)

	f := e.begin(p)
	defer forwardPasses.Put(f)
	var segments []segment
	for steps := range slices.Chunk(p.steps, segmentSteps) {
		s, tape := segment{}, b.wholeTape
		if last := (len(segments)+1)*segmentSteps >= len(p.steps); !last {
			s.states, tape = slices.Clone(f.states[:2*MaxChains*e.width]), nil
		}
		s.spans = e.record(f, steps, spanSteps, tape)
		segments = append(segments, s)
	}
	e.finish(p, f, out)
	b.turn(p, f)

	for i, s := range slices.Backward(segments) {
		if s.states != nil {
			copy(f.states, s.states)
			f.ops = s.spans[0].ops[:cap(s.spans[0].ops)]
			e.record(f, p.steps[i*segmentSteps:][:segmentSteps], spanSteps, b.wholeTape)
		}
		b.retrace(s.spans)
	}
}

// record takes steps forward, onto a tape unless that is nil.
func (e *eigenbasis) record(f *forwardPass, steps []step, spanSteps int, tape []float64) (spans []span) {
	f.tape = tape
	for f.steps = range slices.Chunk(steps, spanSteps) {
		used := e.run(&f.pass)
		spans = append(spans, span{f.steps, f.ops[:used]})
		f.ops, f.tape = f.ops[used:], f.tape[min(used*e.width, len(f.tape)):]
	}
	return spans
}

// turn starts each chain's backward state where its forward state ended.
func (b *backwardPass) turn(p *Program, f *forwardPass) {
	e := b.basis
	for chain := range p.Chains() {
		final := e.finalState(p, f, chain)
		state, perLikelihood := b.wideRow(b.states, chain)[:b.rows], 1/floats.Dot(final, e.end)
		floats.ScaleTo(state, perLikelihood, e.end)
		floats.MulTo(b.wideRow(b.states, chain+MaxChains)[:b.rows], state, final)
		floats.ScaleTo(b.wideRow(b.endSlopes, chain)[:b.rows], perLikelihood, final)
	}
}

// retrace goes back over the spans that are on the tape.
func (b *backwardPass) retrace(spans []span) {
	rows := 0
	for _, s := range spans {
		rows += len(s.ops)
	}
	for _, s := range slices.Backward(spans) {
		rows -= len(s.ops)
		b.job, b.steps, b.ops, b.tape = backward, s.steps, s.ops, b.wholeTape[rows*b.basis.width:]
		b.basis.run(&b.pass)
		if b.statesOnly {
			continue
		}
		b.job = outer
		b.sort(s)
		for i, list := range b.lists[:MaxChains*identity] {
			if len(list) > 0 {
				b.items, b.products = list, b.matrixSlope(i%MaxChains, matrixID(i/MaxChains))
				b.basis.run(&b.pass)
			}
		}
	}
}

// sort lists a span's ops by matrix and chain. Each list runs from the last op
// to the first, so that the order of the sums does not depend on the spans.
func (b *backwardPass) sort(s span) {
	for i := range b.lists {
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
