// Package cache keeps what is costly for a worker to obtain, such as compiled
// chunks and prepared histories, in memory and within a budget.
package cache

import (
	"container/list"
	"sync"
)

// Cache drops its least recently used values when their total size exceeds its
// capacity. A value in use is never dropped, so a value larger than the whole
// cache still serves. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu       sync.Mutex
	capacity int64
	size     int64
	entries  map[K]*entry[K, V]
	unused   list.List // of *entry, least recently used first

	// clock counts uses. In a cache for scans, refused holds the last use of each key that was not kept.
	clock   int64
	refused map[K]int64
}

// mostRefused bounds the keys that are remembered without a value, to some 20 MB.
const mostRefused = 1 << 18

type entry[K comparable, V any] struct {
	key   K
	value V
	size  int64
	users int
	// used is the time of its last use, and usedBefore that of the use before it was loaded, or 0.
	used, usedBefore int64
	// passing means that it is dropped as soon as it is unused, and takes no room from the others.
	passing bool
	unused  *list.Element
	loaded  chan struct{} // closed when loading ends
	ok      bool          // whether loading succeeded
}

// New returns an empty cache.
func New[K comparable, V any](capacity int64) *Cache[K, V] {
	return &Cache[K, V]{capacity: capacity, entries: map[K]*entry[K, V]{}}
}

// NewForScans returns an empty cache for values that are used in turn, again and again. If they
// do not all fit, each would be dropped just before its next use. So once this cache is full, a
// value displaces others only if it has been used twice since they were, and is otherwise not kept.
func NewForScans[K comparable, V any](capacity int64) *Cache[K, V] {
	c := New[K, V](capacity)
	c.refused = map[K]int64{}
	return c
}

// Use calls use with the value of key, and returns its error. If the value is
// absent, one caller runs load while the others wait. Should that fail, only
// that caller gets the error, and the next one tries its own load.
func (c *Cache[K, V]) Use(key K, load func() (value V, size int64, err error), use func(V) error) error {
	for {
		e, isNew := c.pin(key)
		if isNew {
			if err := c.fill(e, load); err != nil {
				return err
			}
		}
		<-e.loaded
		if e.ok {
			defer c.unpin(e)
			return use(e.value)
		}
	}
}

// Has reports whether a value is held or being loaded. That counts as no use.
func (c *Cache[K, V]) Has(key K) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key] != nil
}

// Resize changes the capacity.
func (c *Cache[K, V]) Resize(capacity int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.capacity = capacity
	c.trim()
}

// Held returns the number of values, counting those being loaded, and their total size.
func (c *Cache[K, V]) Held() (values int, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries), c.size
}

func (c *Cache[K, V]) pin(key K) (e *entry[K, V], isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[key]
	if !found {
		e = &entry[K, V]{key: key, loaded: make(chan struct{}), usedBefore: c.refused[key]}
		delete(c.refused, key)
		c.entries[key] = e
	} else if e.users == 0 {
		c.unused.Remove(e.unused)
	}
	c.clock++
	e.used = c.clock
	e.users++
	return e, !found
}

func (c *Cache[K, V]) fill(e *entry[K, V], load func() (V, int64, error)) (err error) {
	// Deferred, so that a load that panics leaves nobody waiting.
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch {
		case !e.ok:
			delete(c.entries, e.key)
		case c.admits(e):
			c.size += e.size
			c.trim()
		default:
			e.passing = true
		}
		close(e.loaded)
	}()
	e.value, e.size, err = load()
	e.ok = err == nil
	return err
}

// admits reports whether a new value is worth those that it would displace.
func (c *Cache[K, V]) admits(e *entry[K, V]) bool {
	if c.refused == nil {
		return true
	}
	excess := c.size + e.size - c.capacity
	for element := c.unused.Front(); element != nil && excess > 0; element = element.Next() {
		other := element.Value.(*entry[K, V])
		if other.used > e.usedBefore {
			return false
		}
		excess -= other.size
	}
	return excess <= 0
}

func (c *Cache[K, V]) refuse(e *entry[K, V]) {
	delete(c.entries, e.key)
	if len(c.refused) == mostRefused {
		clear(c.refused)
	}
	c.refused[e.key] = e.used
}

func (c *Cache[K, V]) unpin(e *entry[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	switch {
	case e.users > 0:
	case e.passing:
		c.refuse(e)
	default:
		e.unused = c.unused.PushBack(e)
		c.trim()
	}
}

func (c *Cache[K, V]) trim() {
	for c.size > c.capacity && c.unused.Len() > 0 {
		e := c.unused.Remove(c.unused.Front()).(*entry[K, V])
		delete(c.entries, e.key)
		c.size -= e.size
	}
}
