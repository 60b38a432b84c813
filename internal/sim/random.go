package sim

import (
	"math"
	"math/bits"
)

// random is the wyrand generator. A simulation is mostly draws, and math/rand's
// go through an interface, which stops them from being inlined.
type random struct{ state uint64 }

// Seed derives the seed of one of many independent streams from a run's seed.
func Seed(seed uint64, stream int) uint64 {
	return scramble(scramble(seed) + uint64(stream))
}

// scramble is a step of SplitMix64.
func scramble(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func newRandom(seed uint64) random { return random{scramble(seed)} }

func (r *random) bits() uint64 {
	r.state += 0xa0761d6478bd642f
	high, low := bits.Mul64(r.state, r.state^0xe7037ed1a0b428db)
	return high ^ low
}

// below draws an integer from 0 to n-1.
func (r *random) below(n int) int {
	high, _ := bits.Mul64(r.bits(), uint64(n))
	return int(high)
}

// uniform draws from the open unit interval.
func (r *random) uniform() float64 { return float64(int64(r.bits()>>11|1)) * 0x1p-53 }

// choose draws an index with chance weights[i]/total, never one of weight 0.
func (r *random) choose(weights []float64, total float64) (chosen int) {
	rest := float64(r.uniform() * total)
	for i, weight := range weights {
		if weight > 0 && rest > 0 {
			chosen = i
			rest -= weight
		}
	}
	return chosen
}

// The ziggurat of Marsaglia and Tsang (2000): 256 layers of equal area.
const (
	zigguratTail = 7.69711747013104972
	zigguratArea = 0.0039496598225815571993
)

var layerWidth, layerFloor = ziggurat()

func ziggurat() (width, floor [257]float64) {
	width[0], width[1], floor[1] = zigguratTail+1, zigguratTail, math.Exp(-zigguratTail)
	for i := 2; i < 256; i++ {
		floor[i] = floor[i-1] + zigguratArea/width[i-1]
		width[i] = -math.Log(floor[i])
	}
	floor[256] = 1
	for i := range width {
		// Exp and Log differ between processors in their last bits.
		width[i] = math.Round(width[i]*0x1p26) * 0x1p-26
	}
	return width, floor
}

// exponential draws a positive waiting time with mean 1.
func (r *random) exponential() float64 {
	x, layer := layerPoint(r.bits())
	if x < layerWidth[layer+1] {
		return x
	}
	return r.exponentialEdge(x, layer)
}

func layerPoint(random uint64) (x float64, layer uint64) {
	layer = random & 255
	return float64(float64(int64(random>>11|1)) * 0x1p-53 * layerWidth[layer]), layer
}

// exponentialEdge finishes the one draw in 45 that is not surely under the curve.
func (r *random) exponentialEdge(x float64, layer uint64) float64 {
	if layer == 0 {
		return zigguratTail + r.exponential()
	}
	if layerFloor[layer]+r.uniform()*(layerFloor[layer+1]-layerFloor[layer]) < math.Exp(-x) {
		return x
	}
	return r.exponential()
}

// normal draws from the standard normal distribution, by rejection from the exponential.
func (r *random) normal() float64 {
	for {
		if x := r.exponential(); 2*r.exponential() > (x-1)*(x-1) {
			return math.Float64frombits(math.Float64bits(x) | r.bits()&(1<<63))
		}
	}
}

// poisson counts arrivals for a small mean, and otherwise uses Hörmann's (1993)
// transformed rejection.
func (r *random) poisson(mean float64) (count int) {
	if mean < 12 {
		for mean -= r.exponential(); mean > 0; mean -= r.exponential() {
			count++
		}
		return count
	}
	b := 0.931 + 2.53*math.Sqrt(mean)
	a := -0.059 + 0.02483*b
	for {
		u, v := r.uniform()-0.5, r.uniform()
		margin := 0.5 - math.Abs(u)
		k := math.Floor((2*a/margin+b)*u + mean + 0.43)
		if margin >= 0.07 && v <= 0.9277-3.6224/(b-2) {
			return int(k)
		}
		if k < 0 || margin < 0.013 && v > margin {
			continue
		}
		logFactorial, _ := math.Lgamma(k + 1)
		if math.Log(v*(1.1239+1.1328/(b-3.4))/(a/(margin*margin)+b)) <= k*math.Log(mean)-mean-logFactorial {
			return int(k)
		}
	}
}
