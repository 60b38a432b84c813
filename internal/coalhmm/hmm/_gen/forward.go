package main

// forward takes the steps in order, and returns the number of ops that they used.
func (k kernel) forward() *register {
	here := position{step: k.copyOf(k.field("steps")), ops: k.copyOf(k.field("ops"))}
	stepsEnd, statesEnd := k.saved(k.end("steps", k.length("steps"), 1)), k.rowEnd("states")

	again, recorded := k.loop("step"), k.newLabel("recorded")
	here.lastOp = k.lastOp(here.step)
	k.jumpIf(k.copyOf(k.length("tape")), equal, constant(0), recorded)
	k.eachOp("record", here, k.record)
	k.place(recorded)
	k.ifRescaling(here.step, func() { k.eachOp("rescale", here, k.takeExponent) })
	k.advance(here, statesEnd)
	k.ifTrailing(func() { k.eachOp("trail", here, k.moveAlongTrail) })
	k.compute(add, here.lastOp, here.ops)
	k.compute(add, constant(opBytes), here.ops)
	k.compute(add, constant(1), here.step)
	k.jumpIf(here.step, less, stepsEnd, again)

	return k.with(k.with(here.ops, subtract, k.field("ops")), shiftRight, constant(2))
}

// record copies the state that an op starts from to the tape.
func (k kernel) record(op *register) {
	state, row := k.toRow(k.rowOf(op), "states"), k.tapeRow(op, "tape")
	k.eachTile("recordTile", func(tileOf tileFinder) {
		to := tileOf(row)
		k.storeTile(k.tileAt(tileOf(state)), to)
		k.prefetchTile(to, lookAhead)
	})
}

// takeExponent counts the exponent of the leading component of an op's chain, and sets the factor that takes it out.
func (k kernel) takeExponent(op *register) {
	state, chain := k.toRow(k.rowOf(op), "states"), k.chainOf(op)
	exponent := k.reciprocalPower(at(state), k.field("factors").indexed(chain, 8))
	total := k.field("exponents").indexed(chain, 8)
	k.compute(subtract, constant(k.precision.exponentBias), exponent)
	k.store(8, k.with(exponent, add, total), total)
}

// advance multiplies each lane's state by the step's matrix, any factor and its own power.
func (k kernel) advance(here position, statesEnd address) {
	matrix := k.stepMatrix(here.step)
	k.eachTile("tile", func(tileOf tileFinder) {
		var offsets [lanes]*register
		for lane := range offsets {
			offsets[lane] = k.toOffset(k.rowOf(k.laneOp(lane, here)))
		}
		sums := k.product("states", statesEnd, offsets, matrix)
		var ops [lanes]*register
		for lane := range ops {
			ops[lane] = k.laneOp(lane, here)
		}
		k.ifRescaling(here.step, func() {
			for lane, op := range ops {
				k.scaleTile(sums[lane], k.field("factors").indexed(k.chainOf(op), 8))
			}
		})
		k.ifTrailing(func() {
			trail := tileOf(k.field("trail"))
			for lane, op := range ops {
				k.storeTile(sums[lane], trail.indexed(k.copyOf(k.trailOffset(op)), 1))
			}
		})
		states, table := tileOf(k.field("states")), tileOf(k.field("powers"))
		for lane, op := range ops {
			k.scaleByPower(sums[lane], k.digitsOf(op), table)
			next := k.with(k.rowOf(op), xor, constant(maxChains))
			k.storeTile(sums[lane], states.indexed(k.toOffset(next), 1))
		}
	})
}

// ifTrailing emits body for the passes that leave a trail.
func (k kernel) ifTrailing(body func()) {
	if !k.decodes() {
		return
	}
	done := k.newLabel("trailed")
	k.jumpIf(k.copyOf(k.length("trail")), equal, constant(0), done)
	body()
	k.place(done)
}

// trailOffset holds the offset of the next row in the trail of an op's chain.
func (k kernel) trailOffset(op *register) address {
	return k.field("trailOffsets").indexed(k.chainOf(op), 8)
}

func (k kernel) moveAlongTrail(op *register) {
	offset := k.trailOffset(op)
	k.store(8, k.with(k.copyOf(offset), add, k.field("trailStride")), offset)
}
