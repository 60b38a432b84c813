package align

import "testing"

func TestParseLength(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "1Mb": 1e6, "500kb": 5e5, "2Gbp": 2e9, "1e6": 1e6, "1.1 MB": 11e5, "4.35m": 435e4, "12bp": 12, ".5k": 500,
	} {
		if got, err := ParseLength(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "Mb", "-1", "1.5", "1,000", "1Tb", "2000Gb", "1e999", "NaN", "0x10", "1e-9"} {
		if got, err := ParseLength(text); err == nil {
			t.Errorf("%q: got %d, want an error", text, got)
		}
	}
}
