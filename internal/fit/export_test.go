package fit

import "testing"

// SetProfileBudget holds until the end of a test.
func SetProfileBudget(t *testing.T, gaps int) {
	usual := profileBudget
	profileBudget = gaps
	t.Cleanup(func() { profileBudget = usual })
}
