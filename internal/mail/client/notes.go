package client

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// These are our tuning.
const (
	// wordWait is for word of what came by other ways than mail. Whoever wrote that is
	// most likely up, and has had our ack.
	wordWait = 4 * time.Second
	// offGridWait gathers what a radio brings.
	offGridWait = 2 * time.Second
	// A member alone at a hub sweeps after sweepAlone. Each ordered pair of members there adds
	// sweepPerPair, because both the sweepers and the size of a sweep grow with the crew.
	sweepAlone, sweepPerPair = 2 * time.Second, 8 * time.Second
	// maxNotes caps the beacons, and the words, that we know a hub to have. Further ones may be put again.
	maxNotes = 4096
)

// notes reads and leaves a hub's beacons and words. They are read once in a conversation,
// since gossip says the same while it lasts.
//
// We speak for ourselves at once, and soon for those off the grid. Anyone else should be
// speaking for themselves, but may have an older release or a hub that was wiped. So now
// and then one member sweeps: it reads the notes again, and adds all that it knows better.
type notes struct {
	*env
	cursor  wire.Seq
	read    bool // up to the end, in this conversation and for any sweep that is under way
	beacons map[beacons.Source]beacons.TS
	words   *words

	ownBeacons bool // they may have changed
	wordAt     time.Duration

	offGridAt      time.Duration
	offGridHolders bool // it is not only beacons that have changed

	sweeping  bool
	unswept   bool // something has changed since the last sweep
	sweptAt   time.Duration
	sweepLuck float64 // from 0 to 2
}

func newNotes(e *env) *notes {
	return &notes{env: e, beacons: map[beacons.Source]beacons.TS{}, words: newWords(e), wordAt: mvds.Never, offGridAt: mvds.Never}
}

func (n *notes) begin() {
	n.read, n.ownBeacons, n.wordAt = false, true, mvds.Never
	n.swept()
	n.unswept = true
}

// repack makes everything due that may have been in a parcel that was not stored.
func (n *notes) repack() {
	n.ownBeacons, n.wordAt, n.offGridAt, n.offGridHolders, n.unswept = true, n.now, n.now, true, true
}

func (n *notes) onStored(byMail bool) {
	if byMail {
		n.wordAt = n.now
	} else if n.wordAt == mvds.Never {
		n.wordAt = n.about(wordWait)
	}
	n.words.matchBy(min(n.wordAt, n.now+wordWait))
}

// onCommit follows any change to the view or to the holders.
func (n *notes) onCommit(holders bool) {
	n.ownBeacons, n.unswept, n.offGridHolders = true, true, n.offGridHolders || holders
	n.offGridAt = min(n.offGridAt, n.now+offGridWait)
}

// wantsRead reports whether to read the notes, and begins a sweep if one is due.
func (n *notes) wantsRead(members int) bool {
	wait := time.Duration(n.sweepLuck * float64(sweepAlone+sweepPerPair*time.Duration(members*(members-1))))
	if n.read && !n.sweeping && n.unswept && n.reached(n.sweptAt+wait) {
		n.swept()
		n.sweeping = len(n.newBeacons(Everyone)) > 0 || len(n.words.hearsay(Everyone)) > 0
		n.read = !n.sweeping
	}
	return !n.read
}

func (n *notes) swept() {
	n.sweeping, n.unswept, n.sweptAt, n.sweepLuck = false, false, n.now, 2*n.Rand.Float64()
}

func (n *notes) onRead(r wire.NotesRead) {
	n.take(r.Items)
	n.read, n.cursor = !r.More || r.Next <= n.cursor, max(n.cursor, r.Next)
	if n.read && !n.sweeping {
		n.repack()
	}
}

// take hands the member what others have left.
func (n *notes) take(items []wire.Item) {
	for _, it := range items {
		note, ok := n.keys.openNote(it)
		if !ok {
			continue
		}
		if n.record(note); note.kind == beaconNote {
			n.Owner.OnBeacon(note.beacon)
		} else {
			n.words.hear(note)
		}
	}
}

func (n *notes) onPut(put []note) {
	for _, note := range put {
		n.record(note)
	}
}

// record notes what the hub has.
func (n *notes) record(note note) {
	if b := note.beacon; note.kind == beaconNote {
		setCapped(n.beacons, b.Source, b.TS)
	} else {
		n.words.record(note)
	}
}

func setCapped[K comparable, V any](m map[K]V, key K, value V) {
	if _, ok := m[key]; ok || len(m) < maxNotes {
		m[key] = value
	}
}

func (n *notes) newBeacons(c Circle) (due []note) {
	for b := range n.Owner.Beacons(c) {
		if ts, ok := n.beacons[b.Source]; !ok || b.TS.After(ts) {
			due = append(due, note{kind: beaconNote, beacon: b})
		}
	}
	return due
}

func (n *notes) packOwn(p *parcel) {
	if n.reached(n.wordAt) && n.pack(p, n.words.own()) {
		n.wordAt = mvds.Never
	}
	n.ownBeacons = n.ownBeacons && !n.pack(p, n.newBeacons(Ours))
}

func (n *notes) packOthers(p *parcel) {
	switch {
	case !n.read:
	case n.sweeping:
		n.sweeping = !n.pack(p, slices.Concat(n.newBeacons(Everyone), n.words.hearsay(Everyone)))
	case n.reached(n.offGridAt):
		due := n.newBeacons(OffGrid)
		if n.offGridHolders {
			due = append(due, n.words.hearsay(OffGrid)...)
		}
		if n.pack(p, due) {
			n.offGridAt, n.offGridHolders = mvds.Never, false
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
