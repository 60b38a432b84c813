package cache

import (
	"errors"
	"maps"
	"slices"
	"strings"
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

func requireHeld(t *testing.T, c *Cache[string, string], want ...string) {
	t.Helper()
	values, size := c.Held()
	if got := slices.Sorted(maps.Keys(c.entries)); !slices.Equal(got, want) || values != len(want) || size != int64(len(strings.Join(want, ""))) {
		t.Errorf("holds %v, as %d values of size %d; want %v", got, values, size, want)
	}
}

func TestDropsLeastRecentlyUsed(t *testing.T) {
	c := New[string, string](3)
	for _, key := range []string{"a", "b", "c", "a", "dd"} {
		use(t, c, key, nil)
	}
	requireHeld(t, c, "a", "dd")
	c.Resize(2)
	requireHeld(t, c, "dd")
}

func TestKeepsWhatIsInUse(t *testing.T) {
	c := New[string, string](1)
	use(t, c, "large", func() {
		use(t, c, "large", nil)
		use(t, c, "x", nil)
		requireHeld(t, c, "large")
	})
	requireHeld(t, c)
}

func TestOneCallerLoadsAtATime(t *testing.T) {
	c := New[int, int](1)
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

// scan uses the keys in turn, and gives those that it had to load.
func scan(c *Cache[string, string], keys string) (loaded string) {
	for key := range strings.SplitSeq(keys, "") {
		_ = c.Use(key, func() (string, int64, error) { loaded += key; return key, 1, nil }, func(string) error { return nil })
	}
	return loaded
}

func TestScansKeepWhatFitsUntilItFallsOutOfUse(t *testing.T) {
	c := NewForScans[string, string](3)
	for i, step := range [][2]string{
		{"abcde", "abcde"}, {"abcde", "de"}, {"abcde", "de"},
		{"wxyz", "wxyz"}, {"wxyz", "wxyz"}, {"wxyz", "z"}, {"wxyz", "z"},
	} {
		if got := scan(c, step[0]); got != step[1] {
			t.Errorf("scan %d loaded %q, want %q", i, got, step[1])
		}
	}
	requireHeld(t, c, "w", "x", "y")
	for range 3 {
		use(t, c, "large", func() { use(t, c, "large", nil) })
	}
	requireHeld(t, c, "w", "x", "y")
}
