// Package caltopo reports positions to CalTopo's live tracking.
//
// A report has no time, and CalTopo dates it when it arrives. So nothing is queued: each
// report is chosen from the present positions just before it is sent. There are at most
// five a second, and one in 5 s for each person.
package caltopo

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

const (
	// MaxAge is the age of the oldest fix that may reach the server.
	MaxAge = 2 * time.Minute

	timeout        = 10 * time.Second
	reportInterval = 200 * time.Millisecond
	personInterval = 5 * time.Second
	idleInterval   = time.Second
	// The wait after a failure doubles from the first to the longest, unless the server asks for more.
	firstBackoff, longestBackoff = time.Second, 30 * time.Second
	longestRetryAfter            = 15 * time.Minute
)

// Feed reports to one server, under one key.
type Feed struct {
	url       string // It holds the key.
	transport http.RoundTripper
	turns     turns

	mu  sync.Mutex
	err error
}

// Open checks a key and a server's address, which is CalTopo's own if it is empty. It connects to nothing.
func Open(server, key string, transport http.RoundTripper) (*Feed, error) {
	url, err := reportURL(server, key)
	if err != nil {
		return nil, err
	}
	return &Feed{url: url, transport: transport, turns: turns{}}, nil
}

// Skip passes over the fixes that people have now, which an earlier run may have reported. Call it before Run.
func (f *Feed) Skip(people []Person) {
	for _, p := range people {
		if p.Fix != nil {
			f.turns[p.ID] = history{sent: *p.Fix}
		}
	}
}

// Run reports until ctx ends. It calls crew before each report, and every second while there is none.
func (f *Feed) Run(ctx context.Context, crew func() []Person) {
	var backoff time.Duration
	for {
		wait, people, began := idleInterval, crew(), time.Now()
		if p, found := f.turns.next(people, began); found {
			device := deviceID(p, people)
			slog.Debug("reporting to CalTopo", "device", device, "age", p.FixAge)
			o := f.report(ctx, device, p.Fix.Position)
			if ctx.Err() != nil {
				return
			}
			h := history{sent: f.turns[p.ID].sent, tried: began}
			if o.arrived {
				h.sent = *p.Fix
			}
			f.turns[p.ID] = h
			if f.setErr(o.err); o.err == nil {
				backoff, wait = 0, reportInterval-time.Since(began)
			} else {
				backoff = min(max(2*backoff, firstBackoff), longestBackoff)
				wait = max(backoff, min(o.retryAfter, longestRetryAfter))
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// Err says why the last report failed, or is nil. It never holds the key.
func (f *Feed) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *Feed) setErr(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil && err != nil {
		slog.Warn("reports to CalTopo are failing; retrying", "cause", err)
	} else if f.err != nil && err == nil {
		slog.Info("reports reach CalTopo again")
	}
	f.err = err
}
