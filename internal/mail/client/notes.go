package client

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// maxNotes caps the beacons, and the words, that we know a hub to have. Further ones may be put again.
const maxNotes = 4096

// notes reads and leaves a hub's beacons and words. They are read once in a conversation,
// since gossip says the same while it lasts. What we leave, and when, is in notes_leave.go.
type notes struct {
	*env
	cursor  wire.Seq
	read    bool // up to the end, in this conversation and for any sweep that is under way
	beacons map[beacons.Source]beacons.TS
	words   *words

	ownBeacons bool // they may have changed
	wordAt     time.Duration

	offGrid   changes
	offGridAt time.Duration

	unswept   changes
	sweeping  changes // what the sweep that is under way is for
	sweptAt   time.Duration
	sweepLuck float64 // from 0 to 2
}

// changes says how much may have changed of what we know of others.
type changes uint8

const (
	nothing changes = iota
	positions
	holdersToo // which take far longer to go through
)

func newNotes(e *env) *notes {
	return &notes{env: e, beacons: map[beacons.Source]beacons.TS{}, words: newWords(e), wordAt: mvds.Never}
}

func (n *notes) begin() {
	n.read, n.ownBeacons, n.wordAt, n.sweeping = false, true, mvds.Never, nothing
	n.awaitSweep()
}

func (n *notes) onRead(r wire.NotesRead) {
	n.take(r.Items)
	n.read, n.cursor = !r.More || r.Next <= n.cursor, max(n.cursor, r.Next)
	if n.read && n.sweeping == nothing {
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

// record notes what the hub has.
func (n *notes) record(notes ...note) {
	for _, note := range notes {
		if b := note.beacon; note.kind == beaconNote {
			setCapped(n.beacons, b.Source, b.TS)
		} else {
			n.words.record(note)
		}
	}
}

func setCapped[K comparable, V any](m map[K]V, key K, value V) {
	if _, ok := m[key]; ok || len(m) < maxNotes {
		m[key] = value
	}
}
