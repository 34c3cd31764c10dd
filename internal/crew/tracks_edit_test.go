package crew_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/internal/crew"
)

const dogs = "0123456789abcdef/Dogs"

func (m *member) renameDogs(name string) {
	m.must(func(m *crew.Member) error { return m.RenameTrack(dogs, name) })
}

func (w *world) untilDogsAre(name string) {
	w.Helper()
	for _, m := range w.members {
		w.until(m.Crew.Name+" has "+name, func() bool { return m.Member.TrackName(dogs) == name })
	}
}

func TestATrackEditBeatsWhatItsAuthorHadSeenWhateverTheClock(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.setYear(2070)
	ana.renameDogs("first")
	w.untilDogsAre("first")
	bo.renameDogs("second")
	w.untilDogsAre("second")
	bo.renameDogs("third")
	w.untilDogsAre("third")
	ana.restart()
	assert.Equal(t, "third", ana.Member.TrackName(dogs))
}

func TestTrackEditsMadeApartEndTheSame(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	bo.Crash() // This parts the other two.
	cy.renameDogs("early")
	cy.renameDogs("early again")
	w.run(time.Minute)
	ana.renameDogs("late")
	w.run(time.Minute)
	start(bo)
	w.run(time.Hour)
	w.untilDogsAre("late")

	cy.must(func(m *crew.Member) error { return m.RemoveTrack(dogs) })
	w.untilDogsAre("")
	assert.True(t, ana.Member.Track(dogs).Removed)
}

// The first content replaces one edit, and names the track K9. The second has a bad name.
func TestTrackEditFormat(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	for count, content := range []string{
		"\x15" + dogs + "\x01\x11\x22\x33\x44\x55\x66\x77\x88" + "K9",
		"\x15" + dogs + "\x00" + "bad\nname",
	} {
		ana.inject("any", bo.Member.Forge(bo.Crew.Key, bo.Crew.Key, 10, uint64(9+count), []byte(content)))
		w.run(time.Minute)
		assert.Equal(t, "K9", ana.Member.TrackName(dogs))
	}
}
