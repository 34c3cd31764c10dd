package exchange

import (
	"math"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// link is one transport: what it can carry, and when it should next pull.
type link struct {
	*env
	id        int
	shared    bool // every neighbour hears every frame
	multihop  bool // peers relay far frames, so not all are neighbours
	addressed bool // a frame can also go to one neighbour alone
	maxFrame  int
	codec     wire.Codec
	rules     pacing.Rules

	frameAirtime time.Duration // as of the latest pull
	load         float64       // the same
	metered      bool          // it counts the airtime used, so the gate applies
	beat         time.Duration // how often peers are expected to speak
	wakeAt       time.Duration
}

func newLink(v *env, id int, m transport.Medium) *link {
	rules := pacing.For(m)
	l := &link{env: v, id: id, shared: m.Shared, addressed: m.Addressed && m.Shared && !m.Radio, maxFrame: m.MaxFrame, codec: wire.RFC{MaxFrame: m.MaxFrame}, rules: rules, beat: rules.DefaultBeat()}
	if m.Radio {
		l.shared, l.multihop, l.maxFrame, l.codec = true, true, transport.RadioFrame, compactCodec(v.catalog)
	}
	return l
}

func compactCodec(c *catalog.Catalog) (codec wire.Compact) {
	for _, g := range c.Groups() {
		codec.Groups = append(codec.Groups, g.ID)
	}
	if home := c.Home(); home != nil {
		codec.Home = &home.ID
	}
	return codec
}

// noteGroups is called when the catalog's groups have changed.
func (l *link) noteGroups() {
	if l.multihop {
		l.codec = compactCodec(l.catalog)
	}
}

// wakeBy asks for a pull no later than the given time.
func (l *link) wakeBy(at time.Duration) { l.wakeAt = min(l.wakeAt, at) }

// reached reports whether a time has come. If not, it asks for a pull then.
func (l *link) reached(at time.Duration) bool {
	if at > l.now {
		l.wakeBy(at)
	}
	return at <= l.now
}

// takeWake reports whether the link should pull now. It then pulls until there
// is nothing left, which sets the next time.
func (l *link) takeWake() bool {
	due := l.wakeAt <= l.now
	if due {
		l.wakeAt = pacing.Never
	}
	return due
}

// startPull forgets the time of the next pull: each part that still waits for
// something asks again.
func (l *link) startPull(room transport.Room) {
	l.frameAirtime, l.load, l.metered, l.wakeAt = room.Turn, room.Load, room.Used > 0, pacing.Never
	if l.rules.SavesAirtime() && room.Turn == 0 { // Its waits are counted in frames, and must not be zero.
		l.frameAirtime = l.retry / 10
	}
}

func (l *link) setBeat(beat time.Duration) { l.beat = beat }

// isNew reports whether a span is the instant of a new message: one that few others
// are about as new as. The messages of a burst count as a backlog from the start.
// Off the radio none is, because a new message is acked there by its ID.
func (l *link) isNew(set *catalog.Set, span wire.Span) bool {
	const few, burstFrames = 4, 80
	if !span.IsInstant() || !l.multihop {
		return false
	}
	burst := int64(l.frames(burstFrames)/time.Second) + 1
	recent := 0
	for range set.Newest(wire.Span{First: max(span.First, math.MinInt64+burst) - burst, Last: math.MaxInt64}) {
		if recent++; recent > few {
			return false
		}
	}
	return true
}

// spanPriority returns the priority of the pulls of a span, and of their answers.
func (l *link) spanPriority(set *catalog.Set, span wire.Span) transport.Priority {
	if l.isNew(set, span) {
		return transport.Normal
	}
	return transport.History
}

// frames returns the airtime of a number of full frames.
func (l *link) frames(n float64) time.Duration { return time.Duration(n * float64(l.frameAirtime)) }

// digest returns our digest of a span, for whoever hears it. It leaves out the time
// before our horizon, or we would seem to have lost what we pruned.
func (l *link) digest(set *catalog.Set, span wire.Span) wire.Digest {
	span = span.From(set.Group.Horizon())
	return wire.Digest{Group: set.Group.ID, Heavy: set.Heavy(), Answer: true, To: l.catalog.Self().Name, Span: span, Summary: set.Summarize(span)}
}

// roster returns the names over which a group's holder sets are bitmaps.
func (l *link) roster(g *catalog.Group) wire.Roster {
	if l.multihop {
		return g.Roster().OnRadio()
	}
	return g.Roster()
}

// carries reports whether a set's messages travel on this link.
func (l *link) carries(s *catalog.Set) bool { return !l.rules.SavesAirtime() || !s.Heavy() }

// takes reports whether a message is small enough for this link.
func (l *link) takes(m wire.Message, live bool) bool {
	if live {
		return !l.multihop || l.codec.MessageSize(m) <= l.maxFrame
	}
	return !l.multihop || len(m.Body) <= wire.MaxRadioBody(m.Timestamp)
}

// fragments returns how many fragments carry e, or 0 if it goes whole.
func (l *link) fragments(e *catalog.Entry) int { return l.codec.Fragments(e.Timestamp, int(e.Size)) }

// backlog returns how many messages p lacks, of those that this link carries.
func (l *link) backlog(p *catalog.Peer) (n int) {
	for _, s := range l.catalog.Sets() {
		if l.carries(s) {
			n += p.Lacking(s)
		}
	}
	return n
}

// cost returns how much of the send window e takes.
func (l *link) cost(e *catalog.Entry) int { return l.rules.Cost(int(e.Size)) }

// find looks up an ID that came on this link. If it is a short ID that several
// entries share, e is nil although known is true.
func (l *link) find(id wire.ID) (e *catalog.Entry, known bool) {
	if id.IsShort() {
		e, known = l.catalog.FindShort(id.Short())
	} else {
		e = l.catalog.Find(id)
	}
	return e, known || e != nil
}

// overflows reports whether a queue of this length is full, and counts a drop if so.
func (l *link) overflows(length int) bool {
	full := length >= l.rules.MaxQueued()
	if full {
		l.drops.Overflow++
	}
	return full
}
