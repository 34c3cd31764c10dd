package crew

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// These bound what guests cost the crew. One guest has half of each rate, and a third of each burst.
const (
	// guestAirShare is the share of a radio's time for their names, texts and markers, and
	// guestByte the least time that each byte of those takes on any link.
	guestAirShare = 0.04
	guestByte     = 100 * time.Millisecond
	guestBurst    = 9000 // bytes
	// Calls are counted apart, so that no flood of texts delays one.
	guestCall      = 2 * time.Minute
	guestCallBurst = 9

	guestFixEvery = 5 * time.Second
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

	allowance, calling allowance // of all guests
	// An item stays queued until the commit that has it succeeds.
	posted, committing []posted
	dismissing         bool
	pausedUntil        time.Duration
}

// posted is one guest's part of a commit. Its item is nil if that only makes way for one.
type posted struct {
	guest *heardGuest
	item  *item
}

// tick returns when it next has work.
func (in *inbound) tick() (next time.Duration) {
	if in.clock.elapsed < in.pausedUntil {
		return in.pausedUntil
	}
	in.dismiss()
	next = mvds.Never
	for _, g := range slices.Clone(in.list.all) {
		if len(g.items) == 0 || g.posting {
			continue
		}
		if !in.list.admits(g) {
			if g.admitted = 0; in.list.ignores(g) {
				g.items = nil
			}
			continue
		}
		if g.admitted == 0 {
			g.admitted = in.clock.instant()
		}
		next = min(next, in.serve(g))
	}
	return next
}

// serve posts the first of a guest's items that is due, and otherwise returns when one is.
func (in *inbound) serve(g *heardGuest) (next time.Duration) {
	now, person := in.clock.elapsed, in.list.person(g)
	if in.list.onMap(g) {
		in.list.save(g)
	}
	wait := time.Duration(in.bridges.turns(in.bridges.orderFor(person))) * in.bridges.turn()
	if s := in.own.withTag(person); s != nil && g.battery != nil && wait == 0 {
		in.own.reportBattery(s, *g.battery)
	}
	next = mvds.Never
	for _, it := range slices.Clone(g.items) {
		if in.isDone(g, person, it) {
			if g.drop(it); it.kind == itemText { // Bridges that hear the same flood share one allowance.
				in.spend(g, it)
			}
			continue
		}
		due := in.dueAt(g, person, it, wait)
		if due > now {
			next = min(next, due)
			continue
		}
		if in.post(g, person, it); g.posting {
			return mvds.Never
		}
	}
	return next
}

// dueAt returns when an item is within the rates, and our turn for it has come.
func (in *inbound) dueAt(g *heardGuest, person Tag, it *item, wait time.Duration) time.Duration {
	since := max(it.since, time.Duration(g.admitted)-1)
	switch {
	case it.kind == itemCall && it.Call == bridge.Cancel:
		return 0
	case it.kind == itemCall: // An urgent message is quicker to reach the other bridges.
		return max(since, in.calling.freeAt(guestCallBurst*guestCall), g.calling.freeAt(2*guestCallBurst/3*guestCall)) + wait/2
	case it.kind == itemFix && wait > 0:
		since = max(since, in.othersFixUntil(person))
	}
	if it.kind == itemFix && in.own.withTag(person) != nil {
		if g.fixAt != 0 {
			since = max(since, time.Duration(g.fixAt)+guestFixEvery-wait)
		}
		return since + wait
	}
	return max(since, in.allowance.freeAt(in.cost(guestBurst)), g.allowance.freeAt(in.cost(2*guestBurst/3))) + wait
}

// othersFixUntil returns until when another bridge's next beacon of a guest can still be expected.
func (in *inbound) othersFixUntil(person Tag) (until time.Duration) {
	for _, s := range in.roster.withTag(person) {
		if w := in.positions.of(s); !in.roster.ours(s) && w.fix != nil && w.heard.aged {
			for _, l := range in.positions.links {
				until = max(until, w.heard.at+3*l.Every())
			}
		}
	}
	return until
}

// cost returns how long some bytes take to earn.
func (in *inbound) cost(bytes int) time.Duration {
	each := guestByte
	for _, l := range in.positions.links {
		each = max(each, time.Duration(float64(l.Turn)/transport.RadioFrame/guestAirShare))
	}
	return time.Duration(bytes) * each
}

// spend charges for the messages that an item takes.
func (in *inbound) spend(g *heardGuest, it *item) {
	const overhead = 100 // a message's header and signature
	all, own, cost := &in.allowance, &g.allowance, in.cost(overhead+len(g.Guest.Name))
	switch it.kind {
	case itemCall:
		all, own, cost = &in.calling, &g.calling, guestCall
	case itemText:
		cost += in.cost(len(it.Text))
	case itemMarker:
		cost = in.cost(2*(overhead+min(len(it.Marker.Name), MaxName)) + min(len(it.Marker.Note), MaxNote))
	case itemName, itemFix:
	}
	all.spend(in.clock.elapsed, cost)
	own.spend(in.clock.elapsed, 2*cost)
}

// await holds a guest until the next commit ends, and puts it behind the others.
func (in *inbound) await(g *heardGuest, it *item) {
	g.posting, in.posted = true, append(in.posted, posted{g, it})
	in.list.moveToEnd(g)
}

func (in *inbound) commitStarted() { in.committing, in.posted = in.posted, nil }

func (in *inbound) commitEnded(err error) {
	const retry = 10 * time.Second
	for _, p := range in.committing {
		if p.guest == nil {
			in.dismissing = false
		} else if p.guest.posting = false; err == nil || p.item != nil && p.item.kind == itemCall { // A call goes on from memory.
			p.guest.drop(p.item)
		}
		if err != nil {
			in.pausedUntil = in.clock.elapsed + retry
		}
	}
	in.committing = nil
}
