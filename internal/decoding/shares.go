package decoding

// shares cuts a window's called sites into equal parts of at most a step. The middle site of each stands for it.
type shares struct {
	count int64
	size  float64
}

func (p *Plan) sharesOf(called int64) shares {
	count := (called + p.Step - 1) / p.Step
	return shares{count, float64(called) / float64(count)}
}

// middle counts from the window's first called site.
func (s shares) middle(index int64) int64 { return int64((float64(index) + 0.5) * s.size) }

// offsets has each middle's distance from the first. It is nil if they are too few or too many to take as a group.
func (s shares) offsets() (offsets []int64) {
	if s.count < 2 || s.count > pointsAtOnce {
		return nil
	}
	for index := range s.count {
		offsets = append(offsets, s.middle(index)-s.middle(0))
	}
	return offsets
}
