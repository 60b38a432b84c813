package textio

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
)

const bcfMagic = "BCF\x02"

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
	cursor := NewCursor(ctx, text)
	if ahead, _ := cursor.Peek(len(bcfMagic)); bytes.HasPrefix(ahead, []byte(bcfMagic)) {
		return errors.New("BCF is read through a pipe: bcftools view FILE | coalswarm ... -")
	}
	if err := read(cursor); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, text) // so that the hash covers the whole file
	return err
}
