package crew

import (
	"encoding/hex"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// handlers are the functions for one kind of message, whose content has the type C. All but parse may be nil.
type handlers[C any] struct {
	// parse reads the content. It need not check whether the data ran out.
	parse func(*reader) (C, error)
	// verdict says how an authentic message is synced, or refuses it. Without one, it is stored and carried.
	verdict func(message, C) (mvds.Verdict, error)
	// apply takes a stored message into the member's state: as it is committed, and again at each start.
	apply func(message, C)
	// log fills in the message's line of the log. It leaves the Kind empty if there is to be none.
	log func(*Entry, message, C)
}

// kindRules is a row of the table: some [handlers], with the type of the content hidden. None of its functions is nil.
type kindRules struct {
	signed  bool
	parse   func(*reader) (any, error)
	verdict func(message) (mvds.Verdict, error)
	apply   func(message)
	log     func(*Entry, message)
}

// signedKind makes the row of a kind that every release knows. A message whose content cannot be read is refused.
func signedKind[C any](h handlers[C]) kindRules {
	return kindRules{
		signed: true,
		parse:  func(r *reader) (any, error) { return h.parse(r) },
		verdict: func(msg message) (mvds.Verdict, error) {
			if content, ok := msg.content.(C); ok && h.verdict != nil {
				return h.verdict(msg, content)
			}
			return mvds.Verdict{}, nil
		},
		apply: func(msg message) {
			if content, ok := msg.content.(C); ok && h.apply != nil {
				h.apply(msg, content)
			}
		},
		log: func(e *Entry, msg message) {
			if content, ok := msg.content.(C); ok && h.log != nil {
				h.log(e, msg, content)
			}
		},
	}
}

// sealedKind is [signedKind] for one that has no signature, because its encryption authenticates it.
func sealedKind(h handlers[sealed]) kindRules {
	rules := signedKind(h)
	rules.signed = false
	return rules
}

// laterKind makes the row of a kind that some peers do not know. All must reach the
// same verdict, so it is signed, normal and unkeyed: its own verdict may only say how
// it is acked, or put it off. It is carried even if its content cannot be read. Then
// the content is nil, and no other handler is called.
func laterKind[C any](h handlers[C]) kindRules {
	rules := signedKind(h)
	rules.parse = func(body *reader) (any, error) {
		r := &reader{data: body.rest()}
		if content, err := h.parse(r); err == nil && !r.failed {
			return content, nil
		}
		return nil, nil
	}
	ownVerdict := rules.verdict
	rules.verdict = func(msg message) (mvds.Verdict, error) {
		v, err := ownVerdict(msg)
		return mvds.Verdict{Prompt: v.Prompt, Author: v.Author}, err
	}
	return rules
}

// unparsed stands for content that this package does not read: that of an unknown kind, or of a
// statement, which package handover reads.
type unparsed struct{}

func parseNothing(*reader) (unparsed, error) { return unparsed{}, nil }

// unknownKind is any kind that a later release adds. We check its signature and
// carry it for those who can read it.
var unknownKind = laterKind(handlers[unparsed]{parse: parseNothing})

type kindTable map[kind]kindRules

func (t kindTable) rules(k kind) kindRules {
	if rules, ok := t[k]; ok {
		return rules
	}
	return unknownKind
}

// verdictKey builds an [mvds.Verdict.Key]. The kind keeps apart those of
// different parts.
func verdictKey(k kind, name []byte, more ...byte) string {
	return hex.EncodeToString(slices.Concat([]byte{byte(k)}, name, more))
}

// toCrewVerdict has acks passed on to the author, who shows who holds the message.
func toCrewVerdict[C any](msg message, _ C) (mvds.Verdict, error) {
	return mvds.Verdict{Author: peerName(msg.author.primary().short)}, nil
}
