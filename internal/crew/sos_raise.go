package crew

import "github.com/posse-mesh/posse/mvds"

// sosIntent is the last call or cancel that our user has asked for in one slot
// since we started. After a backup is restored, the crew may hold an older one
// with a higher count, and the user's must still win.
type sosIntent struct {
	content   []byte
	id        mvds.ID // of its latest posting
	count     uint64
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
		c.beacon = new(s.last.Plain())
	}
	return sc.post(slot, &sosIntent{content: c.bytes()})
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
	return sc.post(slot, &sosIntent{content: call{slot: slot}.bytes()})
}

// post posts a call or cancel, and keeps it as the slot's intent.
func (sc *sosCalls) post(slot Slot, intent *sosIntent) error {
	id, err := sc.publisher.post(kindSOS, intent.content)
	if err != nil {
		return err
	}
	intent.id, intent.count, intent.outranked = id, sc.publisher.count, false
	sc.intents[slot] = intent
	return nil
}

// checkIntent notes whether a stored call or cancel of ours outranks the intent.
func (sc *sosCalls) checkIntent(slot Slot, stored message) {
	if intent := sc.intents[slot]; intent != nil && intent.id != stored.id && stored.count >= intent.count {
		intent.outranked = true
	}
}

// repostSOS sends our latest call or cancel again if one from before a restored
// backup outranks it.
func (sc *sosCalls) repostSOS() {
	const maxReposts = 3 // Two clones would otherwise outrank each other for ever.
	for _, s := range sc.own.all {
		if intent := sc.intents[s.slot]; intent != nil && intent.outranked && intent.reposts < maxReposts {
			intent.reposts++
			_ = sc.post(s.slot, intent) // The same content was accepted before.
		}
	}
}
