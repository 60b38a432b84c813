package align

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"

	"github.com/coalswarm/coalswarm/internal/format/ziphmm"
)

// readZipHMM reads a folder, in which each sequence is a chain. Its hash is
// that of the files it needed, end to end.
func readZipHMM(file *source) error {
	path := file.input.Path
	if len(ziphmm.Find(path)) == 0 || file.Format != "" && file.Format != formatZipHMM {
		return fmt.Errorf("%s: is a folder, and only those of ZipHMM, with a data_structure file, are read", path)
	}
	folder, err := ziphmm.Read(file.ctx, path)
	if err != nil {
		return err
	}
	file.input.Format = formatZipHMM
	if err := file.choose(unnamedPair("a ZipHMM folder")); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for chain := range folder.Chains() {
		name := file.chainName()
		if folder.Chains() > 1 {
			name = numberedChain(name, chain+1)
		}
		if _, err := file.startContig(name, 0); err != nil {
			return err
		}
		folder.Expand(chain, func(literal uint8, n int64) { file.tracks[0].add(Symbol(literal), n) })
	}
	if folder.FromJocx {
		file.warnings = append(file.warnings, "Jocx compares raw characters, so in its ZipHMM folders N, a gap or lower case against a base "+
			"is a difference, and N against N is same: read the FASTA files instead, unless they are free of all three")
	}
	hash := sha256.New()
	for _, part := range folder.Files {
		content, err := os.ReadFile(part)
		if err != nil {
			return err
		}
		hash.Write(content)
	}
	if !file.SkipHashes {
		file.input.SHA256 = hex.EncodeToString(hash.Sum(nil))
	}
	return nil
}
