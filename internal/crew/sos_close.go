package crew

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// closing is the content of a message by which a lead ends another's call.
type closing struct {
	call   callRef
	reason string
}

type storedClosing struct {
	by     *member
	reason string
	time   time.Time
}

func parseClosing(r *reader) (closing, error) {
	ref, _ := parseAnswer(r)
	c := closing{ref, string(r.rest())}
	return c, checkText(c.reason)
}

// close implements [Member.CloseSOS].
func (sc *sosCalls) close(caller *source, reason string) error {
	if err := cmp.Or(sc.leads.require(), sc.requireRaised(caller), checkText(reason)); err != nil {
		return err
	}
	_, err := sc.publisher.post(kindClosing, append(sc.refTo(caller).bytes(), reason...))
	return err
}

func (sc *sosCalls) applyClosing(msg message, c closing) {
	if !slices.ContainsFunc(sc.closings[c.call], func(old storedClosing) bool { return old.by == msg.author }) {
		sc.closings[c.call] = append(sc.closings[c.call], storedClosing{msg.author, c.reason, msg.time()})
	}
	if s := sc.caller(c.call); s != nil {
		sc.settle(s)
	}
}

// onLeads settles every call again, since who is a lead or is removed may have changed.
func (sc *sosCalls) onLeads() {
	for _, s := range slices.SortedFunc(maps.Keys(sc.calls), func(a, b *source) int { return strings.Compare(a.id(), b.id()) }) {
		sc.settle(s)
	}
}

// settle silences a raised call while a lead has closed it, or its caller is removed. It is raised
// again if that lead is removed: a false alarm is better than a call that a stolen device has ended.
func (sc *sosCalls) settle(s *source) {
	c, closings := sc.calls[s], sc.closings[sc.refTo(s)]
	i := slices.IndexFunc(closings, func(closed storedClosing) bool { return sc.leads.isLead(closed.by) })
	if silenced := c.raised && (i >= 0 || s.owner.removed); silenced == c.silenced {
		return
	}
	c.silenced = !c.silenced
	sc.calls[s] = c
	if !c.silenced {
		sc.core.Hurry(c.id)
		return
	}
	sc.core.Demote(c.id, 0)
	sc.core.Demote(s.profileID, 0)
	if i >= 0 {
		e := sc.ending(s, c.id, closings[i].time)
		e.ClosedBy, e.Reason = sc.roster.name(closings[i].by), closings[i].reason
		sc.ended.add(e)
	}
}
