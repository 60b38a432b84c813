package wire

import "iter"

// Items is a list of byte strings, each after its length. It stays encoded, since
// every task of a large pool repeats nearly all the items of its round.
type Items struct {
	count   int
	encoded []byte
}

// Len is the number of items.
func (items Items) Len() int { return items.count }

// Bytes is what the items add to a task.
func (items Items) Bytes() int { return len(items.encoded) }

// All yields each item with its number. They share memory with the list.
func (items Items) All() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		in := NewReader(items.encoded)
		for i := range items.count {
			if !yield(i, in.Field()) {
				return
			}
		}
	}
}

// First is the first item, or nil if there is none.
func (items Items) First() []byte {
	in := NewReader(items.encoded)
	return in.Field()
}

// Slice gives the items from first up to end.
func (items Items) Slice(first, end int) Items {
	in := NewReader(items.encoded)
	in.items(first)
	return in.items(end - first)
}

// items reads so many fields.
func (r *Reader) items(count int) Items {
	start := r.rest
	for range count {
		r.Field()
	}
	return Items{count, start[:len(start)-len(r.rest)]}
}

// Batch is the items of a round, encoded once for all its tasks.
type Batch struct {
	encoded []byte
	// offsets holds where each item starts, and then where the last ends.
	offsets []int
}

// NewBatch copies a list.
func NewBatch(list [][]byte) Batch {
	b := Batch{offsets: make([]int, 1, len(list)+1)}
	for _, item := range list {
		b.encoded = AppendField(b.encoded, item)
		b.offsets = append(b.offsets, len(b.encoded))
	}
	return b
}

// Len is the number of items.
func (b Batch) Len() int { return len(b.offsets) - 1 }

// Items gives those from first up to end, in constant time.
func (b Batch) Items(first, end int) Items {
	return Items{end - first, b.encoded[b.offsets[first]:b.offsets[end]]}
}
