package api

import (
	"net/url"
	"time"
)

// Span is a range of time, with both its ends. A zero end is open.
type Span struct{ From, To time.Time }

// All reports whether both ends are open.
func (s Span) All() bool { return s.From.IsZero() && s.To.IsZero() }

// Contains reports whether a time is in the span. An unknown one is only in that of all time.
func (s Span) Contains(t time.Time) bool {
	return s.All() || !t.IsZero() && !t.Before(s.From) && (s.To.IsZero() || !t.After(s.To))
}

// Scope is a span of an operation. The zero value is all of the current one.
type Scope struct {
	Operation string
	Span
}

// Query returns the scope as the routes take it.
func (s Scope) Query() url.Values {
	query := url.Values{"operation": {s.Operation}}
	for key, t := range map[string]time.Time{"from": s.From, "to": s.To} {
		if !t.IsZero() {
			query.Set(key, t.Format(time.RFC3339Nano))
		}
	}
	return query
}
