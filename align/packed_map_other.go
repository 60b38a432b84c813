//go:build !unix

package align

func mapPacked(string, int) []byte { return nil }
