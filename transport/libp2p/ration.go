package libp2p

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/time/rate"
)

// Our tuning, for each topic. A removed member has the passes of former topics for good.
var (
	formerGossip = rationTerms{least: 2 << 10, each: flow{16 << 10, 320 << 10}, all: flow{128 << 10, 1 << 20}}
	hubReports   = rationTerms{least: 16 << 10, each: flow{16 << 10, 256 << 10}, all: flow{512 << 10, 8 << 20}}
)

// maxAccounts is how many senders a ration remembers. At the cap it forgets the one silent for longest.
const maxAccounts = 1024

// rationTerms limit each sender, and also all together, since identities cost nothing.
type rationTerms struct {
	least     int // bytes that anything counts as
	each, all flow
}

type flow struct{ bytesPerSecond, burstBytes int }

func (f flow) limiter() *rate.Limiter {
	return rate.NewLimiter(rate.Limit(f.bytesPerSecond), f.burstBytes)
}

// A ration keeps senders to its terms.
type ration struct {
	terms rationTerms

	mu   sync.Mutex
	each *simplelru.LRU[peer.ID, *rate.Limiter]
	all  *rate.Limiter
}

func newRation(terms rationTerms) *ration {
	return &ration{terms: terms, each: must(simplelru.NewLRU[peer.ID, *rate.Limiter](maxAccounts, nil)), all: terms.all.limiter()}
}

// take reports whether a sender may have size bytes handled now, and if so charges them.
func (r *ration) take(sender peer.ID, size int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	own, known := r.each.Get(sender)
	if !known {
		own = r.terms.each.limiter()
		r.each.Add(sender, own)
	}
	now, cost := time.Now(), max(size, r.terms.least)
	return own.AllowN(now, cost) && r.all.AllowN(now, cost)
}
