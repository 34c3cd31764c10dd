package mvds

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// The two ends of the recordings, and how the reference was set up in them.
const (
	posseName, referenceName transport.PeerID = "posse", "reference"

	referenceTick  = 300 * time.Millisecond
	referenceSends = 15 // of one record, after which it gives up
)

// patience is how long we may take to settle. It is far beyond our timers, so that
// they can be tuned.
const patience = 24 * time.Hour

// recording is what passed between posse and a live reference node over a lossy link.
type recording struct {
	Name, Mode string
	Messages   []struct {
		vectorMessage
		Tick int
		From transport.PeerID
		Held bool // the reference had it from the start
	}
	Frames []struct {
		Tick    int
		From    transport.PeerID
		Dropped bool
		Hex     hexBytes
	}
}

func onEveryRecording(t *testing.T, scenario func(*testing.T, recording)) {
	t.Parallel()
	recordings := readVectors[struct{ Exchanges []recording }](t, "exchanges_lossy.json").Exchanges
	require.Len(t, recordings, 7)
	for _, r := range recordings {
		t.Run(r.Name, func(t *testing.T) { scenario(t, r) })
	}
}

func (r recording) mode() Mode {
	if r.Mode == "interactive" {
		return InteractiveMode
	}
	return BatchMode
}

func (r recording) writtenBy(authors ...transport.PeerID) (list []Message) {
	for _, v := range r.Messages {
		if m, ok := v.ours(); ok && slices.Contains(authors, v.From) {
			list = append(list, m)
		}
	}
	return list
}

func decodeRFC(t *testing.T, data []byte) sent {
	p, err := wire.RFC{}.Decode(data)
	require.NoError(t, err)
	require.Zero(t, p.Malformed)
	return sent{Payload: p}
}

// facingReference returns a core whose only peer is the reference.
func facingReference(t *testing.T, mode Mode) *member {
	return newWorld(t, direct).add(Config{Self: posseName, Mode: mode}, posseName, referenceName)
}

// assertInStep checks that a core has stored each message once, knows that the
// reference holds it, and has nothing more to say.
func assertInStep(t *testing.T, m *member, messages []Message) {
	var want []string
	for _, msg := range messages {
		want = append(want, string(msg.Body))
	}
	assert.ElementsMatch(t, want, m.stored)
	assert.Empty(t, slices.DeleteFunc(idsOf(messages), func(id ID) bool { return slices.Contains(m.Holders(id), referenceName) }), "not acked")
	assert.Zero(t, m.Stats().Pending)
	assert.Zero(t, m.Stats().Malformed)
	assert.Zero(t, tally(m.w.run(time.Hour), "message")+claims(m.w.log), "records sent after the end")
}

// The reference acks a MESSAGE and nothing else. So each of its recorded acks, lost
// or not, is played only once we have sent that message anew, however long we take.
func TestReplayOfTheReference(t *testing.T) {
	onEveryRecording(t, func(t *testing.T, r recording) {
		m := facingReference(t, r.mode())
		m.PeerUp(0, referenceName)
		m.append(r.writtenBy(posseName)...)
		requested, unanswered, acked := map[ID]bool{}, map[ID]bool{}, map[ID]bool{}
		run := func(d time.Duration) (acks []ID) {
			for _, f := range m.w.run(d) {
				for _, msg := range f.Messages {
					unanswered[ID(msg.ID())] = true
				}
				for _, id := range f.ids(wire.Offer) {
					require.False(t, requested[id], "offered after it was requested: %s", id)
				}
				acks = append(acks, f.ids(wire.Ack)...)
			}
			return acks
		}
		run(referenceTick)

		lostAcks := 0
		for _, f := range r.Frames {
			if f.From != referenceName {
				continue
			}
			said := decodeRFC(t, f.Hex)
			for _, id := range said.ids(wire.Ack) {
				for end := m.w.now + patience; !unanswered[id] && !acked[id]; run(referenceTick) {
					require.Less(t, m.w.now, end, "the ack at tick %d answers a message that we do not send: %s", f.Tick, id)
				}
			}
			for _, id := range said.ids(wire.Ack) {
				unanswered[id], acked[id] = false, acked[id] || !f.Dropped
				if !acked[id] {
					lostAcks++
				}
			}
			if f.Dropped {
				continue
			}
			for _, id := range said.ids(wire.Request) {
				requested[id] = true
			}
			m.receive(0, transport.Frame{From: referenceName, Data: f.Hex})
			acks := run(referenceTick)
			for _, msg := range said.Messages {
				assert.Contains(t, acks, ID(msg.ID()), "every copy earns an ack")
			}
		}
		if len(r.writtenBy(posseName)) > 0 && !r.Messages[0].Held {
			assert.Positive(t, lostAcks, "the recording must lose an ack that matters")
		}
		assertInStep(t, m, r.writtenBy(posseName, referenceName))
	})
}

