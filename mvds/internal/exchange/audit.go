package exchange

import (
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// audit keeps a neighbour from taking us to hold what we have lost.
//
// We cannot tell whether our store came from a backup. So from each start, we swap
// digests of an open group with a neighbour until the two have been equal once. One
// that takes us to hold more than our digest counts forgets what it believed. New
// messages can hide the loss from a count, so we ask only a neighbour that holds all
// that we do, and ask again if the answer differs.
//
// That is on a shared link. A group that we may have dropped is audited on every link.
type audit struct {
	scope
	digests *digests

	states perContact[auditState]
	asks   int           // since a digest last matched
	nextAt time.Duration // no question before then
}

type auditState struct {
	matched    map[*catalog.Set]bool
	due        time.Duration // zero until it is first seen as a neighbour
	mismatches int           // answers that differed
	// suspected has how much of a set we took it to hold, when we asked about a loss.
	suspected map[*catalog.Set]int
}

const (
	// enoughMatches is how many neighbours need have matched. What the rest have
	// beyond that they give to those, and we overhear it.
	enoughMatches = 4
	// maxMismatches ends the audit of a neighbour that holds something we refuse.
	maxMismatches = 8
	// After manyUnanswered questions a single peer is asked seldom. It may speak only the RFC.
	manyUnanswered, seldom = 16, time.Hour
	// maxAsked is the most sets in one question. It leaves the queue room for answers.
	maxAsked = MaxDigests / 2
)

// begin starts the audit afresh.
func (a *audit) begin() {
	a.states = nil
	a.resume()
}

// resume asks again about what has not been matched.
func (a *audit) resume() {
	for _, state := range a.states {
		maps.DeleteFunc(state.matched, func(set *catalog.Set, _ bool) bool { return set.Group.Left })
		*state = auditState{matched: state.matched}
	}
	a.asks, a.nextAt = 0, 0
	a.wakeBy(a.now)
}

// noteDigest takes a neighbour's digest of a whole set.
func (a *audit) noteDigest(c *contact, set *catalog.Set, d wire.Digest) {
	switch state := a.states.of(c); {
	case state.matched[set]:
	case d.First > max(set.Group.Horizon(), set.Group.HorizonOf(c.Peer)): // It was cut short for another.
	case d.Summary == set.Summarize(d.Span):
		if state.matched == nil {
			state.matched = map[*catalog.Set]bool{}
		}
		state.matched[set], a.asks = true, 0
	case d.Answer && d.To == a.catalog.Self().Name && state.due != 0 && c.Lacking(set) == 0:
		state.mismatches++
	}
}

// checkLoss reports whether c has lost part of a set, given its digest and whether that seems
// to show so. Where frames overtake each other, it may only be older than our word of c. So we
// ask c, and judge its answer by what we believed before asking.
func (a *audit) checkLoss(c *contact, set *catalog.Set, d wire.Digest, seemsLost bool) bool {
	state := a.states.of(c)
	believed, asked := state.suspected[set]
	if asked && d.Answer && d.To == a.catalog.Self().Name {
		delete(state.suspected, set)
		return seemsLost && d.Count < uint64(believed)
	}
	if seemsLost {
		if state.suspected == nil {
			state.suspected = map[*catalog.Set]int{}
		}
		state.suspected[set] = c.HeldIn(set, d.Span)
		a.digests.ask(c, set, c.route())
	}
	return false
}

// unmatched returns the sets whose digests c has yet to match.
func (a *audit) unmatched(c *contact) (sets []*catalog.Set) {
	for _, set := range a.catalog.Sets() {
		if g := set.Group; (g.Audited || g.Open && a.shared) && a.carries(set) && !a.states.of(c).matched[set] {
			sets = append(sets, set)
		}
	}
	return sets
}

// askable returns those of them whose group c is in, and holds all that we do of.
func (a *audit) askable(c *contact) []*catalog.Set {
	lacks := func(set *catalog.Set) bool { return a.carries(set) && c.Lacking(set) > 0 }
	return slices.DeleteFunc(a.unmatched(c), func(set *catalog.Set) bool {
		return !set.Group.Allows(c.Name) || lacks(set.Group.Light) || lacks(set.Group.Heavy)
	})
}

// sendDue asks the neighbour that has waited longest, if it is time to.
func (a *audit) sendDue() {
	if !a.reached(a.nextAt) {
		return
	}
	c := a.next()
	if c == nil || !a.reached(a.states.of(c).due) {
		return
	}
	sets := a.askable(c)
	if len(sets) > maxAsked {
		a.rand.Shuffle(len(sets), func(i, j int) { sets[i], sets[j] = sets[j], sets[i] })
	}
	route := c.route()
	if c.addressable && a.asks >= farTry { // Addressed frames may not be getting through.
		route = wire.Route{Far: true}
	}
	for _, set := range sets[:min(len(sets), maxAsked)] {
		a.digests.ask(c, set, route)
	}
	a.asks++
	wait := pacing.Backoff(2*a.ackTimeout(), a.asks)
	if !a.shared && a.asks > manyUnanswered {
		wait = max(wait, seldom)
	}
	a.nextAt = a.now + a.about(wait)
	a.states.of(c).due = a.nextAt
	a.wakeBy(a.nextAt)
}

// next returns the neighbour to ask next, or nil if there is no need.
func (a *audit) next() (first *contact) {
	matches := 0
	for _, c := range a.neighbours.contacts {
		switch state := a.states.of(c); {
		case !c.near(a.now):
		case len(a.unmatched(c)) == 0:
			if matches++; matches == enoughMatches {
				return nil
			}
		case state.mismatches < maxMismatches && len(a.askable(c)) > 0:
			if state.due == 0 { // Its digest may come unasked.
				state.due = a.now + a.about(4*a.ackTimeout())
			}
			if first == nil || state.due < a.states.of(first).due {
				first = c
			}
		}
	}
	return first
}
