// Package wire defines what coordinators and workers say to each other over
// core NATS. Every subject starts with "cs.<pool>.v2."; C is a coordinator's ID
// and W a worker's.
//
//	hello           to all   empty: everyone announces itself now
//	heartbeat       W to all Heartbeat, each second
//	fit             C to all Fit, in answer to hello
//	w.<W>.task      C to W   Task
//	w.<W>.cancel    C to W   Cancel
//	c.<C>.result    W to C   Result, one for each Task, after any pieces of its output
//	c.<C>.chunk     W asks C PieceRequest, answered with raw bytes
//	c.<C>.bounce.N  to C     the server's notice that nobody received attempt N
//
// A task is a part of a grid of items and chunks, and each of its cells
// yields a known number of float64s. Package task gives each Kind its meaning.
//
// Any message may be lost, late or malformed. Decoders check each length against
// the bytes at hand before they allocate. Tasks and results are binary, since
// they are frequent and carry infinities; the rest is JSON, in which unknown
// fields are ignored.
package wire
