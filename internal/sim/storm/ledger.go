package storm

import (
	"maps"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// ledger is what has truly happened in the crew.
type ledger struct {
	written int
	// drafts are the texts given to their authors, and texts those committed.
	drafts map[mvds.ID]text
	texts  []text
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
		reported: map[string][]beacons.Position{}, sent: map[beaconID]beacons.Beacon{},
	}
}

type text struct {
	id       mvds.ID
	from, to *node
	words    string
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

	unsaved    bool // its last commit failed
	diskFailed bool // a write has failed since it started, so it may forget its airtime
	wasAhead   bool // its date has been fast, or taken from a neighbour, so its beacons may seem newer than they are
	forgot     bool // it has lost what it had sent, to a backup or to a failed commit
}

// onDisk is what a node's disk holds.
type onDisk struct {
	stored   map[mvds.ID]mvds.Seq // superseded ones too
	versions map[string]uint64    // the highest stored of each key
	view     map[beacons.Source]beacons.TS
}

func (d onDisk) clone() onDisk { return onDisk{maps.Clone(d.stored), maps.Clone(d.versions), d.view} }

func (h *history) hold(r mvds.Record) {
	h.held[r.ID], h.heldVersions[r.Key] = true, max(h.heldVersions[r.Key], r.Version)
}
