package conformance

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

// handoverState is a row for each handover, and then a row for each member.
type handoverState [2][][]int

// handoverFlaw changes one rule of the real code, from outside.
type handoverFlaw int

const (
	rightRules     handoverFlaw = iota
	leastAdvanced               // a member follows the last of those ahead
	joinForgets                 // a lead keeps only its own position's removals
	forgetsRemoved              // a member's position lacks the removed
	noCount                     // a handover does not count its lead's appointments
	sealsToAll                  // the removed get a seal too
)

// keyring has the keys and secrets of a walk, and remembers the slow work done with them.
type keyring struct {
	private []ed25519.PrivateKey
	keys    []handover.Key
	shared  [][][]byte
	// seeds are in the order of their topics, since the later handover wins a tie in the model.
	seeds      []handover.Seed
	topics     []handover.Topic
	statements map[string]handover.Statement
	opened     map[string]handover.Seed
}

func newKeyring(t *testing.T, members int) *keyring {
	k := &keyring{statements: map[string]handover.Statement{}, opened: map[string]handover.Seed{}}
	var exchange []*ecdh.PrivateKey
	for m := range members {
		seed := bytes.Repeat([]byte{byte(m + 1)}, 32)
		x, err := ecdh.X25519().NewPrivateKey(seed)
		require.NoError(t, err)
		exchange, k.private = append(exchange, x), append(k.private, ed25519.NewKeyFromSeed(seed))
		k.keys = append(k.keys, handover.Key(k.private[m].Public().(ed25519.PublicKey)))
	}
	k.shared = make([][][]byte, members)
	for m, ours := range exchange {
		for _, theirs := range exchange {
			shared, err := ours.ECDH(theirs.PublicKey())
			require.NoError(t, err)
			k.shared[m] = append(k.shared[m], shared)
		}
	}
	seedOf := map[handover.Topic]handover.Seed{}
	for i := range byte(10) {
		seed := handover.Seed{i + 1}
		topic := handover.TopicOf(seed.Stretch(0))
		seedOf[topic], k.topics = seed, append(k.topics, topic)
	}
	slices.SortFunc(k.topics, func(a, b handover.Topic) int { return bytes.Compare(a[:], b[:]) })
	for _, topic := range k.topics {
		k.seeds = append(k.seeds, seedOf[topic])
	}
	return k
}

// sign returns a member's statement. name stands for its content.
func (k *keyring) sign(m int, kind byte, name any, content func() []byte) handover.Statement {
	key := fmt.Sprint(m, kind, name)
	if _, made := k.statements[key]; !made {
		message := signed.Sign(k.private[m], mvds.Message{Body: append([]byte{kind, 0, 0, 0, 1}, content()...)})
		k.statements[key] = handover.Statement{Signer: k.keys[m], Body: message.Body}
	}
	return k.statements[key]
}

func (k *keyring) appointment(by, of int) handover.Statement {
	return k.sign(by, handover.KindAppointment, of, func() []byte { return k.keys[of][:] })
}

// open returns the secret that a handover gives a member, or the zero Seed.
func (k *keyring) open(h *handover.Handover, m int) handover.Seed {
	key := string(append(h.ID[:], byte(m)))
	if _, tried := k.opened[key]; !tried {
		part, _ := h.PartFor(beacons.Source(m))
		k.opened[key], _ = part.Open(k.shared[m][slices.Index(k.keys, h.Signer)])
	}
	return k.opened[key]
}

// mask returns the members of whom something is true, as the graph writes a set.
func (k *keyring) mask(is func(handover.Key) bool) (bits int) {
	for m, key := range k.keys {
		if is(key) {
			bits |= 1 << m
		}
	}
	return bits
}

// leadership is a real ledger and position for each of the model's members, who count from 0 here.
type leadership struct {
	*keyring
	flaw      handoverFlaw
	ledgers   []handover.Ledger
	positions []handover.Position
	secrets   []handover.Seed
	issued    []*handover.Handover
}

func walkHandovers(t *testing.T, g graph[handoverState], flaw handoverFlaw) (checked int, err error) {
	k := newKeyring(t, g.Nodes)
	return g.walk(func() system[handoverState] {
		c := &leadership{keyring: k, flaw: flaw, ledgers: make([]handover.Ledger, g.Nodes)}
		for m := range g.Nodes {
			c.ledgers[m].Add(k.appointment(0, 1))
			c.positions = append(c.positions, handover.Position{Lead: k.keys[0].Pin(), Terms: handover.Terms{Topic: k.topics[0]}})
			c.secrets = append(c.secrets, k.seeds[0])
		}
		return c
	})
}

func (c *leadership) step(e edge) error {
	switch m := e.args[0] - 1; e.action {
	case "handover":
		c.ledgers[m].Add(c.issued[e.args[1]-1].Parts[0].Statement)
	case "appointment":
		c.ledgers[m].Add(c.appointment(e.args[1]-1, e.args[2]-1))
	case "follow":
		return c.follow(m)
	case "join":
		c.issue(m, c.join(m))
	case "remove":
		c.issue(m, c.join(m, c.keys[e.args[1]-1].ID()))
	case "operation":
		terms := c.join(m)
		terms.Operation = handover.Operation{Number: terms.Operation.Number + 1, Salt: uint32(len(c.issued) + 1)}
		c.issue(m, terms)
	case "forge":
		terms := handover.Terms{Epoch: 50, Operation: handover.Operation{Number: uint16(e.args[2] / 10), Salt: uint32(e.args[2] % 10)}}
		for x, key := range c.keys {
			if e.args[1]&(1<<x) != 0 {
				terms.Removed = terms.Removed.With(key.ID())
			}
		}
		c.issue(m, terms)
	default:
		return errors.New("unknown action")
	}
	return nil
}

