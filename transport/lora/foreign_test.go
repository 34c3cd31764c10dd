package lora

import (
	"bytes"
	"crypto/sha256"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// otherNode is a Foreign that sends its queue, and then chat for ever if it is endless.
type otherNode struct {
	out, in []meshcore.Packet
	endless bool
	spare   bool // of the latest pull
	errs    []error
}

var chat = meshcore.Packet{Route: meshcore.Flood, Type: 2, Payload: make([]byte, 36)}

func (n *otherNode) Hear(p meshcore.Packet)          { n.in = append(n.in, p) }
func (n *otherNode) Ready() <-chan struct{}          { return nil }
func (n *otherNode) Sent(_ time.Duration, err error) { n.errs = append(n.errs, err) }

func (n *otherNode) Pull(spare bool) (p meshcore.Packet, ok bool) {
	if n.spare = spare; len(n.out) == 0 {
		return chat, n.endless
	}
	p, n.out = n.out[0], n.out[1:]
	return p, true
}

func (s *station) share(n *otherNode) *otherNode {
	s.foreign.node = n
	return n
}

func isChat(packet []byte) bool { return bytes.Equal(packet, chat.Bytes()) }

func TestAForeignNodeHearsAllThatIsNotOurs(t *testing.T) {
	ann, bob, _ := stations(t)
	other := ann.share(&otherNode{})
	ours := bob.send(near("hello"))
	var twin [16]byte // of a channel with the same name as ours
	for i := 0; sha256.Sum256(twin[:])[0] != parse(t, ours).Payload[0]; i++ {
		twin[0], twin[1] = byte(i), byte(i>>8)
	}
	theirs := [][]byte{
		chat.Bytes(),
		flooded(meshcore.NewChannel([16]byte{9}).Seal(0xffff, []byte("x"))),
		flooded(meshcore.NewChannel(twin).Seal(0xffff, []byte("x"))),
	}
	assert.Empty(t, ann.relay(append(theirs, ours, []byte{0xff})...))
	require.Len(t, other.in, len(theirs))
	for i, p := range other.in {
		assert.Equal(t, theirs[i], p.Bytes())
	}
}

func TestForeignFloodsGetOurRegionAndHashSize(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{Region: "alps", HashSize: 3})
	direct := meshcore.Packet{Route: meshcore.Direct, Type: 2, HashSize: 2, Path: []byte{1, 2}, Payload: []byte("x")}
	long := meshcore.Packet{Route: meshcore.Flood, Type: 2, Payload: make([]byte, maxPacket-5)}
	other := ann.share(&otherNode{out: []meshcore.Packet{long, chat, direct}})
	scoped := chat.Scoped("alps")
	scoped.HashSize = 3
	assert.Equal(t, [][]byte{scoped.Bytes(), direct.Bytes()}, ann.rest())
	require.Len(t, other.errs, 1)
	assert.ErrorContains(t, other.errs[0], "over the most")
}

func TestForeignPacketsAreChargedAndGoLast(t *testing.T) {
	ann, bob, _ := stations(t)
	ann.share(&otherNode{endless: true})
	ann.hear(bob.send(far("to be relayed")))
	ann.out = []transport.Frame{far("text"), beacon(1), {Data: []byte("old"), Priority: transport.History}}
	before := ann.Stats(ann.now)
	for !isChat(ann.next(time.Minute)) {
		require.Less(t, ann.now, time.Minute)
		before = ann.Stats(ann.now)
	}
	assert.Empty(t, ann.out)
	assert.EqualValues(t, 1, before.Relayed)
	assert.Equal(t, before.Airtime+field.Airtime(chat.Len()), ann.Stats(ann.now).Airtime)

	ann.now += time.Minute
	require.False(t, isChat(ann.send(far("text"))))
	packet, wake := ann.Next(ann.now, ann)
	assert.Nil(t, packet, "it went while the text was being relayed")
	busy := ann.busy.at(wake)
	packet, _ = ann.Next(wake, ann)
	assert.True(t, isChat(packet))
	assert.Greater(t, ann.busy.at(wake), busy)
}

func TestForeignPacketsStopAtTheirShare(t *testing.T) {
	for _, duty := range []float64{0.01, 0.1} {
		ann := newStation(t, "ann", FloodConfig{})
		ann.duty = duty
		ann.restart(nil)
		other, airtime := ann.share(&otherNode{endless: true}), field.Airtime(chat.Len())
		var log logbook
		for ann.next(4*time.Hour) != nil {
			log = append(log, logbook{{ann.now - airtime, ann.now}}...)
			require.True(t, other.spare || len(log) > 1)
		}
		stats := ann.Stats(ann.now)
		assert.False(t, other.spare)
		assert.LessOrEqual(t, log.worstHour(), stats.Budget/5+airtime)
		assert.InDelta(t, foreignShare, float64(stats.Airtime)/float64(stats.Budget), 0.02)
	}
}

func TestForeignPacketsLeaveWhatIsKeptForTexts(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{})
	for s := ann.Stats(0); float64(s.Airtime) < liveCeiling*float64(s.Budget); s = ann.Stats(ann.now) {
		ann.send(near("x"))
	}
	ann.share(&otherNode{endless: true})
	assert.Empty(t, ann.rest())
	assert.NotNil(t, ann.send(far("a text still goes")))
	assert.True(t, isChat(ann.next(2*time.Hour)))
}

func TestForeignPacketsGetOutBesideBeaconsAndABacklog(t *testing.T) {
	t.Parallel()
	// A node that obeys the load: its beacons take what the foreign node leaves of 60% of the budget.
	run := func(endless bool) (beacons int, foreign float64) {
		ann := newStation(t, "ann", FloodConfig{})
		ann.share(&otherNode{endless: endless})
		least := 17 * field.Airtime(len(ann.send(beacon(-1))))
		for n, every := 0, least; ann.now < 4*time.Hour; n++ {
			ann.out = []transport.Frame{beacon(n)}
			for end := ann.now + every; ann.now < end; {
				if len(ann.out) == 0 {
					ann.out = []transport.Frame{{Data: make([]byte, transport.RadioFrame), Priority: transport.History}}
				}
				if isChat(ann.next(end)) && ann.now > 3*time.Hour {
					foreign += float64(field.Airtime(chat.Len())) / float64(ann.budget.limit)
				}
			}
			if ann.now > 3*time.Hour && (len(ann.out) == 0 || !ann.out[0].Brief) {
				beacons++
			}
			every = max(least, time.Duration(float64(every)*(0.99+0.01*ann.Stats(ann.now).Load)))
		}
		return beacons, foreign
	}
	alone, _ := run(false)
	beside, foreign := run(true)
	t.Logf("%d beacons an hour alone, %d beside a foreign node with %.2f of the budget", alone, beside, foreign)
	assert.Greater(t, foreign, 0.1)
	assert.Greater(t, beside, alone*7/10)
}
