package storm

import (
	"bytes"
	"crypto/ed25519"
	"reflect"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// watch checks the invariants of the models in specs/ as the node runs.
func (w *world) watch(n *node) {
	n.disk = onDisk{stored: map[mvds.ID]mvds.Seq{}, versions: map[string]uint64{}, words: map[string]bool{}, accepted: map[string]mvds.Seq{}}
	n.held, n.heldVersions, n.calls = map[mvds.ID]bool{}, map[string]uint64{}, map[string]string{}
	n.Crew.OnOperation = func(crew.Operation) { n.shown = nil }
	n.OnUnsaved = func(b mvds.Batch) {
		w.noteLate(n, b)
		people := n.Member.People()
		n.stood, n.stands = n.stands, w.checkStanding(n, people)
		n.committing, n.staged = n.staged, deeds{}
		n.saving, n.beacons, n.inSOS = w.checkView(n, people), append(n.inSOS, n.Member.LastBeacon()), nil
	}
	n.OnCommit = func(b mvds.Batch) {
		w.checkCommit(n, b)
		w.checkHandovers(n, b)
		w.checkKeyring(n, b)
		w.checkKept(n)
		w.closings = append(w.closings, n.committing.closings...)
		n.disk.view, n.disk.removed, n.unsaved = n.saving, n.followed, false
		w.checkOwn(n)
		w.mayCrash(n)
	}
	n.OnSaved = func(b mvds.Batch, err error) {
		if w.copyKeyring(n); err == nil {
			w.checkTexts(n, b)
			w.checkAtHub(n)
			return
		}
		n.unsaved = true
		w.checkOwn(n)
		for _, r := range b.Add {
			if r.Class == mvds.Urgent || r.First {
				n.hold(r)
			}
		}
	}
	n.OnPull = func(f transport.Frame) {
		w.checkFrame(n, f)
		w.mayCrash(n)
	}
}

// checkView holds the view to Monotonic and Sound. Every change to the view
// leads to a commit, and this runs as each begins.
func (w *world) checkView(n *node, people []crew.Person) map[beacons.Source]beacons.TS {
	now := make(map[beacons.Source]beacons.TS, len(people))
	for _, p := range people {
		w.checkSound(n, p)
		w.checkHidden(n, p)
		if p.TS != 0 && p.TS != beacons.FirstTS {
			now[p.Short] = p.TS
		}
	}
	for source, was := range n.shown {
		if ts, ok := now[source]; ok && was.After(ts) || !ok && w.stays(source, n) {
			w.fail("m%d's view of %06x went back from ts %d to %d", n.number, source, was, ts)
		}
	}
	n.shown = now
	return now
}

// stays reports whether a source is a member whose removal n has not followed. A tracker may be removed at any time.
func (w *world) stays(source beacons.Source, n *node) bool {
	member := w.memberWith(source)
	return member != nil && !n.followed.Has(member.key().ID())
}

// checkSound requires that a person be shown only where that person has been, and a
// member that has forgotten nothing exactly as its beacon said.
func (w *world) checkSound(n *node, p crew.Person) {
	if p.SOS != nil && p.SOS.PositionFrom != "" {
		return
	}
	near := func(at beacons.Position) bool { return p.Fix.DistanceM(at) < 2 }
	if p.Fix != nil && !slices.ContainsFunc(w.reported[p.Name], near) {
		w.fail("m%d shows %s at %+v, where it has never been", n.number, p.Name, p.Fix)
	}
	if source := w.memberWith(p.Short); source == nil || source.forgot || p.Ours || p.TS == 0 {
		return
	}
	made, ok := w.sent[beaconID{p.Short, p.TS}]
	if ok && made.Fix == nil && w.led {
		return // A new operation drops an old fix, and those who had heard of it since keep it.
	}
	if !ok || (made.Fix == nil) != (p.Fix == nil) || p.Fix != nil && (made.Fix.Position != p.Fix.Position || !made.Fix.Time.Equal(p.Fix.Time)) {
		w.fail("m%d shows %s at %+v with ts %d, where it said %+v", n.number, p.Name, p.Fix, p.TS, made.Fix)
	}
}

// memberWith returns the node with a short ID, or nil.
func (w *world) memberWith(short beacons.Source) *node {
	return w.named(transport.PeerID([]byte{byte(short >> 16), byte(short >> 8), byte(short)}))
}

func (w *world) named(name transport.PeerID) *node {
	if i := slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == name }); i >= 0 {
		return w.nodes[i]
	}
	return nil
}

// called returns the node whose member has a name, or nil.
func (w *world) called(name string) *node {
	if i := slices.IndexFunc(w.nodes, func(n *node) bool { return n.Crew.Name == name }); i >= 0 {
		return w.nodes[i]
	}
	return nil
}

// ownerOf returns the node that speaks for a person.
func (w *world) ownerOf(p crew.Person) *node {
	return w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return strings.HasPrefix(p.ID, n.id) })]
}

