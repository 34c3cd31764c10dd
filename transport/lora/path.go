package lora

import "time"

const (
	// pathMemory is how long a path that we have heard counts as in use.
	pathMemory = 30 * time.Minute
	// urgentHops is the least path that an urgent frame is made to cross, since it
	// cannot wait to learn how far away the crew is.
	urgentHops = 16
)

// paths holds, for each number of hops, until when the crew is known to be that far away.
type paths [64]time.Duration

func (p *paths) note(a arrival) { p[a.Hops()] = a.now + pathMemory }

// ahead returns how many more hops a flood of ours should have room for. The way
// there may be longer than the way back.
func (p *paths) ahead(now time.Duration) int {
	longest := len(p) - 1
	for longest > 0 && p[longest] <= now {
		longest--
	}
	return longest + longest/2 + 1
}
