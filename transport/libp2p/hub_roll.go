package libp2p

import (
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"
)

// A roll is what a hub has learnt of its crews from what passed their gates. It is
// written from pubsub's own loop, so its lock is never held around a call to pubsub.
type roll struct {
	grown signal // raised when someone shows a pass for the first time

	mu    sync.Mutex
	pages map[string]*rollPage // by topic
}

type rollPage struct {
	frames uint64
	// passed are those who have shown a pass, which is good for ever. At the cap
	// the one silent for longest is forgotten, until it speaks again.
	passed *simplelru.LRU[peer.ID, struct{}]
}

func newRoll() *roll { return &roll{grown: newSignal(), pages: map[string]*rollPage{}} }

func (r *roll) open(topic string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages[topic] = &rollPage{passed: must(simplelru.NewLRU[peer.ID, struct{}](maxSessions, nil))}
}

func (r *roll) close(topic string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.pages, topic)
}

// with calls f on the page of a topic, if it has one.
func (r *roll) with(topic string, f func(*rollPage)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if page := r.pages[topic]; page != nil {
		f(page)
	}
}

// accepted notes a message that has passed the gate.
func (r *roll) accepted(m *pubsub.Message) {
	r.with(m.GetTopic(), func(page *rollPage) { page.frames++ })
	r.passed(m.GetTopic(), m.GetFrom())
}

// passed notes that p has shown a crew's pass.
func (r *roll) passed(topic string, p peer.ID) {
	r.with(topic, func(page *rollPage) {
		if _, known := page.passed.Get(p); !known {
			page.passed.Add(p, struct{}{})
			r.grown.raise()
		}
	})
}

// members returns those of peers that have shown a crew's pass.
func (r *roll) members(topic string, peers []peer.ID) (members []peer.ID) {
	r.with(topic, func(page *rollPage) {
		members = slices.DeleteFunc(peers, func(p peer.ID) bool { return !page.passed.Contains(p) })
	})
	return members
}

func (r *roll) frames(topic string) (n uint64) {
	r.with(topic, func(page *rollPage) { n = page.frames })
	return n
}
