package crew

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
)

const (
	// maxQueued caps the texts and markers of one guest that wait. Further ones are dropped.
	maxQueued = 16
	// maxRecent is how many of a guest's events are remembered, so that their repeats are dropped.
	maxRecent = 64
)

// itemKind is what a guest has for the crew, in order of priority. A queue holds at most one item
// of each kind before itemText.
type itemKind uint8

const (
	itemCall itemKind = iota
	itemName
	itemFix
	itemText
	itemMarker
)

// item is one part of an event. Its Time is when it was received, if we know the date.
type item struct {
	kind itemKind
	bridge.Event
	since time.Duration // when it began to wait for our turn among the bridges
	held  instant       // when a rate or the disk first held it back, if one has
}

// guestQueue is what one guest has for the crew, and has yet to be posted by any bridge.
type guestQueue struct {
	items   []*item
	recent  []string
	lastFix *item
	battery *float64

	serveAt  time.Duration // when the items next need a look; zero for at once
	admitted instant       // when we first found the guest admitted
	spent    guestSpending
}

// calls reports whether a call for help is queued.
func (q *guestQueue) calls() bool {
	return len(q.items) > 0 && q.items[0].kind == itemCall && q.items[0].Call == bridge.Raise
}

// holdsTexts reports whether any of the guest's texts waits for its rate.
func (q *guestQueue) holdsTexts() bool {
	return slices.ContainsFunc(q.items, func(it *item) bool { return it.kind == itemText && it.held != 0 })
}

// queue splits an event into items. It reports whether it had room for all of them, or had the event already.
func (q *guestQueue) queue(e bridge.Event, c *clock) bool {
	e, q.serveAt = cleanEvent(e, c), 0
	key := e.Key + cutTo(e.Text, 32)
	if e.Key != "" && slices.Contains(q.recent, key) {
		return true
	}
	add := func(kind itemKind) bool { return q.add(&item{kind: kind, Event: e, since: c.elapsed}) }
	taken := add(itemName)
	q.battery = cmp.Or(e.BatteryPct, q.battery)
	if e.Fix != nil {
		e.Fix.BatteryPct = q.battery
		it := &item{kind: itemFix, Event: e, since: c.elapsed}
		if q.lastFix == nil || it.follows(q.lastFix) || c.aheadBy(q.lastFix.placed()) > 0 { // Our clock may have been set back.
			q.lastFix = it
			q.add(it)
		}
	}
	if e.Marker != nil {
		taken = add(itemMarker)
	}
	if e.Call != 0 {
		add(itemCall)
	} else if e.Text != "" {
		taken = add(itemText)
	}
	if taken && e.Key != "" {
		q.recent = appendCapped(q.recent, key, maxRecent)
	}
	return taken
}

// cleanEvent returns a small copy of an event, without what cannot be true or the crew cannot hold.
func cleanEvent(e bridge.Event, c *clock) bridge.Event {
	clean := func(text string, maxBytes int) string {
		return strings.Clone(cutShowing(strings.ToValidUTF8(text, "\uFFFD"), maxBytes))
	}
	e.From, e.Key, e.To, e.Text = bridge.Guest{}, clean(e.Key, maxGuestID), clean(e.To, maxGuestID), clean(e.Text, maxGuestText)
	if !beacons.Plausible(e.Time) || c.isFuture(e.Time) {
		e.Time = c.date()
	}
	if m := e.Marker; m != nil {
		e.Marker = &bridge.Marker{ID: clean(m.ID, 2*maxGuestID), Name: clean(m.Name, MaxName), Note: clean(m.Note, MaxNote), Position: m.Position, Deleted: m.Deleted}
	}
	if e.Fix == nil || e.Fix.Validate() != nil {
		e.Fix = nil
	} else {
		e.Fix, e.BatteryPct = new(*e.Fix), cmp.Or(e.Fix.BatteryPct, e.BatteryPct)
		if !beacons.Plausible(e.Fix.Time) || c.aheadBy(e.Fix.Time) > 0 { // The guest's clock is wrong.
			e.Fix.Time = time.Time{}
		}
	}
	if pct := e.BatteryPct; pct != nil && !(*pct >= 0 && *pct <= 100) {
		e.BatteryPct = nil
	}
	return e
}

// placed returns when a fix was taken or, if that is unknown, when it was received.
func (it *item) placed() time.Time { return cmp.Or(it.Fix.Time, it.Time) }

// follows reports whether a fix is strictly newer than another or, being undated, came no earlier.
func (it *item) follows(last *item) bool {
	return it.placed().After(last.placed()) || it.Fix.Time.IsZero() && it.Time.Equal(last.placed())
}

// add queues an item, and reports whether there was room. One that replaces an older item keeps the time that this has waited.
func (q *guestQueue) add(it *item) bool {
	outdated := slices.IndexFunc(q.items, func(old *item) bool {
		return old.kind == it.kind && (it.kind < itemText || it.kind == itemMarker && old.Marker.ID == it.Marker.ID)
	})
	switch {
	case outdated >= 0:
		it.since, it.held, q.items[outdated] = q.items[outdated].since, q.items[outdated].held, it
	case it.kind >= itemText && len(q.items) >= maxQueued+int(itemText):
		return false
	default:
		q.items = append(q.items, it)
		slices.SortStableFunc(q.items, func(a, b *item) int { return cmp.Compare(min(a.kind, itemText), min(b.kind, itemText)) })
	}
	return true
}

func (q *guestQueue) drop(it *item) {
	q.items = remove(q.items, it)
}
