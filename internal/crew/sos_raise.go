package crew

import "bytes"

// sosIntent is the last call or cancel that our user asked for in one slot. After a
// backup is restored, the crew may hold an older one with a higher count, and the
// user's must still win.
type sosIntent struct {
	call  call
	count uint64 // the highest of ours in the slot
	body  []byte // of its message, which is the same in every operation
	// mayBeOld marks a call that may itself have come from a backup. It gives way to
	// its own cancel.
	mayBeOld  bool
	outranked bool
	reposts   int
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
	intent := &sosIntent{call: c, count: sc.calls[s].count}
	if old := sc.intents[s.slot]; old != nil {
		intent.count = max(intent.count, old.count)
	}
	return sc.post(s.slot, intent)
}

// post sends an intent. A cancel gets the next count, which ties it to the call that it ends. A call
// skips a random number of counts, so that no cancel or answer of a forgotten call fits it.
func (sc *sosCalls) post(slot Slot, intent *sosIntent) (err error) {
	const mostSkipped = 256
	delete(sc.intents, slot) // Its own posting does not outrank it.
	if intent.call.raised {
		intent.count = sc.publisher.versionAfter(intent.count) + sc.rand.Uint64N(mostSkipped)
	} else {
		intent.count++
	}
	intent.mayBeOld, intent.outranked = false, false
	msg := sc.publisher.sign(sc.publisher.draft(kindSOS, intent.count, timestamp(sc.clock.date()), intent.call.bytes()))
	if _, err = sc.core.Append(msg); err == nil {
		intent.body, sc.intents[slot] = msg.Body, intent
	}
	return err
}

// resumeIntents makes an intent of each call of ours that stands in the store, so
// that no restart lets an old cancel end it. One that others held before we started
// may be in the store because a backup was taken while it stood.
func (sc *sosCalls) resumeIntents() {
	for s := range sc.own.sources() {
		if c := sc.calls[s]; c.raised {
			sc.intents[s.slot] = &sosIntent{call: c.call, count: c.count, body: c.body, mayBeOld: len(sc.core.Holders(c.id)) > 0}
		}
	}
}

// checkIntent notes whether a call or cancel of ours, from the crew, outranks the intent.
func (sc *sosCalls) checkIntent(msg message, c call) {
	switch intent := sc.intents[c.slot]; {
	case intent == nil || msg.count < intent.count || bytes.Equal(msg.raw.Body, intent.body):
	case intent.mayBeOld && !c.raised && msg.count == intent.count+1:
		delete(sc.intents, c.slot)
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

// reviveCallers brings back each removed tracker of ours whose call stands, since nobody
// would see it. Only a restored backup lets the two come together.
func (sc *sosCalls) reviveCallers() {
	sources := sc.roster.self.sources
	for _, slot := range sortedKeys(sources) {
		s := sources[slot]
		if intent := sc.intents[s.slot]; s.removed && (sc.raised(s) || intent != nil && intent.call.raised) {
			d := s.description
			d.removed = false
			_ = sc.roster.postTracker(d) // This fails only if the roster is full.
		}
	}
}
