package client

import (
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// We speak for ourselves at once, and soon for those off the grid. Anyone else should be
// speaking for themselves, but may have an older release, or a hub that was wiped. So now
// and then a member sweeps: it reads the notes again, and adds all that it knows better.

// These are our tuning.
const (
	// wordWait is for word of what came by other ways than mail. Whoever wrote that is
	// most likely up, and has had our ack.
	wordWait = 4 * time.Second
	// offGridWait gathers what a radio brings.
	offGridWait = 2 * time.Second
	// A member alone at a hub sweeps after sweepAlone. Each ordered pair of members there adds
	// sweepPerPair, because both the sweepers and the size of a sweep grow with the crew.
	sweepAlone, sweepPerPair = 4 * time.Second, 8 * time.Second
)

func (n *notes) onStored(byMail bool) {
	if byMail {
		n.wordAt = n.now
	} else if n.wordAt == mvds.Never {
		n.wordAt = n.about(wordWait)
	}
	n.words.matchBy(min(n.wordAt, n.now+wordWait))
}

// onCommit follows any change to the view or to the holders.
func (n *notes) onCommit(c changes) {
	if n.offGrid == nothing {
		n.offGridAt = n.now + offGridWait
	}
	n.ownBeacons, n.offGrid, n.unswept = true, max(n.offGrid, c), max(n.unswept, c)
}

// repack has everything compared with what the hub is known to have.
func (n *notes) repack() {
	n.onCommit(holdersToo)
	n.wordAt, n.offGridAt = n.now, n.now
}

// wantsRead reports whether to read the notes, and begins a sweep if one is due.
func (n *notes) wantsRead(members int) bool {
	wait := time.Duration(n.sweepLuck * float64(sweepAlone+sweepPerPair*time.Duration(members*(members-1))))
	if n.read && n.sweeping == nothing && n.unswept != nothing && n.reached(n.sweptAt+wait) {
		if len(n.due(Everyone, n.unswept)) > 0 {
			n.sweeping, n.read = n.unswept, false
		}
		n.unswept = nothing
		n.awaitSweep()
	}
	return !n.read
}

func (n *notes) awaitSweep() { n.sweptAt, n.sweepLuck = n.now, 2*n.Rand.Float64() }

// due returns what we know of a circle better than the hub does.
func (n *notes) due(c Circle, changed changes) (due []note) {
	for b := range n.Owner.Beacons(c) {
		if ts, ok := n.beacons[b.Source]; !ok || b.TS.After(ts) {
			due = append(due, note{kind: beaconNote, beacon: b})
		}
	}
	if changed == holdersToo {
		due = append(due, n.words.hearsay(c)...)
	}
	return due
}

func (n *notes) packOwn(p *parcel) {
	if (n.leaving || n.reached(n.wordAt)) && n.pack(p, n.words.own()) {
		n.wordAt = mvds.Never
	}
	if n.ownBeacons && n.pack(p, n.due(Ours, positions)) {
		n.ownBeacons = false
	}
}

func (n *notes) packOthers(p *parcel) {
	switch {
	case !n.read:
	case n.sweeping != nothing:
		if n.pack(p, n.due(Everyone, n.sweeping)) {
			n.sweeping = nothing
		}
	case n.offGrid != nothing && n.reached(n.offGridAt):
		if n.pack(p, n.due(OffGrid, n.offGrid)) {
			n.offGrid = nothing
		}
	}
}

// pack reports whether there was room for all that the hub could ever take.
func (n *notes) pack(p *parcel, due []note) bool {
	for _, note := range due {
		switch it := n.keys.sealNote(note); {
		case p.fits(it.Size()):
			p.add(it)
			p.notes = append(p.notes, note)
		case it.Size() <= p.limit:
			return false
		}
	}
	return true
}