// checkOwn notes the beacons of a commit that has ended. A node that has forgotten
// nothing uses no ts twice.
func (w *world) checkOwn(n *node) {
	for _, made := range n.beacons {
		if made.Source == 0 || n.forgot {
			continue // A beacon with no source means that it has made none since it started.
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
}

// checkRestored requires that a restart lose nothing that was committed.
func (w *world) checkRestored(n *node) {
	if n.diskFailed && n.modem != nil {
		n.modem.sent = nil
	}
	n.forgot, n.unsaved, n.diskFailed = n.forgot || n.unsaved, false, false
	n.name, n.shown, n.inSOS, n.calling = n.Member.Name(), n.disk.view, nil, map[string]string{}
	n.forgetRemovals()
	people := n.Member.People()
	n.staged, n.stands = deeds{}, w.checkStanding(n, people)
	w.checkView(n, people)
	if n.disk.group != (mvds.GroupID{}) && n.Member.Operation().Group != n.disk.group {
		w.fail("m%d starts in another operation than its disk's", n.number)
	}
}

// checkCommit holds the store to AtMostOnce and NeverOverstates. A holder list
// is what acks become, so the latter is also AckedOnlyIfStored.
func (w *world) checkCommit(n *node, b mvds.Batch) {
	for i, r := range b.Add {
		if r.Key == closingKey {
			w.endOperation(n, b.Add[i+1:])
			continue
		}
		w.checkOperation(n, r)
		if _, twice := n.disk.stored[r.ID]; twice {
			w.fail("m%d stored %.12s twice", n.number, r.ID)
		}
		n.disk.stored[r.ID], n.disk.versions[r.Key] = r.Seq, max(n.disk.versions[r.Key], r.Version)
		if r.Version < n.disk.versions[r.Key] {
			w.fail("m%d stored an old version of %s", n.number, r.Key)
		}
		for person, words := range n.calling {
			if bytes.HasSuffix(r.Body[:max(len(r.Body)-ed25519.SignatureSize, 0)], []byte(words)) {
				n.calls[person] = words
			}
		}
		if t, ok := w.textIn(n, r); ok {
			w.checkStoredText(n, t, r)
		}
		n.hold(r)
		w.checkHolders(n, r.Seq)
	}
	for _, h := range b.Hold {
		w.checkHolders(n, h.Seq)
	}
}

// checkStoredText requires that a text come from its author's disk, that it be in an operation
// only once, and that it not reach a member whose removal its author had followed.
func (w *world) checkStoredText(n *node, t text, r mvds.Record) {
	switch {
	case t.from == n && !n.held[r.ID]:
		t.group = r.Group
		w.texts = append(w.texts, t)
	case !t.from.held[w.originals[t.words]]: // A late copy may go while a full disk holds up the new operation.
		w.fail("m%d has %.12s, which its author never committed", n.number, r.ID)
	case t.under.removes(n):
		w.fail("m%d has %.12s, which was written after its removal", n.number, r.ID)
	}
	if n.disk.words[t.words] {
		w.fail("m%d has %.12q twice in one operation", n.number, t.words)
	}
	if n.disk.words[t.words] = true; t.from == n && n.disk.accepted[t.words] == 0 {
		n.disk.accepted[t.words] = r.Seq
	}
	w.tally.count(t.late && t.from != n, lateTexts)
}

func (w *world) checkHolders(n *node, seq mvds.Seq) {
	r, err := n.Store.Get(seq)
	if err != nil {
		return // It was superseded in the same commit.
	}
	for _, name := range r.Holders {
		if t := w.drafts[r.ID]; t.late && t.from.name == name && t.from.held[w.originals[t.words]] {
			continue // Its author has the text on disk, and makes the same copy after a crash.
		}
		if other := w.named(name); other == nil || !other.held[identity(r)] && (r.Key == "" || other.heldVersions[r.Key] < r.Version) {
			w.fail("m%d believes that %x holds %.12s, of kind %d, and it never has", n.number, name, r.ID, r.Body[0])
		}
	}
}

// checkTexts requires that only those whom a text is for can read it, and as it
// was written.
func (w *world) checkTexts(n *node, b mvds.Batch) {
	for _, r := range b.Add {
		if r.Key == closingKey {
			continue
		}
		t, isText := w.drafts[r.ID]
		got, readable := n.Member.Text(r)
		if readable != (isText && (t.to == nil || t.to == n || t.from == n)) || readable && (got.Text != t.words || got.From != t.from.Crew.Name || got.Late != t.late) {
			w.fail("m%d reads %.12s as %+v", n.number, r.ID, got)
		}
	}
}

// checkFrame notes whether a frame is more than a quiet crew sends.
func (w *world) checkFrame(n *node, f transport.Frame) {
	if f.Priority != transport.Live {
		if !w.maySend(n, f) {
			w.lastSync = w.clock.Now()
		}
		w.log("m%d sends %d bytes at priority %d, far %v, former %v: %x", n.number, len(f.Data), f.Priority, f.Far, n.IsFormer(f.Secret), f.Data[:min(len(f.Data), 24)])
	}
}
