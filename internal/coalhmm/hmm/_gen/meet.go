package main

// These repeat the layout of a point in package hmm, and the places of a power's digits.
const (
	pointBytes  = 8
	sitesOffset = 4
	sitesBits   = 16
	partialSums = 4
)

var places = [digits]struct{ shift, values, firstRow int }{{0, 64, 0}, {6, 32, 64}, {11, 32, 96}}

// meet does the jobs weigh and combine, for as many points at a time as there are lanes.
func (k kernel) meet() {
	point, pointsEnd := k.copyOf(k.field("points")), k.saved(k.end("points", k.length("points"), pointBytes))
	statesEnd, scaledEnd := k.rowEnd("states"), k.rowEnd("scaled")
	products, sums := k.saved(k.copyOf(k.field("products"))), k.saved(k.copyOf(k.field("sums")))
	// The lanes' results are made in place, from the states on the right.
	results := k.saved(k.copyOf(k.field("scaled")))

	again, combined := k.loop("points"), k.newLabel("combined")
	for lane := range lanes {
		k.reach(lane, at(point).plus(lane*pointBytes))
	}
	var offsets [lanes]*register
	for lane := range offsets {
		offsets[lane] = k.toOffset(k.copyOf(constant(lane)))
	}
	k.jumpIf(k.copyOf(k.field("job")), equal, constant(weighJob), combined)
	k.store(8, k.copyOf(products), results)
	k.store(8, k.with(k.toOffset(k.copyOf(constant(lanes))), add, products), products)
	k.transform("scaled", scaledEnd, offsets, results, k.storeTile)
	k.place(combined)
	k.transform("states", statesEnd, offsets, results, func(t tile, row address) {
		k.multiplyTile(row, t)
		k.storeTile(t, row)
	})

	to, sumBytes := k.copyOf(sums), partialSums*k.precision.bytes
	for i, rows := range []address{results, k.field("overlaps")} {
		k.sumRows(rows, offsets, func(lane int) address { return at(to).plus((2*lane + i) * sumBytes) })
	}
	k.store(8, k.with(to, add, constant(2*lanes*sumBytes)), sums)
	k.compute(add, constant(lanes*pointBytes), point)
	k.jumpIf(point, less, pointsEnd, again)
}

// reach takes the states from both trails to a point. It leaves them, and their product, in a lane's rows.
func (k kernel) reach(lane int, point address) {
	trailOffset, sites := k.toOffset(k.loaded(4, point)), k.loaded(4, point.plus(sitesOffset))
	laneOffset := k.toOffset(k.copyOf(constant(lane)))
	k.eachTile("reachTile", func(tileOf tileFinder) {
		table := tileOf(k.field("powers"))
		fromSide := func(side int, trail, rows string) tile {
			t := k.tileAt(tileOf(k.field(trail)).indexed(trailOffset, 1))
			k.scaleByPower(t, k.digitsWithin(sites, side*sitesBits), table)
			k.storeTile(t, tileOf(k.field(rows)).indexed(laneOffset, 1))
			return t
		}
		before, after := fromSide(0, "leftTrail", "states"), fromSide(1, "rightTrail", "scaled")
		for v := range before {
			k.multiplyVector(after[v], before[v])
		}
		k.storeTile(before, tileOf(k.field("overlaps")).indexed(laneOffset, 1))
	})
}

// digitsWithin finds the digits of the power that a register holds from some bit on.
func (k kernel) digitsWithin(word *register, firstBit int) digitFinder {
	return func(place int) *register {
		p := places[place]
		digit := k.with(k.with(k.copyOf(word), shiftRight, constant(firstBit+p.shift)), and, constant(p.values-1))
		return k.with(digit, add, constant(p.firstRow))
	}
}

// transform multiplies the lanes' rows of an array by the first matrix. It hands use each tile, and its place in other rows.
func (k kernel) transform(array string, rowEnd address, offsets [lanes]*register, rows address, use func(tile, address)) {
	matrix := k.copyOf(k.field("matrices"))
	k.eachTile("transformTile", func(tileOf tileFinder) {
		tiles, to := k.product(array, rowEnd, offsets, matrix), tileOf(rows)
		for lane, t := range tiles {
			use(t, to.indexed(offsets[lane], 1))
		}
	})
}

// sumRows stores the partial sums of each lane's row. Their number must not depend on the processor, so it may take shorter vectors.
func (k kernel) sumRows(rows address, offsets [lanes]*register, to func(lane int) address) {
	short, bytes := k, partialSums*k.precision.bytes
	short.set.vectorBytes = min(k.set.vectorBytes, bytes)
	short.vectors = bytes / short.set.vectorBytes
	short.machine = k.set.newMachine(k.code, short.set.vectorBytes, k.precision)

	column := k.copyOf(rows)
	end := k.with(k.copyOf(column), add, k.field("rowBytes"))
	var sums [lanes]tile
	for lane := range sums {
		sums[lane] = short.tileAt(at(column).indexed(offsets[lane], 1))
	}
	done := k.newLabel("summed")
	k.jumpIf(k.with(column, add, constant(bytes)), atLeast, end, done)
	again := k.loop("sum")
	for lane, sum := range sums {
		short.addTile(short.tileAt(at(column).indexed(offsets[lane], 1)), sum)
	}
	k.jumpIf(k.with(column, add, constant(bytes)), less, end, again)
	k.place(done)
	for lane, sum := range sums {
		short.storeTile(sum, to(lane))
	}
}
