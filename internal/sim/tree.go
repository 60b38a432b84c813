package sim

import "math/bits"

// noNode is the parent of the root.
const noNode = -1

// tree is the genealogy at one position. The haplotypes are its first nodes,
// and a branch has the number of the node below it.
type tree struct {
	nodes []node
	root  int32
	// reach[i] is the length of the branches before i. Its size is a power of
	// two, for pick; the entries past the last branch hold the total.
	reach []float64
	// length is the total length of the branches.
	length float64
	// sets holds the haplotypes below each node, in words words each.
	sets  Set
	words int
}

type node struct {
	time     float64
	parent   int32
	children [2]int32
}

// reset makes room for a genealogy of the given number of haplotypes.
func (t *tree) reset(haplotypes int) {
	if len(t.nodes) == 2*haplotypes-1 {
		return
	}
	t.nodes = resize(t.nodes, 2*haplotypes-1)
	t.reach = resize(t.reach, 1<<bits.Len(uint(len(t.nodes))))
	t.words = (haplotypes + 63) / 64
	t.sets = resize(t.sets, len(t.nodes)*t.words)
	clear(t.nodes)
	clear(t.sets)
	for i := range haplotypes {
		t.carriers(int32(i))[i>>6] = 1 << (i & 63)
	}
}

// carriers is the set of haplotypes below a branch.
func (t *tree) carriers(branch int32) Set {
	return t.sets[int(branch)*t.words:][:t.words:t.words]
}

// join makes parent the ancestor of a and b at the given time.
func (t *tree) join(parent, a, b int32, time float64) {
	t.nodes[parent].time, t.nodes[parent].children = time, [2]int32{a, b}
	t.nodes[a].parent, t.nodes[b].parent = parent, parent
	union := t.carriers(parent)
	ofA := t.carriers(a)
	ofB := t.carriers(b)
	for i := range union {
		union[i] = ofA[i] | ofB[i]
	}
}

func (t *tree) sibling(branch int32) int32 {
	children := t.nodes[t.nodes[branch].parent].children
	return children[0] ^ children[1] ^ branch
}

// prune takes a branch and the node above it out of the tree.
func (t *tree) prune(branch int32) {
	t.replace(t.nodes[branch].parent, t.sibling(branch), branch)
}

// graft attaches a branch to a target through the spare node.
func (t *tree) graft(branch, target, spare int32, time float64) {
	t.replace(target, spare, branch)
	t.join(spare, branch, target, time)
}

// replace puts next in the place of old. The haplotypes below moved leave the
// ancestors of that place, or join them.
func (t *tree) replace(old, next, moved int32) {
	parent := t.nodes[old].parent
	t.nodes[next].parent = parent
	if parent == noNode {
		t.root = next
		return
	}
	t.nodes[parent].children = [2]int32{t.sibling(old), next}
	for carriers := t.carriers(moved); parent != noNode; parent = t.nodes[parent].parent {
		t.carriers(parent).toggle(carriers)
	}
}

// measure brings reach and length up to date.
func (t *tree) measure() {
	t.nodes[t.root].parent = t.root // gives the root's branch no length
	total := 0.0
	for i := range t.nodes {
		t.reach[i] = total
		total += t.nodes[t.nodes[i].parent].time - t.nodes[i].time
	}
	for i := len(t.nodes); i < len(t.reach); i++ {
		t.reach[i] = total
	}
	t.nodes[t.root].parent, t.length = noNode, total
}

// pick draws a point uniformly from the branches.
func (t *tree) pick(rng *random) (branch int32, time float64) {
	point, i := float64(rng.uniform()*t.length), 0
	for stride := len(t.reach) / 2; stride > 0; stride /= 2 {
		i += stride * oneIf(t.reach[i+stride] < point)
	}
	return int32(i), t.nodes[i].time + (point - t.reach[i])
}

// oneIf lets the compiler avoid a jump that no processor could predict.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
