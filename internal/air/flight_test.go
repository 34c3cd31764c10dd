package air

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// longest is the airtime of a full packet.
var longest = quick.Airtime(meshcore.MaxPacket)

// bare is a device without a socket, which would stop synctest's clock.
type bare struct{}

func (bare) tunedTo(meshcore.Settings) bool { return true }
func (bare) hear(Transmission)              {}

// inBubble runs a test on a virtual clock, with a line of three stations whose
// ends are hidden from each other.
func inBubble(t *testing.T, test func(t *testing.T, a watched, ann, bo, cy *Station)) {
	synctest.Test(t, func(t *testing.T) {
		a := watch(t, Config{})
		ann, bo, cy := a.station("ann"), a.station("bo"), a.station("cy")
		a.Link(ann, bo, cy)
		test(t, a, ann, bo, cy)
	})
}

func (w watched) station(name string) *Station {
	s := &Station{air: w.Air, name: name, device: bare{}}
	w.add(s)
	return s
}

// blurt has a station send a full packet after a delay, without listening.
func (w watched) blurt(s *Station, after time.Duration, settings meshcore.Settings) {
	w.running.Go(func() {
		w.wait(after)
		s.transmit(make([]byte, meshcore.MaxPacket), settings, func() {})
	})
}

func (w watched) next(from string, heardBy, collidedAt []string) {
	w.t.Helper()
	tx := <-w.log
	assert.Equal(w.t, from, tx.From)
	assert.Equal(w.t, heardBy, tx.HeardBy, "heard by")
	assert.Equal(w.t, collidedAt, tx.CollidedAt, "collided at")
}

func TestOverlapLosesBothPacketsOnlyWhereBothAreHeard(t *testing.T) {
	inBubble(t, func(_ *testing.T, a watched, ann, _, cy *Station) {
		a.Link(cy, a.station("dee"))
		a.blurt(ann, 0, quick)
		a.blurt(cy, longest-1, quick)
		a.next("ann", nil, []string{"bo"})
		a.next("cy", []string{"dee"}, []string{"bo"})
	})
}

func TestPacketsBackToBackBothArrive(t *testing.T) {
	inBubble(t, func(_ *testing.T, a watched, ann, _, cy *Station) {
		a.blurt(ann, 0, quick)
		a.blurt(cy, longest, quick)
		a.next("ann", []string{"bo"}, nil)
		a.next("cy", []string{"bo"}, nil)
	})
}

func TestAnotherChannelDoesNotInterfere(t *testing.T) {
	inBubble(t, func(_ *testing.T, a watched, ann, _, cy *Station) {
		elsewhere := quick
		elsewhere.FrequencyHz += 1e6
		a.blurt(ann, 0, quick)
		a.blurt(cy, 1, elsewhere)
		a.next("ann", []string{"bo"}, nil)
		a.next("cy", []string{"bo"}, nil)
	})
}

func TestAStationIsDeafWhileItSends(t *testing.T) {
	inBubble(t, func(_ *testing.T, a watched, ann, bo, _ *Station) {
		a.blurt(ann, 0, quick)
		a.blurt(bo, longest/2, quick)
		a.next("ann", nil, []string{"bo"})
		a.next("bo", []string{"cy"}, []string{"ann"})
	})
}
