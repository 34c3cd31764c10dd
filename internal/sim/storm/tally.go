package storm

// event is something that storms must bring about now and then, or must seldom.
type event string

const (
	removals   event = "removals"
	operations event = "new operations"
	joins      event = "joins of rivals"
	lateTexts  event = "late texts"

	// These are why two members may end under different secrets.
	outcasts     event = "removed members"
	leftOut      event = "members left out"
	splits       event = "splits"
	tooFarBehind event = "members too far behind"
)

// tally counts events.
type tally map[event]int

func (t tally) count(happened bool, e event) {
	if happened {
		t[e]++
	}
}
