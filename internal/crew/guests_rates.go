package crew

import (
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// account is a kind of cost that is counted apart, so that no flood of texts keeps a guest off the map or delays a call.
type account uint8

const (
	forNames account = iota // in bytes, as are the next two
	forTexts                // and markers
	forFixes
	forCalls // one by one
	accounts
)

// bursts are the most debt that each account allows. These and the constants below are our tuning,
// from the trials in docs/performance.md.
var bursts = [accounts]float64{forNames: 2400, forTexts: 2400, forFixes: 200, forCalls: 8}

const (
	// guestAirShare is the share of a radio's time for their texts, and again for their names, while its load
	// is below spareLoad. Above that it falls with the cube of the load. On any link a byte takes guestByte.
	guestAirShare = 0.025
	spareLoad     = 0.5
	shortLoad     = 1.5 // stands for the load while the airtime budget is short
	guestByte     = 100 * time.Millisecond
	guestCall     = 2 * time.Minute

	// Positions go in rounds, which each fit a frame and together take this share of a radio's time, or less under load.
	fixesInRound = 12
	fixAirShare  = 0.02

	// What a message takes beside its content, a round beside its positions, and each of those.
	messageBytes, roundBytes, fixBytes = 100, 46, 7
)

// guestSpending is what one guest, or all, have cost lately. Each account is a token bucket.
type guestSpending struct {
	debt  [accounts]float64
	asOf  [accounts]time.Duration
	fixAt time.Duration // when a guest's next position may go
}

// guestRates keeps guests within their rates. One guest has half of each rate and burst.
type guestRates struct {
	clock *clock
	links []*link

	all     guestSpending
	roundAt instant
	inRound int
}

// refillTime returns how long it now takes to earn back one unit of an account.
func (r *guestRates) refillTime(a account) float64 {
	frame, load := slowest(r.links)
	if slices.ContainsFunc(r.links, func(l *link) bool { return r.clock.within(5*time.Minute, l.shortAt) }) {
		load = max(load, shortLoad)
	}
	airtime := float64(frame) / transport.RadioFrame
	switch a {
	case forCalls:
		return float64(guestCall)
	case forFixes:
		return max(airtime/fixAirShare*max(load/spareLoad, 1), 1)
	default:
		return max(airtime/guestAirShare*math.Pow(max(load/spareLoad, 1), 3), float64(guestByte))
	}
}

// refill reduces a debt by what has been earned back, and returns when the debt will be within the burst. It
// looks at most a minute ahead, since the load may fall.
func (r *guestRates) refill(s *guestSpending, a account) time.Duration {
	now, refillTime := r.clock.elapsed, r.refillTime(a)
	s.debt[a], s.asOf[a] = max(s.debt[a]-float64(now-s.asOf[a])/refillTime, 0), now
	if over := s.debt[a] - bursts[a]; over > 0 {
		return now + time.Duration(min(over*refillTime, float64(time.Minute))) + time.Millisecond
	}
	return 0
}

// freeAt returns when a guest may next spend from an account, or zero if it may now.
func (r *guestRates) freeAt(g *guestSpending, a account) time.Duration {
	switch {
	case a != forFixes:
		return max(r.refill(&r.all, a), r.refill(g, a))
	case r.roundAt == r.clock.instant() && r.inRound < fixesInRound:
		return g.fixAt
	}
	return max(r.refill(&r.all, a), g.fixAt)
}

func (r *guestRates) spend(g *guestSpending, a account, units int) {
	r.freeAt(g, a)
	r.all.debt[a] += float64(units)
	g.debt[a] += 2 * float64(units)
}

// spendFix lets a guest report as often as a member who is on the move.
func (r *guestRates) spendFix(g *guestSpending) {
	if r.roundAt != r.clock.instant() || r.inRound == fixesInRound {
		r.roundAt, r.inRound = r.clock.instant(), 0
		r.all.debt[forFixes] += roundBytes
	}
	r.inRound, r.all.debt[forFixes], g.fixAt = r.inRound+1, r.all.debt[forFixes]+fixBytes, r.clock.elapsed+2*time.Second
	for _, l := range r.links {
		g.fixAt = max(g.fixAt, r.clock.elapsed+l.Wait(math.Inf(1)))
	}
}
