package lora

import (
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// regions holds the signs that our floods are in the wrong region. Members hear each
// other whatever their regions, so the fault would show only beyond a repeater.
type regions struct {
	otherUntil    time.Duration // a member floods in another region until then
	repeaterUntil time.Duration // a repeater passes on other people's floods until then
	unrepeated    int           // our floods, since a repeater last passed one on in our region
}

// heardCrew takes a packet of the crew's, which may be an echo of ours.
func (r *regions) heardCrew(a arrival, region string) {
	if !a.Flooded() {
		return
	}
	ours := meshcore.Packet{Route: meshcore.Flood, Type: a.Type, Payload: a.Payload}.Scoped(region)
	if ours.Route != a.Route || ours.Codes[0] != a.Codes[0] {
		r.otherUntil = a.now + repeaterMemory
	} else if a.byRepeater {
		r.unrepeated = 0
	}
}

// heardAny takes every packet, whoever it is for.
func (r *regions) heardAny(a arrival) {
	if a.Flooded() && a.byRepeater {
		r.repeaterUntil = a.now + repeaterMemory
	}
}

// refused reports whether a repeater in range seems to drop all our floods.
func (r *regions) refused(now time.Duration) bool {
	const enough = 10 // more than loss explains
	return now < r.repeaterUntil && r.unrepeated >= enough
}
