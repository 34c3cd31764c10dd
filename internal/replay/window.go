// Package replay tells an envelope that is new from one that has been seen, with no clock.
package replay

// windowLen is how many envelopes can overtake one without its being taken
// for a replay.
const windowLen = 4096

// A Window remembers which of a session's latest counters have been seen. The zero
// value has seen none.
type Window struct {
	top  uint64                 // the highest counter seen
	seen [windowLen / 64]uint64 // a ring of bits, for top and those below it
}

// Admit records a counter, and reports whether it is new. One that has
// fallen out of the window is not.
func (w *Window) Admit(counter uint64) bool {
	if counter > w.top {
		for i := range min(counter-w.top, windowLen) {
			word, bit := w.slot(counter - i)
			*word &^= bit
		}
		w.top = counter
	}
	word, bit := w.slot(counter)
	if w.top-counter >= windowLen || *word&bit != 0 {
		return false
	}
	*word |= bit
	return true
}

func (w *Window) slot(counter uint64) (word *uint64, bit uint64) {
	return &w.seen[counter%windowLen/64], 1 << (counter % 64)
}
