package crew

import (
	"encoding/hex"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// kind is the first byte of every message but a beacon, which is told apart by
// having no timestamp. The protocol fixes the numbers.
type kind byte

const (
	kindProfile kind = 1
	kindTracker kind = 2
	kindText    kind = 3
	kindDirect  kind = 4
	kindReceipt kind = 5
	kindSOS     kind = 6
	kindAnswer  kind = 7
	kindMarker  kind = 8
	kindTrack   kind = 9

	kindTrackEdit kind = 10
	kindRevision  kind = 11
)

// newKindTable says how each kind is authenticated, parsed, synced and applied.
//
// A new kind must be made with [laterKind].
func (m *Member) newKindTable() kindTable {
	const signed, unsigned = true, false // The unsigned kinds are sealed instead.
	return kindTable{
		kindProfile: newKind(signed, parseProfile, m.roster.profileVerdict, m.applyProfile),
		kindTracker: newKind(signed, parseTracker, m.roster.profileVerdict, m.applyProfile),
		kindText:    newKind(signed, parseText, textVerdict, ignore),
		kindDirect:  newKind(unsigned, parseDirect, m.texts.sealedVerdict, m.texts.applyDirect),
		kindReceipt: newKind(unsigned, parseReceipt, m.texts.sealedVerdict, m.texts.applyReceipt),
		kindSOS:     newKind(signed, parseCall, m.sos.verdict, m.sos.applyCall),
		kindAnswer:  newKind(signed, parseAnswer, answerVerdict, m.sos.applyAnswer),
		kindMarker:  newKind(signed, parseMarker, markerVerdict, m.markers.apply),
		kindTrack:   newKind(signed, parseStretch, stretchVerdict, ignore),

		kindTrackEdit: laterKind(parseTrackEdit, m.tracks.applyEdit),
		kindRevision:  laterKind(parseRevision, m.markers.applyRevision),
	}
}

// unknownKind is any kind that a later release adds. We check its signature and
// carry it for those who can read it.
var unknownKind = laterKind(func(*reader) (struct{}, error) { return struct{}{}, nil }, ignore)

// laterKind makes the row of a kind that some peers do not know. All must reach the
// same verdict, so it is signed, normal and unkeyed, and is carried even if its
// content cannot be read. Then it is not applied.
func laterKind[C any](parse func(*reader) (C, error), apply func(message, C)) kindRules {
	return newKind(true,
		func(r *reader) ([]byte, error) { return r.rest(), nil },
		func(message, []byte) (mvds.Verdict, error) { return mvds.Verdict{}, nil },
		func(msg message, data []byte) {
			r := &reader{data: data}
			if content, err := parse(r); err == nil && !r.failed {
				apply(msg, content)
			}
		})
}

// kindRules is one row of the table.
type kindRules struct {
	signed bool
	// parse reads the content. It need not check for the end of the data.
	parse func(*reader) (any, error)
	// verdict says how an authentic message is synced, or refuses it.
	verdict func(message) (mvds.Verdict, error)
	// apply takes a stored message into the member's state.
	apply func(message)
}

// newKind makes a row from functions that agree on the type of the content.
func newKind[C any](
	signed bool,
	parse func(*reader) (C, error),
	verdict func(message, C) (mvds.Verdict, error),
	apply func(message, C),
) kindRules {
	return kindRules{
		signed:  signed,
		parse:   func(r *reader) (any, error) { return parse(r) },
		verdict: func(msg message) (mvds.Verdict, error) { return verdict(msg, msg.content.(C)) },
		apply:   func(msg message) { apply(msg, msg.content.(C)) },
	}
}

type kindTable map[kind]kindRules

func (t kindTable) rules(k kind) kindRules {
	if rules, ok := t[k]; ok {
		return rules
	}
	return unknownKind
}

// ignore applies a kind that is only read from the store, on demand.
func ignore[C any](message, C) {}

// verdictKey builds an [mvds.Verdict.Key]. The kind keeps apart those of
// different parts.
func verdictKey(k kind, name []byte, more ...byte) string {
	return hex.EncodeToString(slices.Concat([]byte{byte(k)}, name, more))
}
