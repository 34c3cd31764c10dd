package storm

import (
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// act has someone do something. Some deeds are refused, such as writing to a
// member not yet known, and then nothing is expected of them.
func (w *world) act() {
	n, other := pick(w, w.nodes...), pick(w, w.nodes...)
	if !n.Up() {
		return
	}
	try := func(deed string, do func() error) { w.try(n, deed, do) }
	switch marker := pick(w, "camp", "Camp", "clue"); w.rand.IntN(16) {
	case 0, 1:
		w.send(n, nil)
	case 2:
		w.send(n, other)
	case 3:
		for range pick(w, 0, 0, 0, 25) {
			w.send(n, nil)
		}
	case 4:
		w.raise(n, w.anyOwn(n))
	case 5:
		p := w.anyOwn(n)
		try("cancels", func() error { delete(n.calls, p.ID); delete(n.calling, p.ID); return n.Member.CancelSOS(p.Slot) })
	case 6:
		try("answers", func() error { return n.Member.AnswerSOS(pick(w, n.Member.People()...).ID, "") })
	case 9:
		w.written++
		try("adds a tracker", func() error { _, err := n.Member.AddTracker(fmt.Sprint("phone ", w.written)); return err })
	case 10:
		try("removes a tracker", func() error { return n.Member.RemoveTracker(w.anyOwn(n).Slot) })
	case 11, 12:
		w.report(n, w.anyOwn(n))
	case 7:
		edit := crew.MarkerEdit{Name: marker, At: new(w.place()), New: pick(w, false, true), Note: pick(w, nil, new(fmt.Sprint(n.number)))}
		try("marks", func() error { _, err := n.Member.EditMarker(edit); return err })
	case 13:
		w.plan(n, marker)
	case 8:
		try("unmarks", func() error { return n.Member.Unmark(marker) })
	default:
		w.move(n)
	}
}

// plan has a node draw, assign or delete a line.
func (w *world) plan(n *node, name string) {
	edit := crew.ShapeEdit{Name: name, Assignment: crew.Assignment{Status: new(pick[crew.Status](w, "searching", "done"))}}
	if line, err := (crew.Outline{Points: []beacons.Position{w.place(), w.place()}}).Fit(); err == nil {
		edit.Outline = pick(w, nil, &line)
	}
	if w.rand.IntN(5) == 0 {
		w.try(n, "deletes a line", func() error { return n.Member.DeleteShape(name) })
	} else {
		w.try(n, "plans", func() error { _, err := n.Member.EditShape(edit); return err })
	}
}

// try has a node do a deed, if it is up.
func (w *world) try(n *node, deed string, do func() error) {
	if n.Up() {
		n.Do(func() { w.log("m%d %s: %v", n.number, deed, do()) })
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

// anyOwn picks the member itself or one of its trackers.
func (w *world) anyOwn(n *node) crew.Person {
	return pick(w, n.own()...)
}

func (w *world) move(n *node) { w.report(n, n.Member.People()[0]) }

func (w *world) report(n *node, p crew.Person) {
	at := w.place()
	w.reported[p.Name] = append(w.reported[p.Name], at)
	w.hide(n, at)
	n.Do(func() {
		if _, err := n.Member.Report(p.Slot, beacons.Fix{Position: at}, p.Slot == 0); err != nil {
			w.fail("m%d cannot report a fix: %w", n.number, err)
		}
	})
}

// raise makes a call whose text is like no other.
func (w *world) raise(n *node, p crew.Person) {
	w.written++
	words := fmt.Sprint("call ", w.written)
	n.Do(func() {
		if err := n.Member.RaiseSOS(p.Slot, words); err != nil {
			w.fail("m%d cannot raise an SOS: %w", n.number, err)
		}
		w.log("m%d raises %s for %s", n.number, words, p.Name)
		n.inSOS, n.calling[p.ID] = append(n.inSOS, n.Member.LastBeacon()), words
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
			t.id, t.under = id, w.secretOf(from)
			w.drafts[id], w.originals[t.words], from.staged.texts = t, id, append(from.staged.texts, t.words)
		}
	})
}
