package crew

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// callRef names one raising of an SOS. It is the whole content of an answer.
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
	if !slices.Contains(sc.answers[ref], msg.author) {
		sc.answers[ref] = append(sc.answers[ref], msg.author)
	}
	// The caller needs to hear at once that someone has answered, but not that
	// a hundred have. A member's second answer replaces its first, and stands for it.
	sc.limitUrgency(msg, sc.answers[ref][0] == msg.author && sc.stands(ref))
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

// answer implements [Member.AnswerSOS].
func (sc *sosCalls) answer(caller *source, call string) error {
	if err := sc.requireRaised(caller); err != nil {
		return err
	}
	if call != "" && call != sc.calls[caller].id.String() {
		return fmt.Errorf("%q has called again since; read the new call, and answer that", sc.roster.label(caller))
	}
	if caller == sc.roster.self.primary() {
		return fmt.Errorf("%q is this member, which can cancel its SOS but not answer it", caller.name)
	}
	_, err := sc.publisher.post(kindAnswer, sc.refTo(caller).bytes())
	return err
}

// answeredBy names the members who have answered a source's latest call.
func (sc *sosCalls) answeredBy(s *source) (names []string) {
	for _, a := range sc.answers[sc.refTo(s)] {
		if !a.removed && !sc.attendance.needsInvite(a) {
			names = append(names, sc.roster.name(a))
		}
	}
	slices.Sort(names)
	return names
}
