package crew

import (
	"encoding/hex"
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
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

	kindPayload       kind = 12
	kindDirectPayload kind = 13

	kindAppointment kind = handover.KindAppointment
	kindHandover    kind = handover.KindPart
	kindRoll        kind = 16
	kindInviteProof kind = 17
	kindAbsence     kind = 18
	kindClosing     kind = 19
	kindSeals       kind = 20 // live, and so not in the table

	kindPlanEdit      kind = 21
	kindFurtherAnswer kind = 22

	kindBridges   kind = 23
	kindAdmission kind = 24
)

// lasts reports whether a kind is about the crew, and not about one operation. Such a message is
// signed as one of the crew's first group, so that anyone can carry it into another.
func (k kind) lasts() bool {
	switch k {
	case kindProfile, kindTracker, kindSOS, kindAnswer, kindFurtherAnswer, kindAppointment, kindHandover, kindAbsence, kindClosing:
		return true
	}
	return false
}

// newKindTable says how each kind is authenticated, parsed, synced and applied.
//
// A new kind must be made with [laterKind].
func (m *Member) newKindTable() kindTable {
	const signed, unsigned = true, false // The unsigned kinds are sealed instead.
	return kindTable{
		kindProfile: newKind(signed, parseProfile, m.roster.profileVerdict, m.applyProfile),
		kindTracker: newKind(signed, parseTracker, m.roster.profileVerdict, m.applyProfile),
		kindText:    newKind(signed, parseText, toCrewVerdict, m.applyText),
		kindDirect:  newKind(unsigned, parseDirect, m.texts.sealedVerdict, m.applyDirectText),
		kindReceipt: newKind(unsigned, parseReceipt, m.texts.sealedVerdict, m.texts.applyReceipt),
		kindSOS:     newKind(signed, parseCall, m.sos.verdict, m.sos.applyCall),
		kindAnswer:  newKind(signed, parseAnswer, answerVerdict, m.sos.applyAnswer),
		kindMarker:  newKind(signed, parsePlace, placeVerdict, m.markers.applyPlace),
		kindTrack:   newKind(signed, parseStretch, stretchVerdict, ignore),

		kindTrackEdit: laterKind(parseTrackEdit, plainVerdict, m.tracks.applyEdit),
		kindRevision:  laterKind(parseRevision, plainVerdict, m.markers.places.applyRevision),

		kindPayload:       laterKind(parsePayload, toCrewVerdict, ignore),
		kindDirectPayload: laterKind(parseDirectPayload, m.texts.sealedVerdict, m.texts.applyDirect),

		kindAppointment: laterKind(parseStatement, m.leads.verdict, m.leads.apply),
		kindHandover:    laterKind(parseStatement, m.leads.verdict, m.leads.apply),
		kindRoll:        laterKind(parseRoll, toCrewVerdict, m.attendance.applyRoll),
		kindInviteProof: laterKind(parseInviteProof, plainVerdict, m.attendance.applyInviteProof),
		kindAbsence:     laterKind(parseAbsence, plainVerdict, m.attendance.applyAbsence),
		kindClosing:     laterKind(parseClosing, plainVerdict, m.sos.applyClosing),

		kindPlanEdit:      laterKind(parsePlanEdit, plainVerdict, m.applyPlanEdit),
		kindFurtherAnswer: laterKind(parseAnswer, plainVerdict, m.sos.addAnswer),

		kindBridges:   laterKind(parseBridges, plainVerdict, m.bridges.apply),
		kindAdmission: laterKind(parseAdmission, plainVerdict, m.admissions.apply),
	}
}

// unknownKind is any kind that a later release adds. We check its signature and
// carry it for those who can read it.
var unknownKind = laterKind(func(*reader) (struct{}, error) { return struct{}{}, nil }, plainVerdict, ignore)

// laterKind makes the row of a kind that some peers do not know. All must reach the
// same verdict, so it is signed, normal and unkeyed: its own verdict may only say how
// it is acked, or put it off. It is carried even if its content cannot be read. Then
// the content is nil, and it is not applied.
func laterKind[C any](
	parse func(*reader) (C, error),
	verdict func(message, C) (mvds.Verdict, error),
	apply func(message, C),
) kindRules {
	return kindRules{
		signed: true,
		parse: func(body *reader) (any, error) {
			r := &reader{data: body.rest()}
			if content, err := parse(r); err == nil && !r.failed {
				return content, nil
			}
			return nil, nil
		},
		verdict: func(msg message) (v mvds.Verdict, err error) {
			if content, ok := msg.content.(C); ok {
				v, err = verdict(msg, content)
			}
			return mvds.Verdict{Prompt: v.Prompt, Author: v.Author}, err
		},
		apply: func(msg message) {
			if content, ok := msg.content.(C); ok {
				apply(msg, content)
			}
		},
	}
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

// plainVerdict asks for nothing but to be stored and carried.
func plainVerdict[C any](message, C) (mvds.Verdict, error) { return mvds.Verdict{}, nil }

// ignore applies a kind that is only read from the store, on demand.
func ignore[C any](message, C) {}

// verdictKey builds an [mvds.Verdict.Key]. The kind keeps apart those of
// different parts.
func verdictKey(k kind, name []byte, more ...byte) string {
	return hex.EncodeToString(slices.Concat([]byte{byte(k)}, name, more))
}
