package crew

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// callRef names one raising of an SOS. It is the whole content of an answer: the owner,
// the slot (1 byte), and the call's count as a uvarint. Raising the SOS again makes a new call.
type callRef struct {
	owner [8]byte // the start of the caller's key
	slot  Slot
	count uint64
}

// refTo names a source's latest call.
func (sc *sosCalls) refTo(s *source) callRef {
	return callRef{[8]byte(s.owner.key[:]), s.slot, sc.calls[s].count}
}

// caller encodes the source that raised the call.
func (ref callRef) caller() []byte { return append(ref.owner[:], byte(ref.slot)) }

func (ref callRef) bytes() []byte { return binary.AppendUvarint(ref.caller(), ref.count) }

func parseAnswer(r *reader) (callRef, error) {
	return callRef{[8]byte(r.bytes(8)), Slot(r.byte()), r.uvarint()}, nil
}

// answerVerdict keeps, of a member's answers to one caller, that to the newest call.
func answerVerdict(msg message, ref callRef) (mvds.Verdict, error) {
	return mvds.Verdict{Class: mvds.Urgent, Key: verdictKey(kindAnswer, msg.author.key[:], ref.caller()...), Version: ref.count}, nil
}

func (sc *sosCalls) applyAnswer(msg message, ref callRef) {
	if msg.author.removed { // It must not seem that help is on its way.
		sc.core.Demote(msg.id, 0)
		return
	}
	sc.history.add(msg)
	sc.addAnswer(msg, ref)
	// The caller needs to hear at once that someone has answered, but not that
	// a hundred have. A member's second answer replaces its first, and stands for it.
	sc.limitUrgency(msg, sc.answers[ref][0].member == msg.author && sc.stands(ref))
}

func (sc *sosCalls) addAnswer(msg message, ref callRef) {
	if !slices.Contains(sc.answers[ref], msg.writer()) {
		sc.answers[ref] = append(sc.answers[ref], msg.writer())
	}
}

// caller returns the source whose latest call a reference names, or nil.
func (sc *sosCalls) caller(ref callRef) *source {
	for s, c := range sc.calls {
		if c.raised && sc.refTo(s) == ref {
			return s
		}
	}
	return nil
}

// stands reports whether a call is still raised.
func (sc *sosCalls) stands(ref callRef) bool { return sc.raised(sc.caller(ref)) }

// answer implements [User.AnswerSOS].
func (sc *sosCalls) answer(by writer, caller *source, call string) error {
	if err := sc.requireRaised(caller); err != nil {
		return err
	}
	if call != "" && call != sc.calls[caller].id.String() {
		return fmt.Errorf("%q has called again since; read the new call, and answer that", sc.roster.label(caller))
	}
	if caller == by.source() {
		return fmt.Errorf("%q can cancel its own SOS, but not answer it", caller.name)
	}
	k, ref := kindAnswer, sc.refTo(caller)
	if slices.ContainsFunc(sc.answers[ref], func(w writer) bool { return w.member == by.member && w != by }) {
		if slices.Contains(sc.answers[ref], by) {
			return nil
		}
		k = kindFurtherAnswer // Stores keep one answer of each member's, and this must not replace that.
	}
	_, err := sc.publisher.postBy(by.phone, k, ref.bytes())
	return err
}

// answeredBy names the members and phones who have answered a source's latest call.
func (sc *sosCalls) answeredBy(s *source) (names []string) {
	for _, w := range sc.answers[sc.refTo(s)] {
		if !w.removed && !sc.attendance.needsInvite(w.member) {
			names = append(names, sc.roster.writerName(w))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
