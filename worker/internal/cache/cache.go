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
}

type entry[K comparable, V any] struct {
	key    K
	value  V
	size   int64
	users  int
	unused *list.Element
	loaded chan struct{} // closed when loading ends
	ok     bool          // whether loading succeeded
}

// New returns an empty cache.
func New[K comparable, V any](capacity int64) *Cache[K, V] {
	return &Cache[K, V]{capacity: capacity, entries: map[K]*entry[K, V]{}}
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
		e = &entry[K, V]{key: key, loaded: make(chan struct{})}
		c.entries[key] = e
	} else if e.users == 0 {
		c.unused.Remove(e.unused)
	}
	e.users++
	return e, !found
}

func (c *Cache[K, V]) fill(e *entry[K, V], load func() (V, int64, error)) (err error) {
	// Deferred, so that a load that panics leaves nobody waiting.
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e.ok {
			c.size += e.size
			c.trim()
		} else {
			delete(c.entries, e.key)
		}
		close(e.loaded)
	}()
	e.value, e.size, err = load()
	e.ok = err == nil
	return err
}

func (c *Cache[K, V]) unpin(e *entry[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	if e.users == 0 {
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
