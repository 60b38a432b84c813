package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/config"
)

func init() { moreVerbs = append(moreVerbs, prepareCommand) }

func prepareCommand() *cobra.Command {
	var output string
	command := verb(&cobra.Command{
		Use:   "prepare DATA... -o FILE.csw",
		Short: "Save the pair tracks in the packed format",
		Long: `Read the input once, with its masks and filters, and save the pairs in a small
file that every verb reads. The file keeps coordinates and names, so --pair, --pop,
--region, --include, --exclude and --block-size still work on it.`,
		Example: `  coalswarm prepare --include callable.bed --pop-table samples.tsv calls.vcf.gz -o calls.csw
  bcftools view calls.bcf | coalswarm prepare --all-callable --pair NA12878 - -o NA12878.csw`,
	}, func(ctx context.Context, v *invocation) error { return runPrepare(ctx, v, output) }, config.InputFlags)
	command.Flags().StringVarP(&output, "output", "o", "", "the packed `FILE` to write")
	return command
}

func runPrepare(ctx context.Context, v *invocation, output string) error {
	if output == "" || output == "-" {
		return usageError(errors.New("name the file to write, as with -o data.csw"))
	}
	if info, err := os.Lstat(output); err == nil && (filepath.Ext(output) != ".csw" || !info.Mode().IsRegular()) {
		return fmt.Errorf("%s exists, and only a plain .csw file is replaced", output)
	}
	// The file is opened first, so that a bad path shows before a long read.
	file, err := renameio.NewPendingFile(output, renameio.WithTempDir(filepath.Dir(output)), renameio.WithPermissions(0o666))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, err)
	}
	defer file.Cleanup() //nolint:errcheck // it only removes what a failure left
	v.SkipHashes = true
	data, err := v.loadInformative(ctx)
	if err != nil {
		return err
	}
	// A packed file no longer shows where the records ended.
	if err := data.Covered(); err != nil {
		return err
	}
	if err := align.WritePacked(file, data); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	v.log.Info("saved", "file", output)
	return nil
}
