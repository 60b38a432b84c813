package task

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

func TestQueryLimits(t *testing.T) {
	for want, data := range map[string][]byte{
		"claims":          binary.AppendUvarint(nil, maxQueryBytes+1),
		"too many epochs": compress([]byte(`{"history":{"epochs":[{}` + strings.Repeat(",{}", maxQueryObjects) + "]}}")),
		"or rates":        compress([]byte(`{"history":{"epochs":[{"origins":[[]` + strings.Repeat(",[]", maxQueryLists) + "]}]}}")),
	} {
		if _, err := decodeQuery(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCellsKeepTheirBits(t *testing.T) {
	want := []float64{math.Inf(-1), -0.1, math.SmallestNonzeroFloat64}
	cell := make(wire.Values, logLikelihoodWidth(1, 2)*wire.ValueBytes)
	for _, feasible := range []bool{true, false} {
		putLogLikelihood(cell, feasible, want[:1], want[1:])
		got := make([]float64, len(want))
		if ReadLogLikelihood(cell, got[:1], got[1:]) != feasible || !slices.Equal(got, want) {
			t.Errorf("feasible %v: got %v", feasible, got)
		}
	}
}

func TestSelfTestGivesLogLikelihoods(t *testing.T) {
	own, err := OwnNumerics()
	if err != nil || len(own.SelfTest) == 0 || !(slices.Max(own.SelfTest) < 0) || own.Admit(own) != nil {
		t.Errorf("got %+v, %v", own, err)
	}
}
