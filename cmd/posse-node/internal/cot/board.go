package cot

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Nothing is acknowledged and a tablet may join at any time, so everything repeats.
const (
	alarmRepeat     = 5 * time.Second
	otherRepeat     = 30 * time.Second
	retractionSends = 3
)

// board is what the far end should be showing, by uid. It reads no clock.
type board map[string]*posting

type posting struct {
	event
	posted, due time.Time
	// sendsLeft counts down for a retraction, and is zero for anything current.
	sendsLeft int
}

// show makes due whatever is new or changed in events. It retracts what has gone, and returns that.
func (b board) show(now time.Time, events []event) (gone []event) {
	current := map[string]bool{}
	for _, e := range events {
		if e.onceGrey != "" && b[e.onceGrey].span(now) > 0 {
			continue
		}
		current[e.UID] = true
		if old := b[e.UID]; old != nil && old.event == e {
			old.event = e // All boards then share one copy of its text.
		} else {
			b[e.UID] = &posting{event: e, posted: now}
		}
	}
	for uid, p := range b {
		if !current[uid] && p.sendsLeft == 0 {
			gone = append(gone, p.event)
			b[uid] = &posting{event: p.retraction(), sendsLeft: retractionSends}
		}
	}
	return gone
}

// resend makes everything due, for a new connection.
func (b board) resend() {
	for _, p := range b {
		p.due = time.Time{}
	}
}

// send passes each due event to write, alarms first. One that fails stays due.
func (b board) send(now time.Time, write func([]byte) error) error {
	uids := slices.SortedFunc(maps.Keys(b), func(x, y string) int {
		return cmp.Or(cmp.Compare(b[x].repeat(), b[y].repeat()), cmp.Compare(x, y))
	})
	for _, uid := range uids {
		p := b[uid]
		if p.due.After(now) {
			continue
		}
		if err := write(p.marshal(now, p.span(now))); err != nil {
			return err
		}
		p.due = now.Add(p.repeat())
		if p.sendsLeft == 1 {
			delete(b, uid)
		}
		p.sendsLeft = max(p.sendsLeft-1, 0)
	}
	return nil
}

// span returns the time from start to stale for a sending now. ATAK greys a
// person 1.5 spans after receipt, whatever the dates, so the span shrinks as the
// fix ages. A fix is no newer than its posting, even if our clock says so.
func (p *posting) span(now time.Time) time.Duration {
	if p.life != 0 {
		return p.life
	}
	age := max(now.Sub(p.dated), now.Sub(p.posted))
	return (personLife - min(age, personLife)) * 2 / 3
}

func (p *posting) repeat() time.Duration {
	if p.Type == typeAlarm || p.sendsLeft > 0 {
		return alarmRepeat
	}
	return otherRepeat
}
