package crew

import (
	"cmp"
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
)

// inbound posts what admitted guests have for the crew, unless another bridge does so first.
type inbound struct {
	clock     *clock
	roster    *roster
	own       *ownSources
	positions *positions
	texts     *texts
	sos       *sosCalls
	markers   *markers
	bridges   *bridges
	list      *guestList

	rates    guestRates
	sharedAt instant // when we last heard a guest that another bridge has too
	// These are the numbers of admissions and of sources at the last tick. A change in either may let a guest in.
	admissionCount, sourceCount int

	// An item stays queued until the commit that has it succeeds.
	posted, committing postings
	pausedUntil        time.Duration // after a commit has failed
}

// postings are what inbound has added to one commit.
type postings struct {
	// items has nil for a guest whose tracker is being made.
	items      map[*heardGuest]*item
	dismissals bool // it has messages of [inbound.dismiss]
}

// tick serves each guest who is due, and returns when it next has work.
func (in *inbound) tick() (next time.Duration) {
	if in.clock.elapsed < in.pausedUntil {
		return in.pausedUntil
	}
	in.dismiss()
	next = mvds.Never
	changed := in.admissionCount != in.list.admissions.applied || in.sourceCount != len(in.roster.sources)
	in.admissionCount, in.sourceCount = in.list.admissions.applied, len(in.roster.sources)
	for _, g := range slices.Clone(in.list.all) {
		if in.awaits(g) {
			continue
		}
		// A call that waits for its turn is dropped as soon as another bridge's comes. Once that one is answered, it would seem a new call.
		if changed || g.calls() || g.serveAt <= in.clock.elapsed {
			g.serveAt = in.serve(g)
		}
		next = min(next, g.serveAt)
	}
	return next
}

// serve posts a guest's items that are due, until one needs a commit. It returns when the next is due.
func (in *inbound) serve(g *heardGuest) (next time.Duration) {
	if !in.list.admits(g) {
		g.admitted = 0
		if in.list.ignores(g) {
			g.items = nil
		}
		return mvds.Never
	}
	now, person := in.clock.elapsed, in.list.person(g)
	g.admitted = cmp.Or(g.admitted, in.clock.instant())
	sources := in.roster.withTag(person)
	if len(sources) > 0 {
		in.list.save(g)
	}
	if slices.ContainsFunc(sources, func(s *source) bool { return !in.roster.ours(s) }) {
		in.sharedAt = in.clock.instant()
	}
	wait := time.Duration(in.bridges.turns(in.bridges.orderFor(person))) * in.bridges.turn()
	if s := in.own.withTag(person); s != nil && g.battery != nil && wait == 0 {
		in.own.reportBattery(s, *g.battery)
	}
	next = mvds.Never
	for _, it := range slices.Clone(g.items) {
		in.redirectCancel(sources, it)
		if in.isDone(g, person, sources, it) {
			g.drop(it)
			if it.kind == itemText { // Bridges that hear the same flood share one allowance.
				in.spend(g, it)
			}
			continue
		}
		if due := in.schedule(g, person, it, wait); due > now {
			next = min(next, due)
			continue
		}
		in.post(g, person, it)
		if in.awaits(g) {
			return mvds.Never
		}
	}
	return next
}

// schedule returns when to post an item: once the bridges ahead of us have had the wait in which to
// do so, and the rates allow it. It marks an item that a rate holds back.
func (in *inbound) schedule(g *heardGuest, person Tag, it *item, wait time.Duration) time.Duration {
	since, account := max(min(it.since, in.clock.elapsed), g.admitted.elapsed()), forTexts
	switch {
	case it.kind == itemCall && it.Call == bridge.Cancel:
		return 0
	case it.kind == itemCall: // An urgent message is quicker to reach the other bridges.
		account, wait = forCalls, wait/4
	case it.kind == itemName || in.own.withTag(person) == nil:
		account = forNames
		if it.kind < itemText && in.clock.within(time.Hour, in.sharedAt) {
			wait *= 8 // A bridge that hears our other guests probably hears this one, and many may come at once.
		}
	case it.kind == itemFix:
		account = forFixes
	}
	if it.kind == itemFix && wait > 0 {
		since = max(since, in.othersFixUntil(person))
	}
	free := in.rates.freeAt(&g.spent, account)
	if account == forCalls && in.list.admissions.admits(g.tag) { // Others' calls do not hold back one whom a person has let in.
		free = in.rates.refill(&g.spent, account)
	}
	if free > in.clock.elapsed && account != forFixes { // Any bridge ahead of us is held back too.
		it.since, it.held = free, cmp.Or(it.held, in.clock.instant())
	}
	return max(since+wait, free)
}

// othersFixUntil returns until when another bridge's next beacon of a guest can still be expected. Before we
// make a tracker of our own, which costs far more than a beacon, we also give a lost one time to be repaired.
func (in *inbound) othersFixUntil(person Tag) (until time.Duration) {
	for _, s := range in.roster.withTag(person) {
		if w := in.positions.of(s); !in.roster.ours(s) && w.fix != nil && w.heard.aged {
			for _, l := range in.positions.links {
				until = max(until, w.heard.at+3*l.Every())
				if in.own.withTag(person) == nil {
					until = max(until, w.heard.at+l.repairPeriod())
				}
			}
		}
	}
	return until
}

// spend charges an item to the rates, and moves its guest to the end of the list so that guests take turns.
func (in *inbound) spend(g *heardGuest, it *item) {
	switch it.kind {
	case itemCall:
		in.rates.spend(&g.spent, forCalls, 1)
	case itemName:
		in.rates.spend(&g.spent, forNames, messageBytes+len(g.Guest.Name))
	case itemFix:
		in.rates.spendFix(&g.spent)
	case itemText:
		in.rates.spend(&g.spent, forTexts, messageBytes+len(g.Guest.Name)+len(it.Text))
	case itemMarker:
		in.rates.spend(&g.spent, forTexts, 2*(messageBytes+len(it.Marker.Name))+len(it.Marker.Note))
	}
	in.list.moveToEnd(g)
}

// await stops serving a guest until the commit that has its item ends.
func (in *inbound) await(g *heardGuest, it *item) {
	if in.posted.items == nil {
		in.posted.items = map[*heardGuest]*item{}
	}
	in.posted.items[g] = it
}

func (in *inbound) awaits(g *heardGuest) bool {
	_, posted := in.posted.items[g]
	_, committing := in.committing.items[g]
	return posted || committing
}

func (in *inbound) commitStarted() { in.committing, in.posted = in.posted, postings{} }

// commitEnded drops the items that are now stored. After a failure the others stay queued, and we pause.
func (in *inbound) commitEnded(err error) {
	const retry = 10 * time.Second
	for g, it := range in.committing.items {
		g.serveAt = 0
		switch {
		case err == nil, it != nil && it.kind == itemCall: // A call goes on from memory.
			g.drop(it)
		case g.calls(): // It has no tracker to go in.
			g.items[0].held = in.clock.instant()
		}
	}
	if err != nil && (len(in.committing.items) > 0 || in.committing.dismissals) {
		in.pausedUntil = in.clock.elapsed + retry
	}
	in.committing = postings{}
}
