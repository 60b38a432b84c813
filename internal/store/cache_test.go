package store

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func use(t *testing.T, c *Cache[string, string], key string, during func()) {
	t.Helper()
	err := c.Use(key, func() (string, int64, error) { return key, int64(len(key)), nil }, func(value string) error {
		if value != key {
			t.Errorf("got %q for %q", value, key)
		}
		if during != nil {
			during()
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestDropsLeastRecentlyUsed(t *testing.T) {
	var dropped []string
	c := New[string](3, func(value string) { dropped = append(dropped, value) })
	for _, key := range []string{"a", "b", "c", "a", "dd"} {
		use(t, c, key, nil)
	}
	c.Resize(2)
	if values, size := c.Held(); !slices.Equal(dropped, []string{"b", "c", "a"}) || values != 1 || size != 2 {
		t.Errorf("dropped %v, leaving %d values of size %d", dropped, values, size)
	}
}

func TestKeepsWhatIsInUse(t *testing.T) {
	var dropped []string
	c := New[string](1, func(value string) { dropped = append(dropped, value) })
	use(t, c, "large", func() {
		use(t, c, "large", nil)
		use(t, c, "x", nil)
	})
	if !slices.Equal(dropped, []string{"x", "large"}) {
		t.Errorf("dropped %v", dropped)
	}
}

func TestOneCallerLoadsAtATime(t *testing.T) {
	c := New[int, int](1, nil)
	var loads, failures, uses atomic.Int64
	load := func() (int, int64, error) {
		switch loads.Add(1) {
		case 1:
			return 0, 0, errors.New("no luck")
		case 2:
			panic("worse luck")
		}
		return 7, 1, nil
	}
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			defer func() { _ = recover() }()
			if c.Use(0, load, func(value int) error { uses.Add(int64(value)); return nil }) != nil {
				failures.Add(1)
			}
		})
	}
	callers.Wait()
	if loads.Load() != 3 || failures.Load() != 1 || uses.Load() != 48*7 {
		t.Errorf("%d loads, %d failures, sum of uses %d", loads.Load(), failures.Load(), uses.Load())
	}
}
