package storm

import (
	"reflect"
	"slices"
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
	// sent has every beacon that its source has committed.
	sent map[beaconID]beacons.Beacon
	// lastSync is when anything but a beacon was last sent.
	lastSync time.Duration
}

func newLedger() ledger {
	return ledger{drafts: map[mvds.ID]text{}, sent: map[beaconID]beacons.Beacon{}}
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
	name     transport.PeerID
	stored   map[mvds.ID]mvds.Seq // ever
	versions map[string]uint64    // the highest stored of each key
	// shown is the view as last seen, and durable as of the last commit begun.
	shown, saving, durable map[beacons.Source]beacons.TS
	// beacons are our own in the last commit begun, and inSOS those made since
	// to go in a call.
	beacons, inSOS []beacons.Beacon
}

// watch checks the invariants of the models in specs/ as the node runs.
func (w *world) watch(n *node) {
	n.stored, n.versions = map[mvds.ID]mvds.Seq{}, map[string]uint64{}
	n.OnUnsaved = func() { n.saving, n.beacons, n.inSOS = w.checkView(n), append(n.inSOS, n.Member.LastBeacon()), nil }
	n.OnCommit = func(b mvds.Batch) {
		w.checkCommit(n, b)
		n.durable = n.saving
		for _, b := range n.beacons {
			w.checkOwn(n, b)
		}
		w.mayCrash(n)
	}
	n.OnSaved = func(b mvds.Batch, err error) {
		if err == nil {
			w.checkTexts(n, b)
		}
	}
	n.OnPull = func(f transport.Frame) {
		w.checkFrame(n, f)
		w.mayCrash(n)
	}
}

// checkView holds the view to Monotonic and Sound. Every change to the view
// leads to a commit, and this runs as each begins.
func (w *world) checkView(n *node) map[beacons.Source]beacons.TS {
	now := map[beacons.Source]beacons.TS{}
	for _, p := range n.Member.People() {
		if p.TS == 0 || p.TS == beacons.FirstTS {
			continue
		}
		now[p.Short] = p.TS
		if p.Ours {
			continue
		}
		made, ok := w.sent[beaconID{p.Short, p.TS}]
		if !ok || (made.Fix == nil) != (p.Fix == nil) || p.Fix != nil && (made.Fix.Position != p.Fix.Position || !made.Fix.Time.Equal(p.Fix.Time)) {
			w.fail("m%d shows %s at %+v with ts %d, which it never said", n.number, p.Name, p.Fix, p.TS)
		}
	}
	for source, was := range n.shown {
		if ts, ok := now[source]; !ok || was.After(ts) {
			w.fail("m%d's view of %06x went back from ts %d to %d", n.number, source, was, ts)
		}
	}
	n.shown = now
	return now
}

// checkOwn notes the beacon that a node has just committed. No ts is used twice.
func (w *world) checkOwn(n *node, made beacons.Beacon) {
	if made.Source == 0 {
		return // It has made none since it started.
	}
	b, err := beacons.Parse(made.Bytes())
	id := beaconID{b.Source, b.TS}
	if old, used := w.sent[id]; err != nil || used && !reflect.DeepEqual(old, b) {
		w.fail("m%d made two beacons with ts %d: %v", n.number, b.TS, err)
	}
	w.sent[id] = b
	if clashes, _ := n.Member.Clashes(); clashes > 0 {
		w.fail("m%d heard a ts of its own that it had not saved", n.number)
	}
}

// checkRestored requires that a restart lose nothing that was committed.
func (w *world) checkRestored(n *node) {
	n.name, n.shown, n.inSOS = n.Member.Name(), n.durable, nil
	w.checkView(n)
}

// checkCommit holds the store to AtMostOnce and NeverOverstates. A holder list
// is what acks become, so the latter is also AckedOnlyIfStored.
func (w *world) checkCommit(n *node, b mvds.Batch) {
	for _, r := range b.Add {
		if _, twice := n.stored[r.ID]; twice {
			w.fail("m%d stored %.12s twice", n.number, r.ID)
		}
		n.stored[r.ID], n.versions[r.Key] = r.Seq, max(n.versions[r.Key], r.Version)
		if r.Version < n.versions[r.Key] {
			w.fail("m%d stored an old version of %s", n.number, r.Key)
		}
		if t, ok := w.drafts[r.ID]; ok && t.from == n {
			t.id = r.ID
			w.texts = append(w.texts, t)
		} else if ok && t.from.stored[r.ID] == 0 {
			w.fail("m%d has %.12s, which its author never committed", n.number, r.ID)
		}
		w.checkHolders(n, r.Seq)
	}
	for _, h := range b.Hold {
		w.checkHolders(n, h.Seq)
	}
}

func (w *world) checkHolders(n *node, seq mvds.Seq) {
	r, err := n.Store.Get(seq)
	if err != nil {
		return // It was superseded in the same commit.
	}
	for _, name := range r.Holders {
		i := slices.IndexFunc(w.nodes, func(other *node) bool { return other.name == name })
		if i < 0 || w.nodes[i].stored[r.ID] == 0 && (r.Key == "" || w.nodes[i].versions[r.Key] < r.Version) {
			w.fail("m%d believes that %x holds %.12s, and it does not", n.number, name, r.ID)
		}
	}
}

// checkTexts requires that only those whom a text is for can read it, and as it
// was written.
func (w *world) checkTexts(n *node, b mvds.Batch) {
	for _, r := range b.Add {
		t, isText := w.drafts[r.ID]
		got, readable := n.Member.Text(r)
		if readable != (isText && (t.to == nil || t.to == n || t.from == n)) || readable && (got.Text != t.words || got.From != t.from.Crew.Name) {
			w.fail("m%d reads %.12s as %+v", n.number, r.ID, got)
		}
	}
}

// checkFrame notes whether a frame is more than beacons.
func (w *world) checkFrame(n *node, f transport.Frame) {
	if f.Priority != transport.Live {
		w.lastSync = w.clock.Now()
		w.log("m%d sends %d bytes at priority %d, far %v: %x", n.number, len(f.Data), f.Priority, f.Far, f.Data[:min(len(f.Data), 24)])
	}
}
