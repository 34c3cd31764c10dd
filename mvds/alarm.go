package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// alarm retries one urgent message on its own timer, outside the send window.
type alarm struct {
	*entry
	due   time.Duration
	tries int
}

// Hurry treats a stored normal message as urgent until the core is restarted.
// It is for those that peers need in order to judge an urgent one.
func (c *Core) Hurry(id ID) {
	e := c.index.find(id)
	if e == nil || !e.stored || e.class != Normal {
		return
	}
	if e.class = Urgent; !slices.Contains(e.shelf.leads, e) {
		e.shelf.leads = append(e.shelf.leads, e)
	}
	c.sound(e)
}

func (c *Core) sound(e *entry) {
	for _, l := range c.lanes {
		if l.carries(e.shelf) && (l.owed(e) || l.unheard(e)) {
			l.alarm(e, 0)
		}
	}
}

// unheard reports whether e should be called out blindly: no peer is known to
// hold it, and on a radio there may be listeners whom we cannot hear.
func (l *lane) unheard(e *entry) bool { return l.Radio && !l.c.anyHolder(e) }

// firstAlarm is the wait before a new urgent message is retried. Its author
// goes first; a peer that missed it asks as soon as it hears an ack.
func (l *lane) firstAlarm(mine bool) time.Duration {
	if mine {
		return l.patience()
	}
	return l.timeout() + l.c.jitter(l.linger())
}

// alarm has e retried after a wait, with no backoff so far.
func (l *lane) alarm(e *entry, wait time.Duration) {
	due := l.c.now + wait
	if a := l.findAlarm(e); a != nil {
		a.due, a.tries = min(a.due, due), 0
	} else if len(l.alarms) < maxAlarms {
		l.alarms = append(l.alarms, &alarm{entry: e, due: due})
	}
	l.touch(due)
}

func (l *lane) findAlarm(e *entry) *alarm {
	if i := slices.IndexFunc(l.alarms, func(a *alarm) bool { return a.entry == e }); i >= 0 {
		return l.alarms[i]
	}
	return nil
}

// hushAlarm gives another holder's offer of e time to work.
func (l *lane) hushAlarm(e *entry) {
	if a := l.findAlarm(e); a != nil {
		a.due = max(a.due, l.c.now+l.timeout()+l.c.jitter(l.spread()))
	}
}

// ring retries the urgent messages that are due.
func (l *lane) ring() {
	const blindTries = 7 // caps the backoff of a call that nobody has heard
	l.alarms = slices.DeleteFunc(l.alarms, func(a *alarm) bool {
		if !a.stored {
			return true
		}
		if !l.due(a.due) {
			return false
		}
		if !l.volunteers(l.fellows(a.entry)) && l.owed(a.entry) {
			a.due = l.c.now + l.timeout() + l.c.jitter(l.spread())
			l.touch(a.due)
			return false
		}
		o := offering{entry: a.entry, level: transport.Urgent}
		for _, k := range l.contacts {
			if len(o.peers) < maxNamed && l.owes(k, a.entry) && (k.near(l.c.now) || a.tries >= distantFarTry) {
				o.peers = append(o.peers, k.name)
			}
		}
		a.tries++
		switch {
		case l.unheard(a.entry):
			a.tries = min(a.tries, blindTries)
			l.enqueue(&l.pushes[transport.Urgent], send{entry: a.entry, far: true, due: l.c.now}, 0)
		case len(o.peers) > 0:
			o.far = l.Radio && a.tries > farTry
			l.repair(o)
		case !l.owed(a.entry):
			return true
		}
		a.due = l.c.now + backoff(l.patience(), a.tries) + l.c.jitter(l.spread())
		l.touch(a.due)
		return false
	})
}
