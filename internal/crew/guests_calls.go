package crew

import (
	"cmp"
	"slices"

	"github.com/posse-mesh/posse/bridge"
)

// addCallNews queues what guests are told of calls: each that stands, its end, and the answer to their own.
func (out *outbound) addCallNews() {
	var callers []*source
	for s := range out.sos.calls {
		if out.sos.raised(s) && s.listed() {
			callers = append(callers, s)
		}
	}
	slices.SortFunc(callers, func(a, b *source) int { return cmp.Compare(a.id(), b.id()) })
	for _, network := range sortedKeys(out.bridges.ours) {
		for _, s := range callers {
			out.addCall(network, s)
		}
		for _, e := range out.sos.ended.calls {
			out.addEnd(network, e)
		}
	}
}

// addEnd tells a network that a call is over, if it was told of the call. That is dropped if the same person calls again first.
func (out *outbound) addEnd(network bridge.Network, e EndedSOS) {
	o := outgoing{Delivery: Delivery{network, bridge.Message{ID: deliveryID(e.ID)}}}
	if !out.passed[o.toldKey()] {
		return
	}
	o.Message = bridge.Message{ID: o.ID + "-over", Time: e.Ended, From: e.Name, FromID: e.PersonID, Text: "The SOS is over."}
	o.stands = func() bool {
		s := out.roster.withSourceID(e.PersonID)
		return (s == nil || !out.sos.raised(out.sos.calling(s))) && out.clock.date().Sub(e.Ended) < allGuestsFor
	}
	out.add(o)
}

// addCall tells a network of a call. If the caller is its own guest it has heard the call, and only
// that guest is told, once someone has answered.
func (out *outbound) addCall(network bridge.Network, s *source) {
	c, person := out.sos.calls[s], out.roster.shown(s)
	o := outgoing{author: s.owner, stands: func() bool { return out.sos.raised(s) && out.sos.calls[s].id == c.id }}
	o.Delivery = Delivery{network, bridge.Message{ID: deliveryID(c.id), Time: c.time}}
	switch answers := out.sos.answers[out.sos.refTo(s)]; {
	case s.tag.network() != network && out.sos.calling(s) == s:
		_, o.Text = c.entry()
		o.From, o.FromID, o.Call = out.roster.label(person), person.id(), true
	case s.tag.network() == network && out.roster.ours(s) && len(out.sos.answeredBy(s)) > 0:
		o.ID, o.Time, o.to, o.Text = o.ID+"-seen", out.clock.date(), s, "I have seen your SOS."
		o.From, o.FromID = out.roster.writerName(answers[0]), answers[0].source().id()
	default:
		return
	}
	out.add(o)
}
