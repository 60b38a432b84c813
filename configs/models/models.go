// Package models holds the model files that are built into coalswarm.
package models

import "embed"

// Files holds NAME.yaml for each model that --model NAME can choose.
//
//go:embed *.yaml
var Files embed.FS
