package crew_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

func stranger(n int) beacons.Beacon {
	return beacons.Beacon{Source: beacons.Source(n), TS: 1, Fix: &beacons.Fix{Position: place(1)}}
}

func (m *member) stateSize() int {
	state, err := m.Store.State()
	require.NoError(m.w, err)
	return len(state)
}

func TestOutsidersFillNoTable(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", radio|ip)
	for i := range 11 {
		w.add(fmt.Sprint("m", i), ip)
	}
	w.meet(w.members...)
	w.run(time.Second)
	names, peers, state := ana.names(), ana.Member.Stats().Peers, ana.stateSize()

	for n := range 5000 {
		name := []byte{2, byte(n >> 8), byte(n)}
		outsider := w.flood([32]byte(append(name, make([]byte, 29)...)))
		frame := transport.Frame{From: transport.PeerID(name), Data: stranger(n).Bytes(), Brief: n%2 == 0, Far: true}
		packet, _ := outsider.Next(0, &script{out: []transport.Frame{frame}})
		ana.Hear(packet)
	}
	dropped := ana.Flood.Stats(w.clock.Now())
	assert.EqualValues(t, 5000, dropped.Foreign+dropped.Damaged)

	for _, m := range w.members[1:] {
		ana.awaitDelivery(ana.say(m.Crew.Name, "still there?"))
	}
	assert.Equal(t, names, ana.names())
	assert.Equal(t, peers, ana.Member.Stats().Peers)
	assert.Equal(t, state, ana.stateSize())
	assert.Equal(t, 11, ana.Member.ViewSize())
}

func TestStrangersInTheViewAreCapped(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.moveTo(place(2))
	ana.awaitAt("bo", place(2))
	bo.Crash()
	for n := range 5000 {
		b := stranger(n)
		b.Carried = true
		ana.injectBeacon(b)
	}
	w.run(time.Second)
	assert.InDelta(t, crew.MaxStrangers, ana.Member.ViewSize(), 2)
	assert.InDelta(t, crew.MaxStrangers, ana.stateSize(), 3)
	assert.True(t, ana.seesAt("bo", place(2)), "a member is never pushed out")
}

func TestStrangersDoNotKeepANewcomerOut(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", radio|ip)
	start(ana)
	for n := range 2500 {
		ana.hearBeacon(stranger(n))
	}
	cy := w.add("cy", ip)
	start(cy)
	w.run(10 * time.Second)
	assert.Contains(t, ana.names(), "cy")
}

func TestTheRosterIsCapped(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.Crash()
	var profiles []mvds.Message
	for i := range crew.MaxSources + 50 {
		profiles = append(profiles, ana.Member.ForgeProfile(keyOf(fmt.Sprint(i)), fmt.Sprint("m", i)))
	}
	ana.inject("any", profiles[1:]...)
	w.run(time.Second)
	assert.Equal(t, crew.MaxSources, len(ana.people()))
	_, err := ana.Member.Judge(profiles[0])
	assert.ErrorContains(t, err, "the limit")
	_, err = ana.Member.AddTracker("one more")
	assert.ErrorContains(t, err, "the limit")
	assert.Equal(t, "bo", ana.text(ana.say("bo", "you keep your place")).To)
}

func TestMessagesOfAnUnknownAuthorWaitUnackedAndCapped(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	key, stored := keyOf("di"), len(ana.records())
	const sent = 600
	for i := range uint64(sent) {
		ana.inject("any", ana.Member.Forge(key, key, crew.KindText, 2+i, []byte("who am I?")))
	}
	w.run(time.Minute)
	waiting := ana.Member.Stats().Waiting
	assert.Positive(t, waiting)
	assert.Less(t, waiting, sent)
	assert.Len(t, ana.records(), stored)

	ana.inject("any", ana.Member.ForgeProfile(key, "di"))
	w.run(time.Second)
	assert.Len(t, ana.reads(), waiting)
}

func TestAKindFromALaterReleaseIsCarried(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(ip, radio|ip, radio)
	const later = 200
	honest := ana.Member.Forge(ana.Crew.Key, ana.Crew.Key, later, 9, []byte("a photo"))
	forged := ana.Member.Forge(ana.Crew.Key, cy.Crew.Key, later, 10, []byte("a photo"))
	gateway.inject(ana.Member.Name(), honest, forged)
	cy.await(honest.ID())
	assert.False(t, gateway.Member.Holds(forged.ID()))
	cy.restart()
	assert.True(t, cy.Member.Holds(honest.ID()))
	assert.Empty(t, cy.reads())
}
