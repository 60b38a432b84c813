package align

// These serve the tests of package align_test.
var (
	WantSameData = wantSameData
	Spell        = spell
)
