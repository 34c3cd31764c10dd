package crew

import (
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// sosIntent is the last call or cancel that our user asked for in one slot. After a
// backup is restored, the crew may hold an older one with a higher count, and the
// user's must still win.
type sosIntent struct {
	content []byte
	count   uint64 // the highest of ours in the slot
	id      mvds.ID
	// yieldsFrom is set for a call that may itself be the one from a backup. It gives
	// way to a call or cancel of that date or later.
	yieldsFrom time.Time
	outranked  bool
	reposts    int
}

// raise implements [Member.RaiseSOS].
func (sc *sosCalls) raise(slot Slot, text string) error {
	s := sc.own.inSlot(slot)
	if s == nil {
		return errNoTracker
	}
	if err := checkText(text); err != nil {
		return err
	}
	c := call{slot: slot, raised: true, text: text}
	if s.fix != nil {
		sc.own.issue(s)
		c.beacon = new(essentials(s.last))
	} else if lender := sc.own.freshest(); slot == 0 && lender != nil {
		sc.own.issue(s)
		b := s.last
		b.Fix = lender.currentFix(sc.clock)
		c.beacon, c.lender = new(essentials(b)), lender.slot
	}
	return sc.ask(s.source, c)
}

// cancel implements [Member.CancelSOS].
func (sc *sosCalls) cancel(slot Slot) error {
	s := sc.own.inSlot(slot)
	if s == nil {
		return errNoTracker
	}
	if err := sc.requireRaised(s.source); err != nil {
		return err
	}
	return sc.ask(s.source, call{slot: slot})
}

// ask makes a call or cancel the source's intent, and posts it.
func (sc *sosCalls) ask(s *source, c call) error {
	intent := &sosIntent{content: c.bytes(), count: sc.calls[s].count}
	if old := sc.intents[s.slot]; old != nil {
		intent.count = max(intent.count, old.count)
	}
	return sc.post(s.slot, intent)
}

func (sc *sosCalls) post(slot Slot, intent *sosIntent) (err error) {
	delete(sc.intents, slot) // Its own posting does not outrank it.
	intent.count, intent.outranked = sc.publisher.versionAfter(intent.count), false
	if intent.id, err = sc.publisher.postCounted(kindSOS, intent.count, intent.content); err == nil {
		sc.intents[slot] = intent
	}
	return err
}

// resumeIntents makes an intent of each call of ours that stands in the store, so
// that no restart lets an old cancel end it. One that others held before we started
// may be in the store because a backup was taken while it stood.
func (sc *sosCalls) resumeIntents() {
	for s := range sc.own.sources() {
		if c := sc.calls[s]; c.raised {
			intent := &sosIntent{content: c.bytes(), count: c.count, id: c.id}
			if len(sc.core.Holders(c.id)) > 0 {
				intent.yieldsFrom = c.time
			}
			sc.intents[s.slot] = intent
		}
	}
}

// checkIntent notes whether a call or cancel of ours, from the crew, outranks the intent.
func (sc *sosCalls) checkIntent(slot Slot, msg message) {
	switch intent := sc.intents[slot]; {
	case intent == nil || msg.count < intent.count || msg.raw.ID() == intent.id:
	case !intent.yieldsFrom.IsZero() && !msg.time().Before(intent.yieldsFrom):
		delete(sc.intents, slot)
	default:
		intent.count, intent.outranked = msg.count, true
	}
}

// repostOutranked posts each outranked intent again, with a count that wins.
func (sc *sosCalls) repostOutranked() {
	const maxReposts = 3 // Two clones would otherwise outrank each other for ever.
	for _, s := range sc.own.all {
		if intent := sc.intents[s.slot]; intent != nil && intent.outranked && intent.reposts < maxReposts {
			intent.reposts++
			_ = sc.post(s.slot, intent) // The same content was accepted before.
		}
	}
}
