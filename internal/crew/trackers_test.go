package crew_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

func (m *member) removeTracker(slot crew.Slot) {
	m.must(func(m *crew.Member) error { return m.RemoveTracker(slot) })
}

func TestANewPhoneAfterARestoreIsNobodyElse(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	restore := ana.backup()
	const phones = 60 // Some of the new ones then fall in the slots of the lost.
	lost := map[string]string{}
	for i := range phones {
		name := fmt.Sprint("lost ", i)
		ana.report(ana.addTracker(name), beacons.Fix{Position: place(1)})
		bo.awaitAt(name, place(1))
		lost[bo.sees(name).ID] = name
	}
	bo.Crash()
	w.run(time.Hour)
	restore()
	for i := range phones {
		ana.addTracker(fmt.Sprint("new ", i))
	}
	start(bo)
	w.run(time.Hour)
	bo.restart()

	require.Less(t, len(bo.people()), 2+2*phones)
	assert.Equal(t, ana.names()[1:], append([]string{"bo"}, bo.names()[2:]...))
	for i := range phones {
		p := bo.sees(fmt.Sprint("new ", i))
		require.NotEmpty(t, p.ID)
		assert.NotContains(t, lost, p.ID)
		assert.Nil(t, p.Fix)
	}
	for id, name := range lost {
		assert.Equal(t, name, bo.Member.TrackName(id))
	}
}

func TestSlotsDoNotRunOut(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	names := map[string]string{}
	for i := range 300 {
		name := fmt.Sprint("phone ", i)
		slot := ana.addTracker(name)
		w.run(time.Second)
		require.Nil(t, bo.sees(name).Fix)
		ana.report(slot, beacons.Fix{Position: place(float64(i))})
		bo.awaitAt(name, place(float64(i)))
		id := bo.sees(name).ID
		require.NotContains(t, names, id)
		names[id] = name
		ana.must(func(m *crew.Member) error { return m.ShareStretch(id, w.date(), []byte(name)) })
		ana.removeTracker(slot)
	}
	w.run(time.Minute)
	bo.restart()
	assert.Equal(t, []string{"bo", "ana"}, bo.names())
	assert.Equal(t, 1, bo.Member.ViewSize())
	stretches := 0
	for _, r := range bo.records() {
		if key, data, ok := bo.Member.Stretch(r); ok {
			stretches++
			assert.Equal(t, names[key], string(data))
			assert.Equal(t, names[key], bo.Member.TrackName(key))
		}
	}
	assert.Equal(t, 300, stretches)

	for i := range 255 {
		ana.addTracker(fmt.Sprint("at once ", i))
	}
	_, err := ana.Member.AddTracker("one more")
	assert.ErrorContains(t, err, "255 trackers")
}

func TestRemovedTrackersDoNotCountAgainstTheCap(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.Crash()
	for i := range 5 {
		key := keyOf(fmt.Sprint(i))
		ana.inject("any", ana.Member.ForgeProfile(key, fmt.Sprint("m", i)))
		for slot := range byte(255) {
			ana.inject("any", ana.Member.Forge(key, key, crew.KindTracker, 2, append([]byte{slot + 1, 1, 0}, "gone"...)))
		}
		w.run(time.Second)
	}
	require.Greater(t, len(ana.records()), crew.MaxSources)
	ana.addTracker("phone")
	assert.Len(t, ana.people(), 8)
}

// Silent phones keep every budget for repairs spent.
func TestSilentPhonesStarveNobodyBeyondTheHopLimit(t *testing.T) {
	w := newWorld(t)
	for i := range 6 {
		w.add(fmt.Sprint("m", i), radio)
	}
	line(w.members...)
	w.meet(w.members...)
	first, last := w.members[0], w.members[5]
	for i := range 12 {
		m := w.members[i%6]
		if slot := m.addTracker(fmt.Sprint("phone ", i)); i%3 > 0 {
			m.report(slot, beacons.Fix{Position: place(9)})
		}
	}
	w.run(12 * time.Hour)
	for i := range 3 {
		first.moveTo(place(float64(i)))
		last.awaitAt("m0", place(float64(i)))
	}
}
