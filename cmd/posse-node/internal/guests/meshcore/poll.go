package meshcore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/ctxtime"
	"github.com/posse-mesh/posse/internal/meshchat"
)

const (
	// pollEvery is doubled after each silence but the first, up to maxDoublings times.
	pollEvery    = 5 * time.Minute
	maxDoublings = 3
	// answerWithin is how long a poll's tag is good for. A later answer may have been held back.
	answerWithin = 2 * time.Minute
	// All polls together are on air for one part in pollSpacing of the time, and may run pollCredit ahead of that.
	pollSpacing = 150
	pollCredit  = 5 * time.Minute
	// lookEvery is how soon a new contact is noticed, and the least time between two polls.
	lookEvery = 3 * time.Second
)

// pollState is how polling a peer stands.
type pollState struct {
	polled   time.Time
	tag      uint32 // of the last poll, or zero if that was answered
	silences int    // unanswered polls in a row, before the last
}

// poll asks the contacts that are paired with us for their telemetry, until ctx ends.
func (b *Bridge) poll(ctx context.Context) {
	var earnedAt time.Time
	for ctxtime.Sleep(ctx, max(lookEvery, time.Until(earnedAt.Add(-pollCredit)))) {
		p := b.mostOverdue()
		if p == nil {
			continue
		}
		airtime := b.ask(ctx, p)
		earnedAt = time.Now().Add(max(time.Until(earnedAt), 0) + pollSpacing*airtime)
	}
}

// mostOverdue returns nil if no poll is due.
func (b *Bridge) mostOverdue() (first *peer) {
	contacts, earliest := b.contacts(), time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range contacts {
		if due := c.polled.Add(pollEvery << min(c.silences, maxDoublings)); c.Paired && due.Before(earliest) {
			first, earliest = c.peer, due
		}
	}
	return first
}

// ask sends one poll, and returns its airtime. One that does not go out is still due.
func (b *Bridge) ask(ctx context.Context, p *peer) time.Duration {
	tag := max(rand.Uint32(), 1)
	request := p.pair.Seal(meshchat.TypeRequest, meshchat.TelemetryRequest(tag, rand.Uint32()))

	b.mu.Lock()
	before := p.pollState
	if p.tag != 0 { // The guest may have moved, and only a flood finds a new path.
		p.silences++
	} else if p.path != nil {
		request = p.path.Direct(request)
	}
	p.tag, p.polled = tag, time.Now()
	b.mu.Unlock()

	airtime, err := b.transmit(ctx, low, request)
	if err != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		p.pollState = before
	}
	return airtime
}

// receiveTelemetry reports whether a response answers our last poll.
func (b *Bridge) receiveTelemetry(c contact, plain []byte) bool {
	t, ok := meshchat.ParseTelemetry(plain)
	if !ok || !b.noteAnswer(c.peer, t.Tag) {
		return false
	}
	e := located(bridge.Event{From: c.Guest, Direct: true, Key: fmt.Sprint("poll-", t.Tag)}, t.Position, t.BatteryMV)
	if e.Fix != nil && t.AltitudeM != 0 { // Zero is what a radio says when it has none.
		e.Fix.AltitudeM = &t.AltitudeM
	}
	b.host.Hear(e)
	return true
}

func (b *Bridge) noteAnswer(p *peer, tag uint32) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if tag == 0 || tag != p.tag || time.Since(p.polled) > answerWithin {
		return false
	}
	p.tag, p.silences = 0, 0
	return true
}
