package main

// backward takes the steps in reverse.
func (k kernel) backward() {
	here := position{step: k.end("steps", k.length("steps"), 1), ops: k.end("ops", k.length("ops"), opBytes)}
	scaledEnd := k.rowEnd("scaled")

	again := k.loop("stepBack")
	k.compute(subtract, constant(1), here.step)
	here.lastOp = k.lastOp(here.step)
	k.compute(subtract, here.lastOp, here.ops)
	k.compute(subtract, constant(opBytes), here.ops)
	k.eachOp("scale", here, func(op *register) {
		k.tally(op)
		k.scaleBack(op, here.step)
	})
	k.retreat(here, scaledEnd)
	k.jumpIf(here.step, greater, k.field("steps"), again)
}

// tally adds the chain's posterior, once for each site of an op, to its tally.
func (k kernel) tally(op *register) {
	values := at(k.copyOf(k.field("digitValues")))
	value := func(place int) *register {
		return k.loadFactor(values.indexed(k.digitOf(op, place), k.precision.bytes))
	}
	sites := value(0)
	for place := 1; place < digits; place++ {
		k.addVector(value(place), sites)
	}
	chain, kind := k.chainOf(op), k.with(k.digitOf(op, 0), shiftRight, constant(maskedBit))
	tally := k.toRow(k.with(k.with(kind, add, chain), add, chain), "tallies")
	posterior := k.toRow(k.with(chain, add, constant(maxChains)), "states")
	k.eachTile("tallyTile", func(tileOf tileFinder) {
		to := tileOf(tally)
		sums := k.tileAt(to)
		for v, vector := range k.tileAt(tileOf(posterior)) {
			k.addScaled(sites, vector, sums[v])
		}
		k.storeTile(sums, to)
	})
}

// scaleBack writes the chain's state, times any factor that the op had going forward and its power, to its scaled row.
func (k kernel) scaleBack(op, step *register) {
	state, row, factor := k.toRow(k.chainOf(op), "states"), k.tapeRow(op, "scaled"), k.newLocal(8)
	k.eachTile("scaleTile", func(tileOf tileFinder) {
		t := k.tileAt(tileOf(state))
		k.ifRescaling(step, func() {
			k.reciprocalPower(at(k.tapeRow(op, "tape")), factor)
			k.scaleTile(t, factor)
		})
		k.scaleByPower(t, k.digitsOf(op), tileOf(k.field("powers")))
		k.storeTile(t, tileOf(row))
	})
}

// retreat sets each lane's state to its scaled row times the step's matrix, and
// its posterior to the product of that and its row of the tape.
func (k kernel) retreat(here position, scaledEnd address) {
	matrix := k.stepMatrix(here.step)
	k.eachTile("retreatTile", func(tileOf tileFinder) {
		var offsets [lanes]*register
		for lane := range offsets {
			offsets[lane] = k.tapeOffset(k.laneOp(lane, here))
		}
		sums := k.product("scaled", scaledEnd, offsets, matrix)
		states, tape := tileOf(k.field("states")), tileOf(k.field("tape"))
		for lane, sum := range sums {
			chain := k.chainOf(k.laneOp(lane, here))
			k.storeTile(sum, states.indexed(k.toOffset(k.copyOf(chain)), 1))
			before := tape.indexed(offsets[lane], 1)
			k.multiplyTile(before, sum)
			k.prefetchTile(before, -lookAhead)
			k.storeTile(sum, states.indexed(k.toOffset(k.with(chain, add, constant(maxChains))), 1))
		}
	})
}

// outerRows is the number of rows of a matrix that outer keeps in registers. It divides the width.
func (k kernel) outerRows() int {
	const many = 2 * lanes
	if k.tileWidth()%many == 0 && (many+1)*k.vectors < k.set.vectorRegisters {
		return many
	}
	return lanes
}

// outer adds to a matrix the outer product of each item's row of the tape and its scaled row.
func (k kernel) outer() {
	const itemBytes = 4
	itemsEnd, tapeEnd := k.end("items", k.length("items"), itemBytes), k.end("tape", k.field("rows"), k.precision.bytes)
	component, rowBytes := k.copyOf(k.field("tape")), k.copyOf(k.field("rowBytes"))
	firstRow := k.copyOf(k.field("products"))

	moreRows := k.loop("outerRows")
	k.eachTile("outerTile", func(tileOf tileFinder) {
		sums, row := make([]tile, k.outerRows()), tileOf(firstRow)
		for i := range sums {
			sums[i] = k.tileAt(row)
			k.compute(add, rowBytes, row.base)
		}
		item, scaled := k.copyOf(k.field("items")), tileOf(k.field("scaled"))
		moreItems := k.loop("item")
		offset := k.loaded(itemBytes, at(item))
		factors := at(k.with(k.copyOf(offset), add, component))
		k.rankOne(k.addScaled, scaled.indexed(offset, 1), func(i int) address { return factors.plus(i * k.precision.bytes) }, sums)
		k.compute(add, constant(itemBytes), item)
		k.jumpIf(item, less, itemsEnd, moreItems)
		for i := len(sums) - 1; i >= 0; i-- {
			k.compute(subtract, rowBytes, row.base)
			k.storeTile(sums[i], row)
		}
	})
	k.compute(add, k.with(k.copyOf(rowBytes), multiply, constant(k.outerRows())), firstRow)
	k.compute(add, constant(k.outerRows()*k.precision.bytes), component)
	k.jumpIf(component, less, tapeEnd, moreRows)
}
