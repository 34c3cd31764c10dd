package mvds

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// script is frames in words.
func script(frames []sent) (lines []string) {
	for _, f := range frames {
		lines = append(lines, f.String())
	}
	return lines
}

// tally counts the records of one kind, such as "offer".
func tally(frames []sent, word string) int {
	return strings.Count(strings.Join(script(frames), " "), " "+word)
}

// claims counts the offers, requests and acks.
func claims(frames []sent) int {
	return tally(frames, "offer") + tally(frames, "request") + tally(frames, "ack")
}

func where(frames []sent, test func(sent) bool) []sent {
	return slices.DeleteFunc(slices.Clone(frames), func(f sent) bool { return !test(f) })
}

// only returns the frames that hold a record of one kind.
func only(frames []sent, word string) []sent {
	return where(frames, func(f sent) bool { return tally([]sent{f}, word) > 0 })
}

// copiesOf returns the frames that carry a body.
func copiesOf(frames []sent, body string) []sent {
	return where(frames, func(f sent) bool { return slices.Contains(bodies([]sent{f}), body) })
}

func isFar(f sent) bool { return f.Far }

// ackOn is the record that acks a message on a medium.
func ackOn(medium transport.Medium) string {
	if medium.Radio {
		return "digest"
	}
	return "ack"
}

// loseFirst loses the first n frames that hold a record of one kind.
func loseFirst(n int, word string) func(sent, transport.PeerID) bool {
	return func(f sent, _ transport.PeerID) bool {
		if tally([]sent{f}, word) == 0 {
			return false
		}
		n--
		return n >= 0
	}
}

// loseAtRandom has each listener miss a share of the frames.
func loseAtRandom(share float64, seed uint64) func(sent, transport.PeerID) bool {
	luck := rand.New(rand.NewPCG(seed, 0))
	return func(sent, transport.PeerID) bool { return luck.Float64() < share }
}

func bytesOf(frames []sent) (n int) {
	for _, f := range frames {
		n += len(f.Data)
	}
	return n
}

func claiming(kind wire.ClaimKind, ids ...ID) wire.Payload {
	return wire.Payload{Claims: []wire.Claim{{Kind: kind, IDs: wireIDs(ids...)}}}
}

func requestOf(holder transport.PeerID, id ID) wire.Payload {
	return wire.Payload{Claims: []wire.Claim{{Kind: wire.Request, IDs: wireIDs(id), Peers: names(holder)}}}
}

func carrying(messages ...Message) (p wire.Payload) {
	for _, m := range messages {
		p.Messages = append(p.Messages, m.toWire())
	}
	return p
}

// reconciling marks a payload as from a peer that knows pulls and holder sets.
func reconciling(p wire.Payload) wire.Payload {
	p.Reconciles = true
	return p
}

// summaryOf is the count and sum of some messages, as the protocol fixes them.
func summaryOf(messages ...Message) (s wire.Summary) {
	for _, m := range messages {
		id := m.ID()
		s.Count, s.Sum = s.Count+1, s.Sum+binary.BigEndian.Uint64(id[8:])
	}
	return s
}

// digesting returns the digest that a peer sends unasked, if it holds these messages in a span.
func digesting(from transport.PeerID, span wire.Span, messages ...Message) wire.Payload {
	d := wire.Digest{Group: wire.GroupID(home), Answer: true, To: from, Span: span, Summary: summaryOf(messages...)}
	return reconciling(wire.Payload{Digests: []wire.Digest{d}})
}

// pulling returns a pull of all in a span that is not in a filter.
func pulling(to transport.PeerID, span wire.Span, filter wire.Filter) wire.Payload {
	return wire.Payload{Pulls: []wire.Pull{{Group: wire.GroupID(home), To: to, Span: span, From: span.First, Filter: filter}}}
}

func fragmentOf(m Message, index int) wire.Fragment {
	return wire.Compact{}.Cut(m.toWire(), wire.ID(m.ID())).Fragment(index)
}

func idsOf(messages []Message) (ids []ID) {
	for _, m := range messages {
		ids = append(ids, m.ID())
	}
	return ids
}

func wireIDs(ids ...ID) (list []wire.ID) {
	for _, id := range ids {
		list = append(list, wire.ID(id))
	}
	return list
}

func names(list ...transport.PeerID) []transport.PeerID { return list }
