package main

// field is the first word of a field of the pass.
func (k kernel) field(name string) address { return address{base: k.pass, field: name} }

// length is the length of a slice in the pass.
func (k kernel) length(array string) address { return k.field(array).plus(8) }

func (k kernel) copyOf(source operand) *register {
	r := k.newInteger()
	k.compute(assign, source, r)
	return r
}

func (k kernel) loaded(bytes int, from address) *register {
	r := k.newInteger()
	k.load(bytes, from, r)
	return r
}

// with applies an operation to a register, and returns that.
func (k kernel) with(r *register, o operation, source operand) *register {
	k.compute(o, source, r)
	return r
}

// saved moves an integer to the frame, which frees its register.
func (k kernel) saved(r *register) address {
	local := k.newLocal(8)
	k.store(8, r, local)
	return local
}

// toOffset turns a row number into an offset in bytes.
func (k kernel) toOffset(row *register) *register {
	if k.tiled {
		return k.with(row, multiply, k.field("rowBytes"))
	}
	return k.with(row, multiply, constant(k.tileBytes()))
}

// toRow turns a row number into the address of that row of an array.
func (k kernel) toRow(row *register, array string) *register {
	return k.with(k.toOffset(row), add, k.field(array))
}

// end is the address that lies count elements into an array.
func (k kernel) end(array string, count address, elementBytes int) *register {
	return k.with(k.with(k.copyOf(count), multiply, constant(elementBytes)), add, k.field(array))
}

// tileFinder gives the address of the current tile in the row that starts at an address.
type tileFinder func(row operand) address

// eachTile emits body in a loop over the tiles of a row.
func (k kernel) eachTile(name string, body func(tileOf tileFinder)) {
	if !k.tiled {
		body(func(row operand) address { return at(k.copyOf(row)) })
		return
	}
	offset := k.saved(k.copyOf(constant(0)))
	again := k.loop(name)
	body(func(row operand) address { return at(k.with(k.copyOf(row), add, offset)) })
	next := k.with(k.copyOf(offset), add, constant(k.tileBytes()))
	k.store(8, next, offset)
	k.jumpIf(next, less, k.field("rowBytes"), again)
}

// position is a step of a program, and its ops.
type position struct {
	step, ops *register
	// lastOp is the offset of the step's last op.
	lastOp *register
}

func (k kernel) lastOp(step *register) *register {
	return k.with(k.loaded(1, at(step)), and, constant(lastOpBits))
}

// eachOp emits body in a loop over the ops of a step. Body gets the op's address.
func (k kernel) eachOp(name string, here position, body func(op *register)) {
	op := k.with(k.copyOf(here.ops), add, here.lastOp)
	again := k.loop(name)
	body(op)
	k.compute(subtract, constant(opBytes), op)
	k.jumpIf(op, atLeast, here.ops, again)
}

// laneOp is the address of a lane's op. Lanes beyond a step's last op repeat it.
func (k kernel) laneOp(lane int, here position) *register {
	if lane == 0 {
		return k.copyOf(here.ops)
	}
	if lane == lanes-1 {
		return k.with(k.copyOf(here.lastOp), add, here.ops)
	}
	return k.with(k.with(k.copyOf(constant(lane*opBytes)), minimum, here.lastOp), add, here.ops)
}

// rowOf is the row that an op reads, and chainOf the chain that it belongs to.
func (k kernel) rowOf(op *register) *register { return k.loaded(1, at(op)) }
func (k kernel) chainOf(op *register) *register {
	return k.with(k.rowOf(op), and, constant(maxChains-1))
}

// digitOf is the row of the table of powers that a digit of an op names.
func (k kernel) digitOf(op *register, place int) *register { return k.loaded(1, at(op).plus(1+place)) }

// digitFinder gives the row of the table of powers for each digit of one power.
type digitFinder func(place int) *register

func (k kernel) digitsOf(op *register) digitFinder {
	return func(place int) *register { return k.digitOf(op, place) }
}

// tapeOffset is the offset of an op's row in the tape.
func (k kernel) tapeOffset(op *register) *register {
	index := k.with(k.copyOf(op), subtract, k.field("ops"))
	if !k.tiled {
		return k.with(index, multiply, constant(k.tileBytes()/opBytes))
	}
	return k.toOffset(k.with(index, shiftRight, constant(2)))
}

// tapeRow is the address of an op's row in an array that has one for each op.
func (k kernel) tapeRow(op *register, array string) *register {
	return k.with(k.tapeOffset(op), add, k.field(array))
}