// join appoints the other leads who stay, and returns the terms of a lead's next handover.
func (c *leadership) join(m int, out ...handover.MemberID) handover.Terms {
	l, p := &c.ledgers[m], c.positions[m]
	before, _ := l.Join(p, c.keys[m])
	for x, key := range c.keys {
		if x != m && l.IsLead(p, key) && !before.Removed.With(out...).Has(key.ID()) {
			l.Add(c.appointment(m, x))
		}
	}
	terms, _ := l.Join(p, c.keys[m])
	switch c.flaw {
	case joinForgets:
		terms.Removed = p.Removed
	case noCount:
		terms.Appointed = 0
	}
	terms.Removed = terms.Removed.With(out...)
	return terms
}

func (c *leadership) issue(m int, terms handover.Terms) {
	n := len(c.issued) + 1
	terms.Topic = c.topics[n]
	s := c.sign(m, handover.KindPart, string(handover.Part{Terms: terms}.Bytes()), func() []byte {
		var to []handover.Recipient
		for x, key := range c.keys {
			if !terms.Removed.Has(key.ID()) || c.flaw == sealsToAll {
				to = append(to, handover.Recipient{Key: key, Short: beacons.Source(x), Shared: c.shared[m][x]})
			}
		}
		return handover.Seal(terms, c.seeds[n], to)[0].Bytes()
	})
	h, _ := s.Handover()
	c.issued = append(c.issued, h)
	c.ledgers[m].Add(s)
}

func (c *leadership) follow(m int) error {
	ahead := c.ledgers[m].Select(c.positions[m], handover.Ahead)
	if c.flaw == leastAdvanced {
		slices.Reverse(ahead)
	}
	for _, h := range ahead {
		if seed := c.open(h, m); seed != (handover.Seed{}) {
			c.positions[m], c.secrets[m] = h.Position(), seed
			if c.flaw == forgetsRemoved {
				c.positions[m].Removed = nil
			}
			return nil
		}
	}
	return fmt.Errorf("member %d has nothing to follow", m+1)
}

func (c *leadership) compare(want handoverState) error {
	for i, h := range c.issued {
		terms := []int{
			slices.Index(c.keys, h.Signer) + 1, c.mask(func(k handover.Key) bool { return h.Removed.Has(k.ID()) }),
			10*int(h.Operation.Number) + int(h.Operation.Salt), int(h.Epoch), int(h.Appointed),
		}
		if !slices.Equal(want[0][i], terms) {
			return differs("issued", want[0][i], terms)
		}
	}
	for m, row := range want[1] {
		l, p := &c.ledgers[m], c.positions[m]
		held, relations := 0, []int{}
		for i, h := range c.issued {
			if l.Find(h.ID) != nil {
				held |= 1 << i
			}
			relations = append(relations, int(l.Relate(p, h)))
		}
		at, leads := slices.Index(c.seeds, c.secrets[m]), c.mask(func(k handover.Key) bool { return l.IsLead(p, k) })
		switch mustJoin := l.MustJoin(p, c.keys[m]); {
		case at != row[0]:
			return differs("at", row[0], at)
		case held != row[1]:
			return differs("held", row[1], held)
		case leads != row[2]:
			return differs("LeadsOf", row[2], leads)
		case !slices.Equal(row[4:], relations):
			return differs("Relate", row[4:], relations)
		case mustJoin != (row[3] == 1):
			return differs("MustJoin", row[3] == 1, mustJoin)
		}
	}
	return nil
}

// probe has every member try every handover. Only those who stay get its secret.
func (c *leadership) probe(want handoverState) error {
	for i, h := range c.issued {
		shutOut := c.mask(func(k handover.Key) bool { return c.open(h, slices.Index(c.keys, k)) != c.seeds[i+1] })
		if removed := want[0][i][1]; shutOut != removed {
			return differs("Knows", removed, shutOut)
		}
	}
	return nil
}

func TestHandoverGraphs(t *testing.T) {
	t.Parallel()
	for name, states := range map[string]int{"rivals": 7109, "rogue": 5590} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := load[handoverState](t, "handover_"+name)
			require.Len(t, g.States, states)
			checked, err := walkHandovers(t, g, rightRules)
			require.NoError(t, err)
			assert.Equal(t, len(g.Edges), checked)
			t.Log(checked, "transitions")
		})
	}
}

func TestHandoverCheckHasTeeth(t *testing.T) {
	t.Parallel()
	g := load[handoverState](t, "handover_rivals")
	for flaw, want := range map[handoverFlaw]string{
		leastAdvanced: "at differs", joinForgets: "issued differs", forgetsRemoved: "LeadsOf differs",
		noCount: "issued differs", sealsToAll: "Knows differs",
	} {
		_, err := walkHandovers(t, g, flaw)
		assert.ErrorContains(t, err, want)
		t.Log(err)
	}
}
