package textio

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// ReadData opens a data file as [Open] does, and passes its text to read. If
// hashed, it returns the SHA-256 of the file as stored. Its errors name the file.
func ReadData(ctx context.Context, path string, hashed bool, read func(*Cursor) error) (sum string, err error) {
	raw, err := openRaw(path)
	if err != nil {
		return "", err
	}
	defer raw.Close()
	hash, stored := sha256.New(), io.Reader(raw)
	if hashed {
		stored = io.TeeReader(raw, hash)
	}
	if err := readStored(ctx, stored, read); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if hashed {
		sum = hex.EncodeToString(hash.Sum(nil))
	}
	return sum, nil
}

func readStored(ctx context.Context, stored io.Reader, read func(*Cursor) error) error {
	text, err := Decode(stored)
	if err != nil {
		return err
	}
	defer text.Close()
	if err := read(NewCursor(ctx, text)); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, text) // so that the hash covers the whole file
	return err
}