// standIn answers as the recordings show that the reference does. Above all, it
// says nothing to an offer of a message that it holds.
type standIn struct {
	mode    Mode
	now     int // in ticks
	holds   map[ID]Message
	acks    []ID
	repeats []*repeated
	gaveUp  int
}

// repeated is a record that is sent until the peer shows that it holds the message.
type repeated struct {
	wire.Payload
	id         ID
	due, sends int
}

func newStandIn(mode Mode) *standIn { return &standIn{mode: mode, holds: map[ID]Message{}} }

func (s *standIn) repeat(id ID, p wire.Payload) {
	s.repeats = append(s.repeats, &repeated{Payload: p, id: id, due: s.now + 1})
}

func (s *standIn) stop(id ID) {
	s.repeats = slices.DeleteFunc(s.repeats, func(r *repeated) bool { return r.id == id })
}

func (s *standIn) write(m Message) {
	id, p := m.ID(), carrying(m)
	if s.mode == InteractiveMode {
		p = claiming(wire.Offer, id)
	}
	s.holds[id] = m
	s.repeat(id, p)
}

func (s *standIn) hear(f sent) {
	for _, id := range f.ids(wire.Ack) {
		s.stop(id)
	}
	for _, id := range f.ids(wire.Request) {
		if m, ok := s.holds[id]; ok {
			s.repeat(id, carrying(m))
		}
	}
	for _, id := range f.ids(wire.Offer) {
		if _, ok := s.holds[id]; !ok {
			s.repeat(id, claiming(wire.Request, id))
		}
	}
	for _, m := range f.Messages {
		id := ID(m.ID())
		s.holds[id], s.acks = Message{GroupID(m.Group), m.Timestamp, m.Body}, append(s.acks, id)
		s.stop(id)
	}
}

// tick ends a tick, and returns the frame that leaves, which may be empty.
func (s *standIn) tick() []byte {
	p := claiming(wire.Ack, s.acks...)
	s.repeats = slices.DeleteFunc(s.repeats, func(r *repeated) bool {
		if r.due == s.now {
			p.Claims, p.Messages = append(p.Claims, r.Claims...), append(p.Messages, r.Messages...)
			r.sends++
			r.due += 2 * r.sends
		}
		if r.sends == referenceSends {
			s.gaveUp++
		}
		return r.sends == referenceSends
	})
	s.now, s.acks = s.now+1, nil
	return wire.RFC{}.Encode(&p)
}

// Given what the reference was given, the stand-in sends the same bytes in the same
// ticks, and is silent when the reference was.
func TestStandInMatchesTheReference(t *testing.T) {
	onEveryRecording(t, func(t *testing.T, r recording) {
		s := newStandIn(r.mode())
		for tick := range r.Frames[len(r.Frames)-1].Tick + 1 {
			for _, v := range r.Messages {
				if m, _ := v.ours(); v.Held {
					s.holds[m.ID()] = m
				} else if v.Tick == tick && v.From == referenceName {
					s.write(m)
				}
			}
			var want []byte
			for _, f := range r.Frames {
				switch {
				case f.Tick != tick:
				case f.From == referenceName:
					want = f.Hex
				case !f.Dropped:
					s.hear(decodeRFC(t, f.Hex))
				}
			}
			got := s.tick()
			require.True(t, bytes.Equal(want, got), "tick %d: want %x, got %x", tick, want, got)
		}
		assert.Empty(t, s.repeats)
	})
}

// Both ends write a message each tick, and lose 30% of their frames.
func TestLossyLinkToTheStandIn(t *testing.T) {
	t.Parallel()
	const loss, each = 0.3, 100
	for name, tc := range map[string]struct {
		mode          Mode
		restart, held bool
	}{
		"batch":                     {mode: BatchMode},
		"interactive":               {mode: InteractiveMode},
		"interactive, with restart": {mode: InteractiveMode, restart: true},
		"interactive, held already": {mode: InteractiveMode, held: true},
	} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				m, s, luck := facingReference(t, tc.mode), newStandIn(tc.mode), rand.New(rand.NewPCG(seed, 0))
				ours, theirs := texts("ours", each), texts("theirs", each)
				if tc.held {
					for _, msg := range ours {
						s.holds[msg.ID()] = msg
					}
				}
				busy := func() bool { return s.now < each || m.Stats().Pending+len(s.repeats) > 0 }
				for busy() && m.w.now < patience {
					if tc.restart && s.now == each/2 {
						m.restart()
					}
					if s.now < each {
						m.append(ours[s.now])
						s.write(theirs[s.now])
					}
					if data := s.tick(); len(data) > 0 && luck.Float64() >= loss {
						m.receive(0, transport.Frame{From: referenceName, Data: data})
					}
					for _, f := range m.w.run(referenceTick) {
						if luck.Float64() >= loss {
							s.hear(f)
						}
					}
				}
				assert.Len(t, s.holds, 2*each)
				assert.Zero(t, s.gaveUp+len(s.repeats), "records that we never answered")
				assertInStep(t, m, slices.Concat(ours, theirs))
			})
		}
	}
}
