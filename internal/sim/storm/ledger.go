package storm

import (
	"maps"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// ledger is what has truly happened in the crew.
type ledger struct {
	written int
	// drafts are the texts given to their authors, and texts those committed.
	drafts map[mvds.ID]text
	texts  []text
	// originals has the first ID of each text, by its words. A late copy has another.
	originals map[string]mvds.ID
	// These have every secret, appointment and closing that has been stored.
	appointments handover.Ledger
	secrets      map[handover.Topic]*secret
	closings     []closing
	tally        tally
	// mailed has the texts that some hub has had.
	mailed map[mvds.ID]bool
	// reported has every place given for a member or tracker, by name.
	reported map[string][]beacons.Position
	// sent has every beacon that a member has let go of.
	sent map[beaconID]beacons.Beacon
	// lastSync is when anything but a beacon was last sent.
	lastSync time.Duration
}

func newLedger() ledger {
	return ledger{
		drafts: map[mvds.ID]text{}, mailed: map[mvds.ID]bool{},
		originals: map[string]mvds.ID{}, secrets: map[handover.Topic]*secret{}, tally: tally{},
		reported: map[string][]beacons.Position{}, sent: map[beaconID]beacons.Beacon{},
	}
}

type text struct {
	id       mvds.ID
	from, to *node
	words    string
	under    *secret // its author's, when it was written
	late     bool
	group    mvds.GroupID // once it is committed
}

// deeds are what a node has accepted, and must have on its disk after the next commit.
type deeds struct {
	texts     []string
	handovers []handover.Removed // whom each was asked to remove
	closings  []closing
}

type beaconID struct {
	source beacons.Source
	ts     beacons.TS
}

// history is what one node has done, through all its restarts.
type history struct {
	name transport.PeerID
	disk onDisk
	// held has every message that it has stored, or kept in memory for want of a disk,
	// and heldVersions the highest such of each key. No backup undoes those.
	held         map[mvds.ID]bool
	heldVersions map[string]uint64
	// shown is the view as last seen, and saving as of the last commit begun.
	shown, saving map[beacons.Source]beacons.TS
	// beacons are our own in the last commit begun, and inSOS those made since
	// to go in a call.
	beacons, inSOS []beacons.Beacon
	// calling has the words of each person's last call since it started, and calls of
	// the last on its disk. A cancel clears both.
	calling, calls map[string]string
	// staged are its deeds since the last commit began, and committing those in that commit.
	staged, committing deeds
	// stands is as of the last commit begun, and stood as of the one before.
	stands, stood standing
	// followed has the removals that it has followed, and hidden the places reported after its own.
	followed handover.Removed
	hidden   []beacons.Position
	// followedOnLeaving is followed as of when it left the operation on its disk, which a full disk can keep for long.
	followedOnLeaving handover.Removed

	unsaved    bool // its last commit failed
	diskFailed bool // a write has failed since it started, so it may forget its airtime
	wasAhead   bool // its date has been fast, or taken from a neighbour, so its beacons may seem newer than they are
	forgot     bool // it has lost what it had sent, to a backup or to a failed commit
}

// onDisk is what a node's disk holds: of the current operation, but for accepted.
type onDisk struct {
	removed  handover.Removed
	stored   map[mvds.ID]mvds.Seq // superseded ones too
	versions map[string]uint64    // the highest stored of each key
	view     map[beacons.Source]beacons.TS
	words    map[string]bool     // of its texts
	accepted map[string]mvds.Seq // where the node's own texts first lay, by their words
	// group is that of the records, and keyringGroup the keyring's. Each is zero if there is none.
	group, keyringGroup mvds.GroupID
}

func (d onDisk) clone() onDisk {
	d.stored, d.versions, d.words, d.accepted = maps.Clone(d.stored), maps.Clone(d.versions), maps.Clone(d.words), maps.Clone(d.accepted)
	return d
}

func (h *history) hold(r mvds.Record) {
	h.held[identity(r)], h.heldVersions[r.Key] = true, max(h.heldVersions[r.Key], r.Version)
}

// identity is a record's ID, unless its kind lasts. Such a message is one and the same in every
// operation, and whoever has it on disk in one carries it into the next, even after a crash.
func identity(r mvds.Record) mvds.ID {
	const lasting = "\x01\x02\x06\x07\x0e\x0f\x12\x13"
	if len(r.Body) > 0 && strings.IndexByte(lasting, r.Body[0]) >= 0 {
		return mvds.Message{Timestamp: r.Timestamp, Body: r.Body}.ID()
	}
	return r.ID
}
