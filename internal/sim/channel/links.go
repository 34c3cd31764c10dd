package channel

import "math"

// Links says how well each station hears each other one.
type Links struct {
	// SNR[from][to] is in dB, and minus infinity where nothing carries.
	SNR [][]float64
	// Floor is the least SNR that decodes.
	Floor float64
}

// Decodes reports whether to can decode from, other frames and loss aside.
func (l Links) Decodes(from, to int) bool { return l.SNR[from][to] >= l.Floor }

// Graph returns links among n stations in which the two ends of each edge hear
// each other clearly, and no other pair can even sense each other. All edges
// are equally strong, so neither of two colliding frames survives.
func Graph(n int, edges ...[2]int) Links {
	const clearSNR = 0
	l := newLinks(n, func(_, _ int) float64 { return math.Inf(-1) })
	for _, e := range edges {
		l.SNR[e[0]][e[1]], l.SNR[e[1]][e[0]] = clearSNR, clearSNR
	}
	return l
}

// Without returns the links with one station out of everyone's range.
func (l Links) Without(station int) Links {
	without := newLinks(len(l.SNR), func(from, to int) float64 {
		if from == station || to == station {
			return math.Inf(-1)
		}
		return l.SNR[from][to]
	})
	without.Floor = l.Floor
	return without
}

func newLinks(n int, snr func(from, to int) float64) Links {
	l := Links{SNR: make([][]float64, n), Floor: fieldFloor}
	for from := range n {
		l.SNR[from] = make([]float64, n)
		for to := range n {
			l.SNR[from][to] = snr(from, to)
		}
		l.SNR[from][from] = math.Inf(-1)
	}
	return l
}

// within reports whether every station reaches every other in at most the
// given number of transmissions.
func (l Links) within(transmissions int) bool {
	n := len(l.SNR)
	for source := range n {
		distance := make([]int, n) // zero until reached, and for the source
		reached := []int{source}
		for i := 0; i < len(reached) && len(reached) < n; i++ {
			from := reached[i]
			for to := range n {
				if distance[from] < transmissions && to != source && distance[to] == 0 && l.Decodes(from, to) {
					distance[to] = distance[from] + 1
					reached = append(reached, to)
				}
			}
		}
		if len(reached) < n {
			return false
		}
	}
	return true
}
