package amlrun

import (
	"context"

	"github.com/coalswarm/coalswarm/internal/config"
	"github.com/coalswarm/coalswarm/internal/vcf"
)

func vcfOptions(ctx context.Context, run *config.Run) (vcf.Options, error) { return vcf.Options{}, nil }
var MaskFlags []string
