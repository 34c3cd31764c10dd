package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
)

// demotion is the time at which a message stops being urgent.
type demotion struct {
	*catalog.Entry
	at time.Duration
}

// Hurry makes a stored normal message urgent, and cancels any demotion of it.
func (x *Exchange) Hurry(e *catalog.Entry) {
	x.cancelDemotion(e)
	if !x.catalog.MakeUrgent(e) {
		return
	}
	for _, s := range x.sessions {
		if s.rules.SavesAirtime() {
			s.messages.hurry(e)
		}
		if s.carries(e.Set) && s.urgent.needed(e) {
			s.urgent.start(e, 0)
		}
	}
}

// Demote makes an urgent message normal after a wait.
func (x *Exchange) Demote(e *catalog.Entry, after time.Duration) {
	x.cancelDemotion(e)
	x.demotions = append(x.demotions, demotion{e, x.now + after})
	x.demoteDue()
}

func (x *Exchange) cancelDemotion(e *catalog.Entry) {
	x.demotions = slices.DeleteFunc(x.demotions, func(d demotion) bool { return d.Entry == e })
}

func (x *Exchange) demoteDue() {
	x.demotions = slices.DeleteFunc(x.demotions, func(d demotion) bool {
		if d.at <= x.now {
			x.catalog.MakeNormal(d.Entry)
		}
		return d.at <= x.now
	})
}
