package crew

import (
	"strings"
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// A message for all guests goes on their channel as lines. Bridges overhear each other's, and leave
// out a line that has already been sent [bridge.Medium.Copies] times.

const (
	// linesFor is how long another bridge's line is remembered, and maxLines how many are. Past that, we send ours too.
	linesFor = time.Hour
	maxLines = 1000
	// echoesFor is how long we ignore copies of a line after we have sent it, or left it out.
	echoesFor = 30 * time.Second
)

type heardLine struct {
	network bridge.Network
	line    string
}

func lineOn(network bridge.Network, line string) heardLine {
	return heardLine{network, strings.TrimSpace(line)}
}

// copies counts the times that a line was overheard.
type copies struct {
	count  int
	at     instant // of the last
	doneAt instant // when we last sent the line, or left it out
}

func (out *outbound) copiesOf(line heardLine) *copies {
	c := out.lines[line]
	if c == nil {
		c = &copies{}
		if len(out.lines) < maxLines {
			out.lines[line] = c
		}
	}
	return c
}

func (out *outbound) overhear(network bridge.Network, line string) {
	if c := out.copiesOf(lineOn(network, line)); !out.clock.within(echoesFor, c.doneAt) {
		c.count, c.at = c.count+1, out.clock.instant()
	}
}

// wasSent reports whether other bridges have sent a piece often enough since it was written, and if so uses up their copies.
func (out *outbound) wasSent(medium bridge.Medium, piece bridge.Message) bool {
	c := out.lines[lineOn(medium.Network, piece.Line())]
	if c == nil || medium.Copies == 0 || c.count < medium.Copies || !out.clock.within(out.clock.date().Sub(piece.Time)+clockSlack, c.at) {
		return false
	}
	out.noteOwn(medium.Network, piece)
	return true
}

// noteOwn resets the count of a piece that we have sent or left out. Otherwise its copies would
// stop a later message with the same words.
func (out *outbound) noteOwn(network bridge.Network, piece bridge.Message) {
	*out.copiesOf(lineOn(network, piece.Line())) = copies{at: out.clock.instant(), doneAt: out.clock.instant()}
}
