package crew

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// These are our tuning. The protocol fixes none of them.
const (
	// repairShare is the share of a radio's time that a whole crew may spend on
	// repairs, and repairBurst how many repairs it may save up for.
	repairShare = 0.01
	repairBurst = 200
	// detailEvery is how often a source's detail is worth its bytes on a radio.
	detailEvery = 5 * time.Minute
)

// link sends beacons on one transport, and knows how often that transport can
// bear them. A beacon is either flooded to the whole crew, or sent only to our
// neighbours; sent to them because they may have missed it, it is a repair.
//
// ownSources and positions share the links, and change one only by its methods.
type link struct {
	core   *mvds.Core
	clock  *clock
	group  mvds.GroupID
	id     mvds.LinkID
	medium transport.Medium
	radio  bool
	via    Via

	beacons.Schedule
	up   bool // the transport has pulled, so the Schedule knows its airtime
	upAt time.Duration
	// shortAt is when a radio last had no airtime for history, which its Load leaves out.
	shortAt instant

	heard   transport.Frame // the last frame of any kind, less its data
	heardAt instant
	ownAt   instant // when our own beacons were last queued for all

	spent   float64 // repairs sent and not yet earned back, as of spentAt
	spentAt time.Duration
}

func newLink(core *mvds.Core, clock *clock, group mvds.GroupID, id mvds.LinkID, medium transport.Medium, cfg Config) *link {
	l := &link{core: core, clock: clock, group: group, id: id, medium: medium, radio: medium.Radio, via: ViaIP, Schedule: beacons.Schedule{Interval: cfg.Interval}}
	if l.radio {
		l.via = ViaRadio
	} else if slices.Contains(cfg.OwnLinks, id) {
		l.via = ViaLink
	}
	return l
}

// onPull takes the transport's airtime and load, and reports whether the link
// has just come up.
func (l *link) onPull(room transport.Room) (first bool) {
	l.Turn, l.Load = room.Turn, room.Load
	if l.radio && room.Floor > transport.History && room.Floor < transport.Urgent {
		l.shortAt = l.clock.instant()
	}
	if l.up {
		return false
	}
	l.up, l.upAt = true, l.clock.elapsed
	return true
}

func (l *link) onFrame(f transport.Frame) {
	f.Data = nil
	l.heard, l.heardAt = f, l.clock.instant()
}

// hasListeners reports whether anyone has been heard on the link recently.
func (l *link) hasListeners() bool {
	return l.clock.within(max(3*l.Every(), 10*time.Minute), l.heardAt)
}

// carriedLately reports whether a beacon is so recent that its source may not have missed one since.
func (l *link) carriedLately(at instant) bool { return l.clock.within(5*l.Every()/2, at) }

// noteOwnQueued records that our own beacons are on their way to all.
func (l *link) noteOwnQueued() { l.ownAt = l.clock.instant() }

// setSources sets how many sources share the link, which sets its interval. It
// goes by those heard, or by the roster until all have had time to be heard.
func (l *link) setSources(heard, inRoster int) {
	l.Sources = max(heard, inRoster)
	if l.clock.elapsed >= l.upAt+l.Least()+l.Every() {
		l.Sources = heard
	}
	l.core.SetBeat(l.id, l.Every())
}

// flood queues a beacon for the whole crew, to go within a random delay. A radio
// seldom carries a fix's detail: flood is given when it last did for this source,
// and returns that time updated.
func (l *link) flood(b beacons.Beacon, within time.Duration, detailAt instant) instant {
	if l.radio && hasDetail(b) {
		if l.Load > 1 || l.clock.within(max(detailEvery, 5*l.Least()), detailAt) {
			b = essentials(b)
		} else {
			detailAt = l.clock.instant()
		}
	}
	l.queue(b, mvds.Telling{Brief: true, Within: within})
	return detailAt
}

// sendToNeighbours queues a beacon that is not relayed, to go within a random delay.
// to is the one neighbour that needs it, or empty.
func (l *link) sendToNeighbours(b beacons.Beacon, to transport.PeerID, within time.Duration) {
	if l.radio {
		b = essentials(b)
	}
	l.queue(b, mvds.Telling{To: to, Within: within})
}

func hasDetail(b beacons.Beacon) bool { return b.Fix != nil && b.Fix.Detail != (beacons.Detail{}) }

// essentials returns a beacon without its detail, unless that says that the fix is poor.
func essentials(b beacons.Beacon) beacons.Beacon {
	if b.Fix == nil || b.Fix.AccuracyM != nil && *b.Fix.AccuracyM > beacons.PoorAccuracyM {
		return b
	}
	return b.Plain()
}

// queue replaces any beacon of the same source that is still queued.
func (l *link) queue(b beacons.Beacon, how mvds.Telling) {
	how.Key = queueKey(b.Source)
	l.core.Tell(l.id, mvds.Message{Group: l.group, Body: b.Bytes()}, how)
}

// queued reports whether a beacon of a source is waiting to be sent.
func (l *link) queued(s beacons.Source) bool { return l.core.Queued(l.id, queueKey(s)) }

// cancel drops a source's queued beacon, if there is one.
func (l *link) cancel(s beacons.Source) { l.core.Hush(l.id, queueKey(s)) }

func queueKey(s beacons.Source) string { return string(peerName(s)) }

// repair sends our neighbours a beacon that they may lack, and reports whether
// the budget allowed it.
func (l *link) repair(b beacons.Beacon) bool {
	if !l.chargeRepair() {
		return false
	}
	b.Carried = true
	l.sendToNeighbours(b, "", l.suppressionWindow())
	return true
}

// repairFor sends one neighbour, or all, a beacon that nobody else is about to.
func (l *link) repairFor(to transport.PeerID, b beacons.Beacon) {
	b.Carried = true
	l.sendToNeighbours(b, to, 0)
}

// isRepair reports whether a beacon that arrived in a frame was sent as a repair.
func isRepair(b beacons.Beacon, f transport.Frame) bool { return b.Carried && !f.Brief }

// repairPeriod is the wait before the same neighbours get the same repair again.
func (l *link) repairPeriod() time.Duration { return 10 * l.Every() }

// suppressionWindow is the time over which members with the same beacon spread
// their sends, so that the rest hear the first and cancel their own.
func (l *link) suppressionWindow() time.Duration {
	if l.radio {
		return l.Every()
	}
	return time.Duration(max(l.Sources-2, 0)) * 5 * time.Millisecond
}

// chargeRepair takes one repair from our part of the crew's budget, which is a
// token bucket, and reports whether there was one to take.
func (l *link) chargeRepair() bool {
	if !l.radio {
		return true
	}
	const framesEach = 0.2 // a beacon's share of a frame, with some of its header
	now, sources := l.clock.elapsed, float64(max(l.Sources, 1))
	earned := repairShare / sources * float64(now-l.spentAt) / (framesEach * float64(max(l.Turn, 1)))
	l.spent, l.spentAt = max(l.spent-earned, 0), now
	if l.spent >= repairBurst/sources {
		return false
	}
	l.spent++
	return true
}

// jitter returns a random time up to d.
func jitter(r *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(r.Float64() * float64(d))
}
