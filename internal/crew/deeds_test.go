package crew_test

import (
	"bytes"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// What people do at a member, and what they see there.

// place returns a position some hundreds of metres north of the camp.
func place(hundreds float64) beacons.Position {
	return beacons.Position{Lat: 46.5 + hundreds*100/111195, Lon: 8.25}
}

// must does something that has to succeed, and waits for its commit.
func (m *member) must(deed func(*crew.Member) error) {
	m.w.Helper()
	m.Do(func() { require.NoError(m.w, deed(m.Member)) })
	m.w.run(50 * time.Millisecond)
}

// report gives a fix as a receiver would. Unlike the rest, it takes no time.
func (m *member) report(slot crew.Slot, fix beacons.Fix) {
	m.Do(func() {
		_, err := m.Member.Report(slot, fix, false)
		require.NoError(m.w, err)
	})
}

func (m *member) moveTo(at beacons.Position) {
	m.must(func(m *crew.Member) error {
		_, err := m.Report(0, beacons.Fix{Position: at}, true)
		return err
	})
}

func (m *member) say(to, words string) (id mvds.ID) {
	m.w.Helper()
	m.must(func(m *crew.Member) (err error) {
		id, err = m.Send(to, words)
		return err
	})
	return id
}

func (m *member) addTracker(name string) (slot crew.Slot) {
	m.must(func(m *crew.Member) (err error) {
		slot, err = m.AddTracker(name)
		return err
	})
	return slot
}

func (m *member) raise(text string) {
	m.must(func(m *crew.Member) error { return m.RaiseSOS(0, text) })
}

func (m *member) cancel() { m.must(func(m *crew.Member) error { return m.CancelSOS(0) }) }

func (m *member) mark(name string, at beacons.Position) {
	m.must(func(m *crew.Member) error { return m.Mark(name, at) })
}

func (m *member) people() (people []crew.Person) {
	m.Do(func() { people = m.Member.People() })
	return people
}

// sees returns the person with a name, or the zero Person.
func (m *member) sees(name string) crew.Person {
	for _, p := range m.people() {
		if p.Name == name {
			return p
		}
	}
	return crew.Person{}
}

func (m *member) names() (names []string) {
	for _, p := range m.people() {
		names = append(names, p.Name)
	}
	return names
}

// seesAt reports whether someone is at a place, to within a beacon's rounding.
func (m *member) seesAt(name string, at beacons.Position) bool {
	fix := m.sees(name).Fix
	return fix != nil && fix.DistanceM(at) < 2
}

func (m *member) awaitAt(name string, at beacons.Position) {
	m.w.Helper()
	m.w.until(m.Crew.Name+" sees "+name+" arrive", func() bool { return m.seesAt(name, at) })
}

func (m *member) awaitSOS(name string, raised bool) time.Duration {
	m.w.Helper()
	return m.w.until(m.Crew.Name+" has the SOS state of "+name, func() bool { return (m.sees(name).SOS != nil) == raised })
}

func (m *member) await(id mvds.ID) {
	m.w.Helper()
	m.w.until(m.Crew.Name+" holds the message", func() bool { return m.Member.Holds(id) })
}

func (m *member) awaitDelivery(id mvds.ID) {
	m.w.Helper()
	m.w.until("the text is delivered", func() bool { return m.text(id).Delivered })
}

func (m *member) records() (records []mvds.Record) {
	for r, err := range m.Store.Scan(0) {
		require.NoError(m.w, err)
		records = append(records, r)
	}
	return records
}

// record returns the stored message with an ID.
func (m *member) record(id mvds.ID) mvds.Record {
	records := m.records()
	i := slices.IndexFunc(records, func(r mvds.Record) bool { return r.ID == id })
	require.GreaterOrEqual(m.w, i, 0, "%s does not hold the message", m.Crew.Name)
	return records[i]
}

func (m *member) text(id mvds.ID) crew.Text {
	t, _ := m.Member.Text(m.record(id))
	return t
}

// reads returns the words of every text that the member can read.
func (m *member) reads() (words []string) {
	for _, r := range m.records() {
		if t, ok := m.Member.Text(r); ok {
			words = append(words, t.Text)
		}
	}
	return words
}

// backup copies the machine's disk, and returns a way to start from that copy.
func (m *member) backup() (restore func()) {
	putBack := m.Backup()
	return func() {
		putBack()
		start(m)
	}
}

func carrying(words string) func(transport.Frame) bool {
	return func(f transport.Frame) bool { return bytes.Contains(f.Data, []byte(words)) }
}

// numbered returns the member's own frames that take a counter and say something.
func (m *member) numbered(frames []transport.Frame) []transport.Frame {
	return slices.DeleteFunc(slices.Clone(frames), func(f transport.Frame) bool { return f.Brief || f.From != m.Member.Name() || len(f.Data) == 0 })
}

// beaconsOf returns a source's beacons among some frames.
func beaconsOf(source beacons.Source, frames []transport.Frame) (found []beacons.Beacon) {
	for _, f := range frames {
		if b, err := beacons.Parse(f.Data); f.Brief && err == nil && b.Source == source {
			found = append(found, b)
		}
	}
	return found
}

func (m *member) short() beacons.Source { return m.people()[0].Short }
