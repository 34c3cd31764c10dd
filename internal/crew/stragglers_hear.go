package crew

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// receive takes a frame that is not under the current secret. A removed member may have made it.
func (st *stragglers) receive(id mvds.LinkID, f transport.Frame) {
	i := slices.IndexFunc(st.formers, func(fl *formerLink) bool { return fl.link.id == id && fl.secret == f.Secret })
	if i < 0 {
		return
	}
	fl := st.formers[i]
	if f.Brief {
		st.onBeacon(fl, f.Data, f.Relayed)
		return
	}
	q := st.queues[id]
	given := q.overhear(fl, f.Data)
	messages, behind := fl.framer.Read(f.Data)
	for _, raw := range messages {
		if seals := parseSeals(raw); seals != nil && fl.link.radio {
			q.overhearSeals(fl, seals)
			given = true
		} else if raw.Timestamp == 0 {
			st.onBeacon(fl, raw.Body, f.Relayed)
		} else {
			behind = st.onMessage(fl, raw) || behind
		}
	}
	if given {
		q.giveWay(st.replyWait(fl.link))
	}
	if name, ok := peerShortID(f.From); ok && behind {
		st.answer(fl, name, f.Relayed)
	}
}

func (st *stragglers) onBeacon(fl *formerLink, body []byte, relayed bool) {
	if b, err := beacons.Parse(body); err == nil && !b.Carried {
		st.answer(fl, b.Source, relayed)
	}
}

// onMessage reports whether a message shows its sender to lack the current handover. Those who
// have that send only its parts, appointments and profiles.
func (st *stragglers) onMessage(fl *formerLink, raw mvds.Message) (behind bool) {
	if len(raw.Body) == 0 {
		return false
	}
	raw.Group = st.leads.publisher.group
	switch kind(raw.Body[0]) {
	case kindProfile:
		return false
	case kindAppointment, kindHandover:
		return st.onStatement(fl, raw)
	case kindSOS, kindTracker: // A phone's call is shown only once the phone has a name.
		if msg, err := st.check(raw); err == nil && st.attendance.stays(msg.author) {
			_ = st.core.Import(raw) // It is held already, or its author will send it again.
		}
	}
	return true
}

func (st *stragglers) onStatement(fl *formerLink, raw mvds.Message) (behind bool) {
	msg, err := st.check(raw)
	if err != nil {
		return kind(raw.Body[0]) == kindHandover
	}
	switch st.leads.take(msg.statement()) {
	case handover.Current:
		if msg.kind == kindHandover {
			fl.headAt = st.clock.instant()
			st.putOffAnnouncing(fl)
		}
		return false
	case handover.Ahead:
		return false
	case handover.Rival: // A lead on that side needs its own part of ours, wherever it is.
		if st.due(fl, msg.author.primary().short) {
			st.giveAll(fl, st.replyWait(fl.link))
		}
	}
	return true
}

// answer gives the handover to a name that has been heard. A removed member, or someone with an
// old invite, gets it too, and so learns where it stands.
// One that is heard through others is left to its neighbours at first.
func (st *stragglers) answer(fl *formerLink, name beacons.Source, relayed bool) {
	const unanswered = 3
	a := st.roster.named(peerName(name))
	if a == st.roster.self || !st.due(fl, name) {
		return
	}
	if again := fl.heard[name].answers > unanswered; again || !relayed {
		st.give(fl, name, st.replyWait(fl.link), again || a == nil || !st.attendance.stays(a))
	}
}

// due notes that a name has been heard, and reports whether it may be answered. The wait doubles
// for as long as it goes on being heard: it may be unable to follow.
func (st *stragglers) due(fl *formerLink, name beacons.Source) bool {
	const mostDoublings, forgetAfter = 8, 15 * time.Minute
	s := fl.heard[name]
	if s == nil || !st.clock.within(max(forgetAfter, 3*fl.link.Every()), s.heardAt) {
		if len(fl.heard) >= maxSources {
			clear(fl.heard)
		}
		s = &straggler{}
		fl.heard[name] = s
	}
	s.heardAt = st.clock.instant()
	first := max(time.Second, 20*fl.link.Turn)
	if s.answers > 0 && st.clock.within(first<<min(s.answers-1, mostDoublings), s.answeredAt) {
		return false
	}
	if s.answers > 0 { // It is no late frame. Even one that had followed may have been restored from a backup.
		st.attendance.onHeardBehind(peerName(name))
	}
	s.answeredAt, s.answers = s.heardAt, s.answers+1
	return true
}
