package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// copyWindow is how long after a beacon we expect other copies of it, and older
// ones that took a slower route.
const copyWindow = time.Minute

// onFrame takes any frame as a sign of life from its sender.
func (p *positions) onFrame(id mvds.LinkID, f transport.Frame) {
	l := p.links[id]
	l.onFrame(f)
	if source, ok := peerShortID(f.From); ok {
		if s := p.sightings[source]; s != nil {
			s.heard, s.via = p.clock.now(), l.via
		}
	}
}

// onBeacon handles a beacon from a link, of a source that is not ours.
func (p *positions) onBeacon(id mvds.LinkID, b beacons.Beacon, f transport.Frame) {
	l := p.links[id]
	if b.TS == beacons.FirstTS { // No real beacon has this ts: see dueRequests.
		if held, ok := p.view.Get(b.Source); ok {
			p.history(b.Source, l).asked = !l.repair(held)
		}
		return
	}

	advanced := p.accept(b, l.via)
	s, h, held := p.sightings[b.Source], p.history(b.Source, l), p.latest(b.Source)
	current, repair := held.TS == b.TS, isRepair(b, f)
	justAdvanced := p.clock.within(copyWindow, s.advanced)

	// A source that itself sends us an old ts has lost its state, and needs to hear
	// the ts that it must pass.
	lostState := !b.Carried && !f.Relayed && held.TS.After(b.TS) && !justAdvanced
	switch {
	case current && !p.reusesTS(b, held, f.From): // The link has carried the newest beacon, so we need not.
		l.cancel(b.Source)
		h.behind, h.asked = false, h.asked && !repair
	case current || repair || lostState:
		h.asked = !l.repair(held)
	}

	switch {
	case repair && l.radio && advanced:
		h.repaired = 0 // Our neighbours beyond the sender's range need it too.
	case repair && l.radio:
		h.repaired = p.clock.instant()
	case current:
		h.flooded = p.clock.instant()
	}

	// A beacon shows its source to be on this link even if a faster link has just
	// brought the same one.
	if !b.Carried && (advanced || b.TS.After(h.firstHandTS) && justAdvanced) {
		p.onFirstHand(l, b, f.Relayed)
	}
	if !advanced {
		return
	}
	if source := p.roster.identify(b.Source); b.Carried && source != nil && source.slot == 0 {
		p.core.Hear(id, peerName(b.Source), mvds.Beyond)
	}
	p.save(b.Source)
	p.bridge(l, held)
}

// reusesTS reports whether a tracker's member has sent another place under the ts that
// we hold. It has lost its state, and needs to hear ours: a silent tracker has no next beacon.
func (p *positions) reusesTS(b, held beacons.Beacon, from transport.PeerID) bool {
	s := p.roster.identify(b.Source)
	return s != nil && s.slot != 0 && from == peerName(s.owner.primary().short) &&
		b.Fix != nil && (held.Fix == nil || held.Fix.Position != b.Fix.Position)
}

// onFirstHand notes that a source is on a link, having sent a fresh beacon there.
func (p *positions) onFirstHand(l *link, b beacons.Beacon, relayed bool) {
	distance := mvds.Neighbour
	if relayed {
		distance = mvds.Relayed
	} else if b.Fix != nil && b.Fix.Time.Equal(b.TS.Time()) {
		p.clock.hint(b.Fix.Time)
	}
	h := p.history(b.Source, l)
	h.firstHand, h.firstHandTS = p.clock.instant(), b.TS
	p.sightings[b.Source].heard = p.clock.now()
	p.core.Hear(l.id, peerName(b.Source), distance)
}
