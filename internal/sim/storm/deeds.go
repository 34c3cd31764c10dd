package storm

import (
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// act has someone do something. Some deeds are refused, such as writing to a
// member not yet known, and then nothing is expected of them.
func (w *world) act() {
	n, other := pick(w, w.nodes...), pick(w, w.nodes...)
	if !n.Up() {
		return
	}
	try := func(deed string, do func() error) {
		n.Do(func() { w.log("m%d %s: %v", n.number, deed, do()) })
	}
	switch marker := pick(w, "camp", "Camp", "clue"); w.rand.IntN(12) {
	case 0, 1:
		w.send(n, nil)
	case 2:
		w.send(n, other)
	case 3:
		for range pick(w, 0, 0, 0, 25) {
			w.send(n, nil)
		}
	case 4:
		try("raises SOS", func() error {
			defer func() { n.inSOS = append(n.inSOS, n.Member.LastBeacon()) }()
			return n.Member.RaiseSOS(0, "")
		})
	case 5:
		try("cancels", func() error { return n.Member.CancelSOS(0) })
	case 6:
		try("answers", func() error { return n.Member.AnswerSOS(other.Crew.Name, "") })
	case 7:
		try("marks", func() error { return n.Member.Mark(marker, w.place()) })
	case 8:
		try("unmarks", func() error { return n.Member.Unmark(marker) })
	default:
		w.move(n)
	}
}

// burst has everyone who is up send the crew a text, at the same instant or
// within a short while.
func (w *world) burst() {
	within := pick(w, 0, 10*time.Second, 2*time.Minute)
	w.log("burst within %v", within)
	for _, n := range w.nodes {
		w.clock.After(w.upTo(within), func() {
			if n.Up() {
				w.send(n, nil)
			}
		})
	}
}

func (w *world) place() beacons.Position {
	return beacons.Position{Lat: 46 + w.rand.Float64()/10, Lon: 8 + w.rand.Float64()/10}
}

func (w *world) move(n *node) {
	n.Do(func() {
		if _, err := n.Member.Report(0, beacons.Fix{Position: w.place()}, true); err != nil {
			w.fail("m%d cannot report a fix: %w", n.number, err)
		}
	})
}

// send writes a text that is like no other, to the crew if to is nil.
func (w *world) send(from, to *node) {
	w.written++
	t := text{from: from, to: to, words: fmt.Sprint("text ", w.written, strings.Repeat(".", pick(w, 0, 0, 0, 0, 10, 150, 600)))}
	var name string
	if to != nil {
		name = to.Crew.Name
	}
	from.Do(func() {
		id, err := from.Member.Send(name, t.words)
		if w.log("m%d sends %.12s to %q: %v", from.number, id, name, err); err == nil {
			w.drafts[id] = t
		}
	})
}
