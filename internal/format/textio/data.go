package textio

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
)

// DataOptions say how to open a data file.
type DataOptions struct {
	// Hashed asks for the SHA-256 of the file as stored.
	Hashed bool
	// OneOfMany gives up reading ahead, and the megabytes that it takes.
	OneOfMany bool
}

// DataFile is an open data file, with a cursor on its text.
type DataFile struct {
	*Cursor
	raw, decoded io.ReadCloser
	hash         hash.Hash
}

// OpenData opens a data file as [Open] does. Its errors name the file, and those of the file's methods do not.
func OpenData(ctx context.Context, path string, opts DataOptions) (*DataFile, error) {
	raw, err := openRaw(path)
	if err != nil {
		return nil, err
	}
	f, stored := &DataFile{raw: raw}, io.Reader(raw)
	if opts.Hashed {
		f.hash = sha256.New()
		stored = io.TeeReader(raw, f.hash)
	}
	f.decoded, err = decode(stored, !opts.OneOfMany)
	if err != nil {
		raw.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.Cursor = NewCursor(ctx, f.decoded)
	return f, nil
}

// Finish reads what is left, and returns the hash if one was asked for.
func (f *DataFile) Finish() (sum string, err error) {
	if _, err := io.Copy(io.Discard, f.decoded); err != nil || f.hash == nil {
		return "", err
	}
	return hex.EncodeToString(f.hash.Sum(nil)), nil
}

// Close implements io.Closer.
func (f *DataFile) Close() error { return errors.Join(f.decoded.Close(), f.raw.Close()) }

// ReadData opens a data file as [Open] does, and passes its text to read. If
// hashed, it returns the SHA-256 of the file as stored. Its errors name the file.
func ReadData(ctx context.Context, path string, hashed bool, read func(*Cursor) error) (sum string, err error) {
	f, err := OpenData(ctx, path, DataOptions{Hashed: hashed})
	if err != nil {
		return "", err
	}
	defer f.Close()
	err = read(f.Cursor)
	if err == nil {
		sum, err = f.Finish()
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return sum, nil
}
