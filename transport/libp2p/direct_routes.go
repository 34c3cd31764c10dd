package libp2p

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/libp2p/go-libp2p/core/peer"
)

const (
	// maxRoutes is how many authors' routes, and how many names, a node remembers for
	// one crew. At the cap it forgets the one silent for longest, whose frames go to all.
	maxRoutes = 4096
	// blockedFor is how long a neighbour's word stands that only gossip reaches an author.
	// Finding out again costs a frame.
	blockedFor = 10 * time.Minute
)

// routes remember, for each author of one crew, which neighbour brought the latest broadcast
// of theirs. That neighbour had it first, so going back from one to the next leads to the author.
type routes struct {
	mu       sync.Mutex
	byAuthor *simplelru.LRU[peer.ID, route]
}

type route struct {
	via    peer.ID
	latest header // of the broadcast that it was learned from
	// A block outlasts news of the author, or the answer to each of its broadcasts would be lost.
	blockedVia   peer.ID
	blockedUntil time.Time
}

func newRoutes() *routes {
	return &routes{byAuthor: must(simplelru.NewLRU[peer.ID, route](maxRoutes, nil))}
}

// learnFromBroadcast ignores a broadcast that a later one has overtaken. Two neighbours could
// otherwise each learn, from different broadcasts, that the way leads through the other.
func (rs *routes) learnFromBroadcast(author, via peer.ID, envelope []byte) {
	h, _ := parseHeader(envelope) // The gate has admitted it.
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r, _ := rs.byAuthor.Peek(author); h.session != r.latest.session || h.counter > r.latest.counter {
		r.via, r.latest = via, h
		rs.byAuthor.Add(author, r)
	}
}

func (rs *routes) learn(author, via peer.ID) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r, _ := rs.byAuthor.Peek(author)
	r.via = via
	rs.byAuthor.Add(author, r)
}

// find returns the neighbour that leads to an author, or the empty ID.
func (rs *routes) find(author peer.ID) (via peer.ID, blocked bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r, _ := rs.byAuthor.Peek(author)
	return r.via, r.blocked()
}

func (r route) blocked() bool { return r.via == r.blockedVia && time.Now().Before(r.blockedUntil) }

// heed applies a notice, and reports whether it changed anything. Only the neighbour
// that the route goes through is believed.
func (rs *routes) heed(notice packet, from peer.ID) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	to := notice.addressee.id()
	r, _ := rs.byAuthor.Peek(to)
	if r.via != from || r.blocked() {
		return false
	}
	if notice.kind == kindBlocked {
		r.blockedVia, r.blockedUntil = from, time.Now().Add(blockedFor)
	} else {
		r.via = ""
	}
	rs.byAuthor.Add(to, r)
	return true
}
