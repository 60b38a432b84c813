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
	return k.toRow(k.with(id, multiply, k.field("rows")), "matrices")
}

// rowEnd holds the address after the last hidden state in an array's first row.
func (k kernel) rowEnd(array string) address {
	return k.saved(k.end(array, k.field("rows"), k.precision.bytes))
}

// product leaves in registers each lane's row of an array times one tile of the
// matrix, and moves matrix on to the next tile.
func (k kernel) product(array string, rowEnd address, offsets [lanes]*register, matrix *register) (sums []tile) {
	for range lanes {
		sums = append(sums, k.newTile())
	}
	component, end := k.copyOf(k.field(array)), k.copyOf(rowEnd)
	row := func(accumulate func(factor, from, to *register)) {
		k.rankOne(accumulate, at(matrix), func(lane int) address { return at(component).indexed(offsets[lane], 1) }, sums)
		k.compute(add, constant(k.tileBytes()), matrix)
		k.compute(add, constant(k.precision.bytes), component)
	}
	done := k.newLabel("multiplied")
	row(k.scale)
	k.jumpIf(component, atLeast, end, done)
	again := k.loop("row")
	row(k.addScaled)
	k.jumpIf(component, less, end, again)
	k.place(done)
	return sums
}

// scaleByPower multiplies t by the power that an op names.
func (k kernel) scaleByPower(t tile, op *register, table address) {
	row := func(place int) address { return table.indexed(k.toOffset(k.digitOf(op, place)), 1) }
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
