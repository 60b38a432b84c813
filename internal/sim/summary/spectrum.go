package summary

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
)

const (
	// Classes of intermediate frequency, by default. Finer ones hold so few
	// sites that their covariance cannot be estimated.
	defaultBins      = 20
	defaultJointBins = 4
	// MaxBins limits the classes of one axis.
	MaxBins = 1000
)

// axis is the count of an allele in one group of haplotypes.
type axis struct {
	group, size int
	class       []int // of each count
	lowest      []int // count of each class
}

// newAxis gives the counts 0 and size a class each, and spaces the others
// evenly in the logarithm of the count, up to top.
func newAxis(group, size, top, bins int) axis {
	a := axis{group: group, size: size, lowest: []int{0}}
	for next := 1; next <= top; bins-- {
		a.lowest = append(a.lowest, next)
		next = max(next+1, int(math.Round(float64(next)*math.Pow(float64(top+1)/float64(next), 1/float64(bins)))))
	}
	if size > 0 {
		a.lowest = append(a.lowest, size)
	}
	for count, class := 0, 0; count <= size; count++ {
		if class+1 < len(a.lowest) && a.lowest[class+1] == count {
			class++
		}
		a.class = append(a.class, class)
	}
	return a
}

// project scales a count among the called haplotypes to the whole group. A
// site that varies in the group still does.
func (a *axis) project(derived, called int) int {
	switch {
	case called == a.size || derived == 0:
		return derived
	case derived == called:
		return a.size
	}
	return (2*derived*a.size + called) / (2 * called)
}

// spectrum counts sites by their allele's frequency in two groups. That of one
// group has an empty second axis.
type spectrum struct {
	rows, columns axis
	folded        bool
	index         []int // of the cell for each pair of classes, or -1
	labels        []string
	cells         []float64
}

func newSpectrum(groups []int, sizes counts, folded bool, bins int) (*spectrum, error) {
	if bins < 0 || bins > MaxBins {
		return nil, fmt.Errorf("a spectrum can have 1 to %d bins, not %d", MaxBins, bins)
	}
	s := &spectrum{folded: folded, columns: newAxis(0, 0, 0, 0)}
	first := sizes[groups[0]]
	switch {
	case len(groups) == 2:
		bins = cmp.Or(bins, defaultJointBins)
		s.rows, s.columns = newAxis(groups[0], first, first-1, bins), newAxis(groups[1], sizes[groups[1]], sizes[groups[1]]-1, bins)
	case folded:
		s.rows = newAxis(groups[0], first, first/2, cmp.Or(bins, defaultBins))
	default:
		s.rows = newAxis(groups[0], first, first-1, cmp.Or(bins, defaultBins))
	}
	for _, i := range s.rows.lowest {
		for _, j := range s.columns.lowest {
			if !s.isCell(i, j) {
				s.index = append(s.index, -1)
				continue
			}
			label := "_" + strconv.Itoa(i)
			if len(groups) == 2 {
				label += "_" + strconv.Itoa(j)
			}
			s.index, s.labels = append(s.index, len(s.labels)), append(s.labels, label)
		}
	}
	s.cells = make([]float64, len(s.labels))
	return s, nil
}

// isMajor reports whether folding swaps the alleles. At a tie, the first group decides.
func (s *spectrum) isMajor(i, j int) bool {
	excess := 2*(i+j) - s.rows.size - s.columns.size
	return s.folded && (excess > 0 || excess == 0 && 2*i > s.rows.size)
}

func (s *spectrum) isCell(i, j int) bool {
	return i+j > 0 && i+j < s.rows.size+s.columns.size && !s.isMajor(i, j)
}

func (s *spectrum) add(derived, called *counts, weight float64) {
	if s.isMajorAmongCalled(derived, called) {
		flipped := *called
		for g := range flipped {
			flipped[g] -= derived[g]
		}
		derived = &flipped
	}
	i, j := s.rows.project(derived[s.rows.group], called[s.rows.group]), 0
	if s.columns.size > 0 {
		if called[s.rows.group] == 0 || called[s.columns.group] == 0 {
			return
		}
		j = s.columns.project(derived[s.columns.group], called[s.columns.group])
	}
	s.addTo(s.cells, i, j, weight)
}

// isMajorAmongCalled picks one allele of a folded site before its counts are
// rounded, so that it cannot matter which of the two was called derived.
func (s *spectrum) isMajorAmongCalled(derived, called *counts) bool {
	first, second := 2*derived[s.rows.group]-called[s.rows.group], 2*derived[s.columns.group]-called[s.columns.group]
	return s.folded && (first > 0 || first == 0 && s.columns.size > 0 && second > 0)
}

func (s *spectrum) addTo(cells []float64, i, j int, weight float64) {
	if s.isMajor(i, j) {
		i, j = s.rows.size-i, s.columns.size-j
	}
	if cell := s.index[s.rows.class[i]*len(s.columns.lowest)+s.columns.class[j]]; cell >= 0 {
		cells[cell] += weight
	}
}

// gather bins a spectrum that is listed row by row: either all of its counts
// from 0 to the sample size, or only those at which a site can vary.
func (s *spectrum) gather(name string, numbers []float64) ([]float64, error) {
	width := s.columns.size + 1
	all, varying := (s.rows.size+1)*width, 0
	for place := range all {
		if s.isCell(place/width, place%width) {
			varying++
		}
	}
	whole := len(numbers) == all
	if !whole && len(numbers) != varying {
		return nil, fmt.Errorf("%s needs %d numbers, or %d with those for every count from 0, not %d", name, varying, all, len(numbers))
	}
	cells := make([]float64, len(s.cells))
	for place := range all {
		if i, j := place/width, place%width; whole || s.isCell(i, j) {
			s.addTo(cells, i, j, numbers[0])
			numbers = numbers[1:]
		}
	}
	return cells, nil
}
