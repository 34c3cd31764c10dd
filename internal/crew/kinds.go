package crew

import (
	"github.com/posse-mesh/posse/internal/handover"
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

// newKindTable says how each kind is parsed, synced, applied and logged. A new kind is one more [laterKind].
func (m *Member) newKindTable() kindTable {
	return kindTable{
		kindProfile: signedKind(handlers[profile]{parse: parseProfile, verdict: m.roster.profileVerdict, apply: m.applyProfile}),
		kindTracker: signedKind(handlers[profile]{parse: parseTracker, verdict: m.roster.profileVerdict, apply: m.applyProfile}),
		kindText:    signedKind(handlers[crewText]{parse: parseText, verdict: toCrewVerdict[crewText], apply: m.applyText}),
		kindDirect:  sealedKind(handlers[sealed]{parse: parseDirect, verdict: m.texts.sealedVerdict, apply: m.applyDirectText}),
		kindReceipt: sealedKind(handlers[sealed]{parse: parseReceipt, verdict: m.texts.sealedVerdict, apply: m.texts.applyReceipt}),
		kindSOS:     signedKind(handlers[call]{parse: parseCall, verdict: m.sos.verdict, apply: m.sos.applyCall, log: m.logCall}),
		kindAnswer:  signedKind(handlers[callRef]{parse: parseAnswer, verdict: answerVerdict, apply: m.sos.applyAnswer, log: m.logAnswer}),
		kindMarker:  signedKind(handlers[placeEdit]{parse: parsePlace, verdict: placeVerdict, apply: m.markers.applyPlace, log: m.markers.logPlace}),
		kindTrack:   signedKind(handlers[stretch]{parse: parseStretch, verdict: stretchVerdict}),

		kindTrackEdit: laterKind(handlers[trackEdit]{parse: parseTrackEdit, apply: m.tracks.applyEdit}),
		kindRevision:  laterKind(handlers[revision]{parse: parseRevision, apply: m.markers.places.applyRevision}),

		kindPayload:       laterKind(handlers[payload]{parse: parsePayload, verdict: toCrewVerdict[payload]}),
		kindDirectPayload: laterKind(handlers[sealed]{parse: parseDirectPayload, verdict: m.texts.sealedVerdict, apply: m.texts.applyDirect}),

		kindAppointment: laterKind(handlers[unparsed]{parse: parseNothing, verdict: m.leads.verdict, apply: m.leads.apply}),
		kindHandover:    laterKind(handlers[unparsed]{parse: parseNothing, verdict: m.leads.verdict, apply: m.leads.apply}),
		kindRoll:        laterKind(handlers[handover.ID]{parse: parseRoll, verdict: toCrewVerdict[handover.ID], apply: m.attendance.applyRoll}),
		kindInviteProof: laterKind(handlers[inviteProof]{parse: parseInviteProof, apply: m.attendance.applyInviteProof}),
		kindAbsence:     laterKind(handlers[absence]{parse: parseAbsence, apply: m.attendance.applyAbsence}),
		kindClosing:     laterKind(handlers[closing]{parse: parseClosing, apply: m.sos.applyClosing, log: m.logClosing}),

		kindPlanEdit:      laterKind(handlers[planEdit]{parse: parsePlanEdit, apply: m.applyPlanEdit, log: m.logPlanEdit}),
		kindFurtherAnswer: laterKind(handlers[callRef]{parse: parseAnswer, apply: m.sos.addAnswer, log: m.logAnswer}),

		kindBridges:   laterKind(handlers[announcement]{parse: parseBridges, apply: m.bridges.apply}),
		kindAdmission: laterKind(handlers[admission]{parse: parseAdmission, apply: m.admissions.apply}),
	}
}

// lasts reports whether a kind is about the crew, and not about one operation. Such a message is
// signed as one of the crew's first group, so that anyone can carry it into another.
//
// The protocol fixes this list. A peer that does not know a kind checks its signature in the
// current group, and so would refuse a new lasting kind in every operation but the first.
func (k kind) lasts() bool {
	switch k {
	case kindProfile, kindTracker, kindSOS, kindAnswer, kindFurtherAnswer, kindAppointment, kindHandover, kindAbsence, kindClosing:
		return true
	}
	return false
}
