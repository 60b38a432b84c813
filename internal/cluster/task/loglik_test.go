package task

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

func TestQueryLimits(t *testing.T) {
	for want, data := range map[string][]byte{
		"claims":               binary.AppendUvarint(nil, maxQueryBytes+1),
		"number of epochs":     EncodeQuery(likelihood.Query{History: demography.Demography{Epochs: make([]demography.Epoch, demography.MaxEpochs+1)}}),
		"number of rates":      EncodeQuery(likelihood.Query{History: demography.Demography{Epochs: []demography.Epoch{{CoalRates: make([]float64, 4)}}}}),
		"number of directions": EncodeQuery(likelihood.Query{Directions: make([]likelihood.Direction, likelihood.MaxDirections+1)}),
		"cut short":            compress([]byte{1, 2, 3}),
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
		putLogLikelihood(cell, likelihood.Result{Feasible: feasible, PerBlock: want[:1], Slopes: want[1:]})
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

// fill gives every field a random value, so that one which the encoding forgets is found.
func fill(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, random)
		}
	case reflect.Slice, reflect.Array:
		if count := random.IntN(demography.MaxPopulations) + 1; v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), count, count))
		}
		for i := range v.Len() {
			fill(v.Index(i), random)
		}
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 1)
	default:
		v.SetFloat(random.NormFloat64())
	}
}

func TestAQueryKeepsEveryField(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var want likelihood.Query
		fill(reflect.ValueOf(&want).Elem(), random)
		if got, err := decodeQuery(EncodeQuery(want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	}
}
