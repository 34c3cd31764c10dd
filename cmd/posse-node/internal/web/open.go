package web

import (
	"context"
	"maps"
	"net/http"
	"sync"
)

// openRequests are those under way. The zero value is ready to use.
type openRequests struct {
	mu      sync.Mutex
	cancels map[*http.Request]context.CancelFunc
}

func (o *openRequests) add(r *http.Request, cancel context.CancelFunc) (remove func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cancels == nil {
		o.cancels = map[*http.Request]context.CancelFunc{}
	}
	o.cancels[r] = cancel
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.cancels, r)
	}
}

// endUnless ends the requests, streams included, whose token is no longer good.
func (o *openRequests) endUnless(good func(token string) bool) {
	o.mu.Lock()
	open := maps.Clone(o.cancels)
	o.mu.Unlock()
	for r, cancel := range open {
		if !good(bearer(r)) {
			cancel()
		}
	}
}
