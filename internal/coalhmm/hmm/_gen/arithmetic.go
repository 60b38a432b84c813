package main

func (k kernel) newTile() (t tile) {
	for range k.vectors {
		t = append(t, k.newVector())
	}
	return t
}

func (k kernel) tileAt(from address) tile {
	t := k.newTile()
	k.loadTile(from, t)
	return t
}

// lookAhead is how far ahead, in tiles, the tape is fetched. It is larger than the caches.
const lookAhead = 16

func (k kernel) prefetchTile(from address, tiles int) {
	const cacheLine = 64
	for offset := 0; offset < k.tileBytes(); offset += cacheLine {
		k.prefetch(from.plus(tiles*k.tileBytes() + offset))
	}
}

// rankOne accumulates, in each of some sums, a row times that sum's factor.
func (k kernel) rankOne(accumulate func(factor, from, to *register), row address, factors func(i int) address, sums []tile) {
	entries := k.tileAt(row)
	for i, sum := range sums {
		factor := k.loadFactor(factors(i))
		for v, entry := range entries {
			accumulate(factor, entry, sum[v])
		}
	}
}

// stepMatrix is the address of a step's matrix.
func (k kernel) stepMatrix(step *register) *register {
	id := k.with(k.loaded(1, at(step)), shiftRight, constant(matrixShift))
	return k.toRow(k.with(id, multiply, k.field("matrixRows")), "matrices")
}

// rowEnd holds the address after the last component that counts in an array's first row.
func (k kernel) rowEnd(array string) address {
	return k.saved(k.end(array, k.field("matrixRows"), k.precision.bytes))
}

// product leaves in registers each lane's row of an array times one tile of the matrix, and moves matrix
// on to the next tile. In single precision the even rows and the odd ones are summed apart.
func (k kernel) product(array string, rowEnd address, offsets [lanes]*register, matrix *register) []tile {
	sumRows := func(first, together, stride int, matrix *register) [][]tile {
		component := k.with(k.copyOf(k.field(array)), add, constant(first*k.precision.bytes))
		return k.partialSums(walk{component, k.copyOf(rowEnd), matrix, together, stride}, offsets)
	}
	if k.precision == double {
		return sumRows(0, 1, 1, matrix)[0]
	}
	if (2*lanes+1)*k.vectors < k.set.vectorRegisters {
		sums := sumRows(0, 2, 2, matrix)
		for lane, odd := range sums[1] {
			k.addTile(odd, sums[0][lane])
		}
		return sums[0]
	}
	// The registers cannot hold both, so the odd sums wait in the frame.
	waiting := k.newLocal(lanes * k.tileBytes())
	for lane, odd := range sumRows(1, 1, 2, k.with(k.copyOf(matrix), add, constant(k.tileBytes())))[0] {
		k.storeTile(odd, waiting.plus(lane*k.tileBytes()))
	}
	sums := sumRows(0, 1, 2, matrix)[0]
	for lane, even := range sums {
		k.addTile(k.tileAt(waiting.plus(lane*k.tileBytes())), even)
	}
	return sums
}

func (k kernel) addTile(from, to tile) {
	for v := range to {
		k.addVector(from[v], to[v])
	}
}

// walk goes through the components of some states, up to an end, and the rows of a matrix.
// It takes so many together, and then moves on by a stride.
type walk struct {
	component, end, matrix *register
	together, stride       int
}

// partialSums has, for each of the rows that a walk takes together, a sum for each lane.
func (k kernel) partialSums(w walk, offsets [lanes]*register) [][]tile {
	sums := make([][]tile, w.together)
	for i := range sums {
		for range lanes {
			sums[i] = append(sums[i], k.newTile())
		}
	}
	take := func(accumulate func(factor, from, to *register)) {
		for i := range sums {
			factors := func(lane int) address { return at(w.component).indexed(offsets[lane], 1).plus(i * k.precision.bytes) }
			k.rankOne(accumulate, at(w.matrix).plus(i*k.tileBytes()), factors, sums[i])
		}
		k.compute(add, constant(w.stride*k.tileBytes()), w.matrix)
		k.compute(add, constant(w.stride*k.precision.bytes), w.component)
	}
	done := k.newLabel("multiplied")
	take(k.scale)
	k.jumpIf(w.component, atLeast, w.end, done)
	again := k.loop("row")
	take(k.addScaled)
	k.jumpIf(w.component, less, w.end, again)
	k.place(done)
	return sums
}

// scaleByPower multiplies t by the power that has some digits.
func (k kernel) scaleByPower(t tile, digit digitFinder, table address) {
	row := func(place int) address { return table.indexed(k.toOffset(digit(place)), 1) }
	power := k.tileAt(row(0))
	for place := 1; place < digits; place++ {
		k.multiplyTile(row(place), power)
	}
	for v := range t {
		k.multiplyVector(power[v], t[v])
	}
}

// ifRescaling emits body for the steps that rescale their chains. In single precision all do.
func (k kernel) ifRescaling(step *register, body func()) {
	if k.precision == single {
		body()
		return
	}
	done := k.newLabel("rescaled")
	k.jumpIf(k.loaded(1, at(step)), noCommonBit, constant(rescaleBit), done)
	body()
	k.place(done)
}

// reciprocalPower finds the power of two in the number at an address, and stores its reciprocal.
// It returns that power's exponent, plus the bias.
func (k kernel) reciprocalPower(number, reciprocal address) (exponent *register) {
	p := k.precision
	exponent = k.with(k.loaded(p.bytes, number), shiftRight, constant(p.fractionBits))
	k.compute(and, constant(2*p.exponentBias+1), exponent)
	negated := k.with(k.copyOf(constant(2*p.exponentBias)), subtract, exponent)
	k.store(p.bytes, k.with(negated, shiftLeft, constant(p.fractionBits)), reciprocal)
	return exponent
}

// scaleTile multiplies t by the number at an address.
func (k kernel) scaleTile(t tile, by address) {
	factor := k.loadFactor(by)
	for _, vector := range t {
		k.scale(factor, vector, vector)
	}
}
