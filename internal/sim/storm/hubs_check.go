package storm

import (
	"crypto/aes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// itemID is worked out here from the comment in internal/mail/client/keys.go, and not by the code under test.
func (w *world) itemID(h *hub, id mvds.ID) (item wire.ID) {
	key := hmac.New(sha256.New, w.secretAt(h).key[:])
	key.Write([]byte("posse/1 mail ids"))
	block, _ := aes.NewCipher(key.Sum(nil))
	block.Encrypt(item[:], id[:16])
	return item
}

// secretAt returns the secret whose mail a hub keeps.
func (w *world) secretAt(h *hub) *secret { return w.secrets[h.Topic(w.nodes[0].Crew.Secret)] }

func (w *world) isAt(h *hub, text mvds.ID) bool {
	rows, _ := h.Log.InSlot(wire.Plain, w.itemID(h, text))
	return len(rows) > 0
}

// checkMail notes which texts a hub has had when it confirms a put, and whether messages are still moving.
func (w *world) checkMail(h *hub, member *node, toHub bool, frame []byte) {
	if toHub {
		req, _ := wire.ParseRequest(frame)
		_, fetch := req.(wire.Fetch)
		if put, _ := req.(wire.Put); fetch || slices.ContainsFunc(put.Items, func(it wire.Item) bool { return it.Lane != wire.Notes }) {
			if member != nil && !member.outside {
				w.lastSync = w.clock.Now()
			}
			w.log("%s is sent a %T of %d bytes", h.Name, req, len(frame))
		}
		return
	}
	if reply, _ := wire.ParseReply(frame); reflect.TypeOf(reply) == reflect.TypeFor[wire.Stored]() {
		for id := range w.drafts {
			w.mailed[id] = w.mailed[id] || w.isAt(h, id)
		}
	}
}

// checkAtHub requires that no text be shown as at a hub unless one has had it on its disk.
func (w *world) checkAtHub(n *node) {
	for _, t := range w.texts {
		if t.from != n || !n.Mail || w.mailed[t.id] {
			continue
		}
		if r, err := n.Store.Get(n.disk.stored[t.id]); err == nil {
			if read, _ := n.Member.Text(r); read.AtHub {
				w.fail("m%d shows %.12s as at a hub, and none has had it", n.number, t.id)
			}
		}
	}
}

// away is how long the crew has been gone when a latecomer comes.
const away = time.Hour

// checkLatecomer stops the crew. Then a new member, alone with a hub, must get all that it
// has room for, and must take nobody to be there.
func (w *world) checkLatecomer(s side) error {
	if len(w.hubs) == 0 {
		return nil
	}
	h, late, truths, markers := pick(w, w.hubs...), w.latecomer, s.truths(), s[0].Member.Markers()
	if serves, err := w.serves(h, s); !serves {
		return err
	}
	late.Crew.Keyring = s[0].invite()
	for _, n := range w.nodes {
		n.Crash()
	}
	w.runUntil(w.clock.Now() + away)
	late.Mail, late.Publish = true, func(transport.Frame) {}
	if err := late.Start(); err != nil {
		return err
	}
	late.Dial(h.Hub)
	w.runUntil(w.clock.Now() + 2*time.Minute)

	people := late.Member.People()
	if w.hasEvicted(h, s[0], kindClosing) {
		w.allowClosedCalls(truths, people)
	}
	if err := w.sees(late, append(truths, people[0]), append(side{late}, s...)); err != nil {
		return err
	}
	if err := w.checkLatecomersMarkers(h, s[0], markers); err != nil {
		return err
	}
	for _, p := range people[1:] {
		if p.Via != "" || p.HeardAge != nil && *p.HeardAge < away && !w.ownerOf(p).wasAhead {
			return fmt.Errorf("it has heard %s by %q, %v ago", p.Name, p.Via, p.HeardAge)
		}
	}
	if pending := late.Member.Stats().Pending; pending > 0 {
		return fmt.Errorf("it has a neighbour that lacks %d messages", pending)
	}
	return w.checkLatecomersTexts(h, s)
}

// current lists a node's messages of one kind, in its current operation.
func (n *node) current(kind byte) (all []mvds.Record) {
	for r := range n.Store.Scan(0) {
		if n.disk.stored[r.ID] == r.Seq && r.Body[0] == kind {
			all = append(all, r)
		}
	}
	return all
}

// hasEvicted reports whether a full hub has dropped one of a node's messages of an unkeyed kind.
func (w *world) hasEvicted(h *hub, n *node, kind byte) bool {
	head, _ := h.Log.Head()
	return head.Floor != 0 && slices.ContainsFunc(n.current(kind), func(r mvds.Record) bool { return !w.isAt(h, r.ID) })
}

// allowClosedCalls lets the latecomer show a call that a lead has closed. A full hub keeps calls longer than closings.
func (w *world) allowClosedCalls(truths, seen []crew.Person) {
	for _, p := range seen {
		closed := p.SOS != nil && slices.ContainsFunc(w.closings, func(c closing) bool { return c.words == p.SOS.Text })
		if i := slices.IndexFunc(truths, func(t crew.Person) bool { return t.ID == p.ID && t.SOS == nil }); closed && i >= 0 {
			truths[i].SOS = p.SOS
		}
	}
}

// serves reports whether a hub keeps a side's mail. It must, unless none there who uses it has the
// secret that it is under, or it has followed the other side of a split.
func (w *world) serves(h *hub, s side) (bool, error) {
	at, ours := w.secretAt(h), w.secretOf(s[0])
	if !slices.ContainsFunc(s, func(n *node) bool { return n.Mail && slices.Contains(w.secretsOf(n), at) }) || w.split(at, ours) {
		return false, nil
	}
	if at != ours {
		return false, fmt.Errorf("%s is under %v, and the crew under %v", h.Name, at, ours)
	}
	return true, nil
}

// checkLatecomersMarkers requires that the latecomer show a member's markers. A full hub evicts
// plan edits, which hold a marker's details, along with the texts. It must keep the places.
func (w *world) checkLatecomersMarkers(h *hub, n *node, markers []crew.Marker) error {
	late := w.latecomer.Member
	for _, r := range n.current(kindPlace) {
		if !late.Holds(r.ID) {
			return fmt.Errorf("it lacks the place %.12s", r.ID)
		}
	}
	if got := late.Markers(); !w.hasEvicted(h, n, kindPlanEdit) && !reflect.DeepEqual(got, markers) {
		return fmt.Errorf("it has markers %v, and not %v", got, markers)
	}
	return nil
}

func (w *world) checkLatecomersTexts(h *hub, s side) error {
	head, _ := h.Log.Head()
	evicted, late := head.Floor != 0, w.latecomer.Member
	for _, t := range w.texts {
		if !late.Holds(t.id) && s.has(t.from) && t.from.disk.stored[t.id] != 0 && (!evicted || w.isAt(h, t.id)) {
			return fmt.Errorf("it lacks %.12s", t.id)
		}
		for _, n := range w.mailers() {
			if !evicted && s.has(n) && late.Holds(t.id) && !slices.Contains(late.Holders(t.id), n.name) && w.canMatch(n) {
				return fmt.Errorf("it has no word that m%d holds %.12s", n.number, t.id)
			}
		}
	}
	return nil
}

// canMatch reports whether the latecomer can match a member's word. A digest allows for one message
// that the member lacks. After handovers it may have more: its invite's proof, and a hub's statements.
func (w *world) canMatch(n *node) bool {
	more := 0
	for r := range w.latecomer.Store.Scan(0) {
		if _, isText := w.drafts[r.ID]; !isText && r.Key == "" && n.disk.stored[r.ID] == 0 {
			more++
		}
	}
	return more <= 1 || !w.led
}
